"""The 2007 method against a plain float64 transcription of its equations."""

from itertools import permutations

import numpy as np
import pytest
from conftest import RATE

import bss
from bss.align import Bins, align_sequences, envelope, optimal, permute, posterior
from bss.align.assignment import assign
from bss.masks import binary_masks


def unit(x, axis=0):
    return x / np.linalg.norm(x, axis=axis, keepdims=True)


def complex_noise(rng, *shape):
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


def sparse_mixture(n_sources, n_channels, n_bins=5, n_frames=300, noise=0.15, seed=0):
    """Equation (4) plus noise: the spectrogram, its mixing vectors, and each slot's source."""
    rng = np.random.default_rng(seed)
    vectors = unit(complex_noise(rng, n_sources, n_channels, n_bins), axis=1)
    shares = np.arange(2, n_sources + 2) / np.arange(2, n_sources + 2).sum()
    labels = rng.choice(n_sources, (n_bins, n_frames), p=shares)
    x = vectors[labels, :, np.arange(n_bins)[:, None]].transpose(2, 0, 1)
    x = x + noise * complex_noise(rng, *x.shape) / 2**0.5
    return x * complex_noise(rng, n_bins, n_frames), vectors, labels


def plain_em(x, centroids, iterations, whitened):
    """Section 3 for one bin's (channels, frames)."""
    x, centroids = unit(x), centroids.astype(complex)
    if whitened:
        values, vectors = np.linalg.eigh(x @ x.conj().T)
        whitening = (vectors / np.sqrt(values)).conj().T
        x, centroids = unit(whitening @ x), unit(centroids @ whitening.T, axis=1)
    n_sources, dimensions = len(centroids), len(x) - whitened
    variances, weights = np.full(n_sources, 0.1), np.full(n_sources, 1 / n_sources)

    def distances():
        return np.array([np.sum(abs(x - np.outer(a, a.conj() @ x)) ** 2, 0) for a in centroids])

    for iteration in range(iterations + 1):
        density = np.exp(-distances().T / variances) / (np.pi * variances) ** dimensions  # (7)
        evidence = density @ weights  # (8)
        posteriors = (weights * density).T / evidence  # (9)
        if iteration == iterations:
            return posteriors, variances, weights, np.log(evidence).sum()
        centroids = np.array([np.linalg.eigh(p * x @ x.conj().T)[1][:, -1] for p in posteriors])
        counts = posteriors.sum(axis=1)
        variances = (posteriors * distances()).sum(axis=1) / (dimensions * counts)
        weights = (counts + 99 * whitened) / (counts + 99 * whitened).sum()


@pytest.mark.parametrize("whitened", [False, True])
@pytest.mark.parametrize(("n_sources", "n_channels"), [(2, 2), (4, 3), (8, 4), (3, 16)])
def test_the_kernel_follows_the_equations(n_sources, n_channels, whitened):
    x, _, _ = sparse_mixture(n_sources, n_channels)
    start = bss.classify(x, n_sources, iterations=0).centroids
    found = bss.classify(x, n_sources, whitened=whitened, iterations=8)
    for f in range(x.shape[1]):
        posteriors, variances, weights, likelihood = plain_em(x[:, f], start[..., f], 8, whitened)
        assert np.allclose(found.posteriors[:, f], posteriors, atol=1e-2)
        assert np.allclose(found.variances[:, f], variances, rtol=1e-2)
        assert np.allclose(found.weights[:, f], weights, atol=1e-3)
        assert found.log_likelihood[f] == pytest.approx(likelihood, abs=0.2)


def test_the_likelihood_never_falls(room):
    spectrogram = bss.Stft(1024, 256).forward(room.mixture)[:, 16:]
    steps = [bss.classify(spectrogram, 3, iterations=k) for k in range(25)]
    gains = np.diff([step.log_likelihood for step in steps], axis=0) / spectrogram.shape[-1]
    variances = np.array([step.variances.min(axis=0) for step in steps[1:]])
    rounding = 4 * np.finfo(np.float32).eps / variances  # of a distance, in the exponent of (7)
    assert (gains > -rounding).all() and (gains.sum(axis=0) > 0).all()


