"""The default method: its model against dense algebra, and its results against known sources."""

import numpy as np
import pytest
from classic_scenes import delayed, line, reverberant, speech
from conftest import RATE, TRIANGLE, sdrs
from scipy.signal import resample_poly

import bss
from bss.compiled.groups import from_lanes, to_lanes
from bss.fullrank import multiframe, refinement
from bss.fullrank.direct_path import fit_direct_paths
from bss.masks import apply_masks, binary_masks

FRAMES, SIZE, SPAN, TALKERS = 30, 2, 3, 3


def talker_covariances(variances, covariances):
    """Each talker's dense covariance over a whole bin."""
    length = (len(variances) + SPAN - 1) * SIZE
    dense = np.zeros((TALKERS, length, length), complex)
    for t, slot in enumerate(variances):
        reached = slice(t * SIZE, (t + SPAN) * SIZE)
        dense[:, reached, reached] += slot[:, None, None] * covariances
    return dense


def random_bin(seed, n_frames=FRAMES):
    """A model of one bin, and its observations followed by silence."""
    rng = np.random.default_rng(seed)
    roots = rng.standard_normal((TALKERS, SPAN * SIZE, 4 * SPAN * SIZE)).view(complex) / 5
    z = rng.standard_normal((n_frames, 2 * SIZE)).view(complex) * rng.random((n_frames, 1))
    padded = np.pad(z.ravel(), (0, (SPAN - 1) * SIZE))
    return z, padded, rng.random((n_frames, TALKERS)) + 0.1, roots @ roots.conj().mT


def many_bins(seed):
    """32 different bins: observations, padded observations, variances and covariances."""
    return map(np.array, zip(*(random_bin([seed, f]) for f in range(32)), strict=True))


def lanes(array):
    return to_lanes(array, axis=0)


def plain(array, dtype):
    out = np.empty((32, *array.shape), dtype)
    from_lanes(array, out, axis=0)
    return out


def with_neighbours(values, axis, weight, ends):
    padded = np.pad(np.moveaxis(values, axis, 0), [(1, 1)] + [(0, 0)] * (values.ndim - 1), ends)
    return np.moveaxis(
        (1 - 2 * weight) * padded[1:-1] + weight * (padded[:-2] + padded[2:]), 0, axis
    )


@pytest.mark.parametrize("seed", range(2))
def test_the_filter_is_the_gaussian_conditional_mean(seed):
    z, padded, variances, covariances = many_bins(seed)
    model = multiframe.Model(lanes(variances), lanes(covariances), TALKERS)
    found = plain(multiframe.wiener_filter(lanes(z), model, SIZE), complex)
    for f in range(32):
        dense = talker_covariances(variances[f], covariances[f])
        expected = dense @ np.linalg.solve(dense.sum(axis=0), padded[f])
        assert np.allclose(found[f], expected.reshape(TALKERS, -1, SIZE)[:, :FRAMES].mT, atol=3e-4)


@pytest.mark.parametrize("seed", range(2))
def test_an_iteration_follows_its_formulas(seed):
    z, padded, variances, covariances = many_bins(seed)
    model = multiframe.Model(lanes(variances), lanes(covariances), TALKERS - 1)
    multiframe.fit(lanes(z), model, 1)

    sums, reaches = [], [slice(t * SIZE, (t + SPAN) * SIZE) for t in range(FRAMES)]
    for f, (v, r) in enumerate(zip(variances, covariances, strict=True)):
        inverse = np.linalg.inv(talker_covariances(v, r).sum(axis=0))
        y = inverse @ padded[f]
        terms = np.array([[np.outer(y[at], y[at].conj()), inverse[at, at]] for at in reaches])
        observed, expected = np.einsum("tn,tkij->knij", v, terms)
        step = 2 * np.linalg.solve(observed + expected, observed)
        assert np.allclose(
            plain(model.covariances, complex)[f], step @ r @ step.conj().mT, atol=2e-3
        )
        sums.append(np.einsum("nij,tkji->ktn", r, terms).real * [v**2, v])
    sums, found = np.array(sums), plain(model.variances, float)
    pooled = with_neighbours(with_neighbours(sums, 2, 0.2, "edge"), 0, 0.15, "reflect")
    assert np.allclose(found[..., :-1], (pooled[:, 0] / pooled[:, 1])[..., :-1], rtol=2e-3)
    power, count = sums[..., -1].sum(axis=-1).T  # the last class is stationary noise
    assert np.allclose(found[..., -1], (power / count)[:, None], rtol=2e-3)


def test_the_classification_with_tied_bins_follows_its_formulas():
    rng = np.random.default_rng(0)
    z = rng.standard_normal((32, FRAMES, 6)).view(complex)
    roots = rng.standard_normal((32, TALKERS, 3, 8)).view(complex)
    shapes, activity = roots @ roots.conj().mT, rng.dirichlet(np.ones(TALKERS), (1, FRAMES))
    (found,) = refinement.refine([lanes(z)], [shapes], activity.astype(np.float32), rounds=1)

    z /= np.linalg.norm(z, axis=-1, keepdims=True)
    posteriors = np.zeros((32, FRAMES, TALKERS))
    for _ in range(2):
        distances = np.einsum("fti,fnij,ftj->ftn", z.conj(), np.linalg.inv(shapes), z).real
        local = with_neighbours(with_neighbours(posteriors, 1, 0.25, "edge"), 0, 0.3, "reflect")
        posteriors = (local + 0.1) * (activity + 1e-4) / distances**3
        posteriors /= np.linalg.det(shapes).real[:, None]
        posteriors /= posteriors.sum(axis=-1, keepdims=True)
        shapes = np.einsum("ftn,fti,ftj->fnij", posteriors / distances, z, z.conj())
        shapes /= np.einsum("fnii->fn", shapes)[..., None, None]
    assert np.allclose(plain(found.posteriors, float), posteriors, atol=5e-3)
    assert np.allclose(plain(found.covariances, complex), shapes, atol=5e-3)