def test_known_parameters_are_recovered():
    x, vectors, _ = sparse_mixture(3, 4, n_bins=1, n_frames=3000, noise=0.1)
    found = bss.classify(np.repeat(x, 8, axis=1), 3, iterations=100)  # eight random starts
    best = found.log_likelihood.argmax()
    likeness = np.abs(vectors[..., 0].conj() @ found.centroids[..., best].T)
    order = likeness.argmax(axis=1)
    assert likeness.max(axis=1).min() > 0.999 and found.converged[best]
    assert np.allclose(found.weights[order, best], [2 / 9, 3 / 9, 4 / 9], atol=0.03)
    # The residual has M - 1 dimensions of variance 0.01, and the paper divides it by M.
    assert np.allclose(found.variances[:, best], 0.01 * 3 / 4, rtol=0.1)


def test_silent_slots_are_no_evidence():
    x, _, _ = sparse_mixture(3, 2)
    plain, padded = (bss.classify(y, 3) for y in (x, np.pad(x, ((0, 0), (0, 0), (200, 0)))))
    assert np.allclose(padded.posteriors[..., 200:], plain.posteriors, atol=1e-3)
    assert np.allclose(padded.posteriors[..., :200], 1 / 3)


@pytest.mark.parametrize("n_sources", range(2, 8))
def test_assignment_finds_the_best_of_all_permutations(n_sources):
    scores = np.random.default_rng(n_sources).integers(-5, 5, (n_sources, n_sources, 20))
    everything = np.array(list(permutations(range(n_sources))))
    best = scores[np.arange(n_sources), everything].sum(axis=1).max(axis=0)
    found = np.take_along_axis(scores, assign(scores)[:, None], axis=1).sum(axis=(0, 1))
    assert (found == best).all()


@pytest.mark.parametrize("aligner", [posterior, envelope, optimal])
@pytest.mark.parametrize("n_sources", [2, 4, 8])
def test_shuffled_classes_are_put_back(aligner, n_sources):
    rng = np.random.default_rng(n_sources)
    activity = rng.random((n_sources, 1, 400)) ** 3 + 0.3 * rng.random((n_sources, 65, 400))
    posteriors = activity / activity.sum(axis=0)
    shuffle = rng.permuted(np.tile(np.arange(n_sources)[:, None], 65), axis=0)
    bins = Bins(
        posteriors=permute(posteriors, shuffle),
        centroids=np.ones((n_sources, 2, 65)),
        spectrogram=np.ones((2, 65, 400), complex),
        frequencies=np.arange(65.0),
        truth=posteriors + 0j,
    )
    sources = permute(shuffle, aligner(bins))
    assert (sources == sources[:, :1]).all()


def test_no_bin_can_improve_equation_14():
    rng = np.random.default_rng(0)
    sequences = rng.random((3, 40, 50)) + 0.4 * rng.random((3, 1, 50))
    aligned = permute(sequences, align_sequences(sequences))
    for f in range(40):
        near = [*range(f - 3, f + 4), *range(f // 2 - 1, f // 2 + 2), *range(2 * f - 1, 2 * f + 2)]
        related = set(near) & set(range(40)) - {f}
        rho = sum(np.corrcoef(aligned[:, f], aligned[:, g])[:3, 3:] for g in related)
        assert np.trace(rho) >= max(np.trace(rho[list(p)]) for p in permutations(range(3))) - 1e-5


def test_a_tie_gives_the_slot_to_one_source():
    assert binary_masks(np.array([[0.4, 0.2], [0.4, 0.3], [0.2, 0.5]])).T.tolist() == [
        [True, False, False],
        [False, False, True],
    ]


@pytest.mark.parametrize(("n_sources", "n_channels"), [(2, 2), (8, 2), (3, 5), (8, 16)])
def test_outputs_sum_to_the_reference_channel(n_sources, n_channels):
    mixture = np.random.default_rng(0).standard_normal((n_channels, 9001))
    result = bss.separate(
        mixture, RATE, n_sources, method="sawada2007", reference=n_channels - 1, images=True
    )
    assert np.allclose(result.sources.sum(axis=0), mixture[-1], atol=1e-5)
    assert np.allclose(result.images.sum(axis=0), mixture, atol=1e-5)


@pytest.mark.parametrize("classifier", ["paper", "whitened"])
def test_speech_is_separated(room, classifier):
    result = bss.separate(room.mixture, RATE, 3, method="sawada2007", classifier=classifier)
    assert room.sdr(result.sources) > room.sdr(np.tile(room.mixture[0] / 3, (3, 1))) + 2