def test_known_delays_and_polarity_are_found_and_carried_to_other_bins():
    rng = np.random.default_rng(0)
    delays = np.array([[0, 0.3, -25.2], [0, -1.7, 60.0]])[..., None]
    paths = np.array([1, 0.5, -2])[:, None] * np.exp(-2j * np.pi * delays * np.arange(600) / 768)
    centroids = paths[..., :384] * np.exp(2j * np.pi * rng.random((2, 1, 384)))
    found = fit_direct_paths(centroids, 600)
    assert np.allclose(found / found[:, :1], paths, atol=0.02)


def test_it_beats_the_ideal_binary_mask_with_more_talkers_than_microphones():
    images = reverberant(speech(4, 3, 6, RATE), TRIANGLE, [70, 150, 245, 315], 0.25, RATE)
    stft, mixture, references = bss.Stft(1024, 256), images.sum(axis=0), images[:, 0]
    ideal = apply_masks(binary_masks(np.abs(stft.forward(references))), stft, 0, mixture)
    found = bss.separate(mixture, RATE, 4).sources
    assert sdrs(found, references).mean() > sdrs(ideal, references).mean()


@pytest.mark.parametrize(("count", "spacing"), [(2, 0.02), (2, 1.8), (4, 0.05), (12, 0.03)])
def test_any_array_needs_no_geometry(count, spacing):
    images = reverberant(speech(2, 2, 4, RATE), line(count, spacing), [50, 140], 0.2, RATE)
    result = bss.separate(images.sum(axis=0), RATE, 2, reference=1, images=True)
    assert sdrs(result.sources, images[:, 1]).mean() > 10
    assert sdrs(result.images[:, -1], images[:, -1]).mean() > 10
    assert np.allclose(result.images[:, 1], result.sources, atol=1e-4)


@pytest.mark.parametrize("rate", [11025, 44100, 96000])
def test_the_sample_rate_does_not_matter(room, rate):
    found = bss.separate(resample_poly(room.mixture, rate, RATE, axis=1), rate, 3).sources
    assert room.sdr(resample_poly(found, RATE, rate, axis=1)) > 11


def test_a_talker_12_db_louder_takes_one_output(room):
    images = room.images * np.array([4, 1, 1])[:, None, None]
    assert sdrs(bss.separate(images.sum(axis=0), RATE, 3).sources, images[:, 0]).min() > 7


def test_noise_is_kept_out_of_the_outputs():
    images = reverberant(speech(2, 2, 6, RATE), line(4, 0.08), [50, 140], 0.2, RATE)
    mixture = images.sum(axis=0)
    mixture += np.random.default_rng(0).standard_normal(mixture.shape) * mixture.std() / 3
    with_class, without = (
        sdrs(bss.separate(mixture, RATE, 2, noise=flag).sources, images[:, 0]).mean()
        for flag in (True, False)
    )
    assert with_class > max(without + 1, 10)  # the mixture's own SNR is 9.5 dB


def test_a_hum_is_kept_out_of_the_outputs(room):
    tones = np.exp(2j * np.pi * np.outer([50, 150, 250, 1000], np.arange(4 * RATE) / RATE))
    amplitudes = 0.3 * room.mixture.std() * np.exp(1j * np.random.default_rng(0).random((3, 4)))
    sources = bss.separate(room.mixture + (amplitudes @ tones).real, RATE, 3).sources
    left = 2 * np.abs(sources.sum(axis=0) @ tones.conj().T) / tones.shape[1]
    assert (left < 0.5 * np.abs(amplitudes[0])).all() and room.sdr(sources) > 9


def test_masks_and_apply_describe_the_result(room):
    result = bss.separate(room.mixture, RATE, 3)
    assert np.allclose(result.masks.sum(axis=0), 1, atol=1e-5)
    masked = apply_masks(result.masks, result.stft, 0, room.mixture)
    assert room.sdr(masked) > 7
    parts = sum(result.apply(image) for image in room.images)
    assert sdrs(parts, result.sources).min() > 30  # but for the offset, which `separate` removes


def test_talkers_keep_their_outputs_through_long_pauses():
    talking = np.repeat([[1, 0, 0, 1], [1, 1, 0, 0], [0, 1, 1, 1]], 15 * RATE, axis=1)
    dry = np.tile(speech(3, 4, 6, RATE), 10) * talking
    images = delayed(dry, np.ones((3, 2)), [[0, -1.1], [0, 0.1], [0, 1.2]])
    mixture, shares = images.sum(axis=0), []

    blocks = list(bss.separate_stream(mixture, RATE, 3, progress=shares.append))
    whole = bss.separate(mixture, RATE, 3)

    assert sdrs(whole.sources, images[:, 0]).min() > 15
    assert len(blocks) > 3 and sdrs(np.hstack(blocks), whole.sources).min() > 40
    assert whole.masks.shape == (3, *whole.stft.forward(mixture[0]).shape)
    assert sum(shares) == pytest.approx(1)
