"""The contract, the diagnostics, and the TDOA, Murata, guided and regional aligners."""

from dataclasses import replace

import numpy as np
import pytest

from bss.align import ALIGNERS, check_aligner, guided, murata, optimal, posterior, regional, tdoa
from bss.align.contract import shuffled_bins
from bss.align.diagnostics import class_energies, permutation_errors


def error_rate(aligner, bins, right):
    return permutation_errors(aligner(bins), right, class_energies(bins)).weighted_rate


@pytest.mark.parametrize("name", ALIGNERS)
def test_every_aligner_keeps_the_contract(name):
    check_aligner(ALIGNERS[name])


@pytest.mark.parametrize("name", ALIGNERS)
def test_every_aligner_copes_with_total_silence(name):
    bins, _ = shuffled_bins(3, 2)
    silent = replace(bins, spectrogram=0 * bins.spectrogram, centroids=0 * bins.centroids)
    assert (np.sort(ALIGNERS[name](silent), axis=0).T == [0, 1, 2]).all()


def test_the_contract_takes_a_class_and_its_parameters():
    class Wrapper:
        def __init__(self, inner):
            self.inner = inner

        def __call__(self, bins):
            return self.inner(bins)

    check_aligner(Wrapper, inner=posterior)
    with pytest.raises(ValueError, match="Wrapper gave two answers"):
        check_aligner(Wrapper, inner=unseeded)


def overwrites(bins):
    bins.posteriors[:] = 0


def unseeded(bins):
    return np.random.default_rng().random(bins.posteriors.shape[:2]).argsort(axis=0)


def needs_geometry(bins):
    return posterior(bins) * bins.microphones.ndim // 2


@pytest.mark.parametrize(
    ("aligner", "message"),
    [
        (lambda bins: posterior(bins).T, "shape"),
        (lambda bins: 0 * posterior(bins), "bin 0"),
        (lambda bins: posterior(bins).argsort(axis=0), "not the inverse"),
        (lambda bins: optimal(bins), "true sources"),
        (overwrites, "overwrites failed .* read-only"),
        (unseeded, "two answers"),
        (needs_geometry, "unknown positions"),
    ],
)
def test_the_contract_names_each_breach(aligner, message):
    with pytest.raises(ValueError, match=message):
        check_aligner(aligner)


def test_errors_are_counted_up_to_the_order_of_the_outputs():
    right = np.array([[0, 1, 2], [2, 0, 1], [1, 2, 0], [0, 2, 1]]).T
    answer = right[[2, 0, 1]]
    answer[[0, 1], 3] = answer[[1, 0], 3]  # classes 0 and 1 of the last bin
    energies = np.ones((3, 4))
    energies[:, 3] = 0.5, 0.25, 0.25
    errors = permutation_errors(answer, right, energies)
    assert errors.matching.tolist() == [1, 2, 0]
    assert np.allclose(errors.by_frequency, [0, 0, 0, 2 / 3])
    assert errors.rate == pytest.approx(2 / 12)
    assert errors.weighted_rate == pytest.approx(0.75 / 10)


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize(
    ("n_sources", "n_channels", "radius"),
    [(2, 2, 0.01), (3, 2, 0.5), (4, 3, 0.023), (5, 4, 1.0), (8, 3, 0.3), (8, 16, 0.2)],
)
def test_tdoa_undoes_a_shuffle_from_noisy_phases_alone(n_sources, n_channels, radius, known):
    bins, right = shuffled_bins(n_sources, n_channels, radius=radius)
    rng = np.random.default_rng(0)
    bins = replace(
        bins,
        centroids=bins.centroids * np.exp(0.05j * rng.standard_normal(bins.centroids.shape)),
        posteriors=rng.random(bins.posteriors.shape),
        microphones=bins.microphones if known else None,
    )
    assert error_rate(tdoa, bins, right) < 0.07


@pytest.mark.parametrize("seed", range(3))
def test_murata_agrees_with_a_plain_transcription(seed):
    bins, _ = shuffled_bins(2, 2, seed=seed)
    envelopes = np.random.default_rng(seed).random(bins.posteriors.shape)
    order = np.argsort([np.corrcoef(pair)[0, 1] for pair in envelopes.swapaxes(0, 1)])
    expected = np.zeros(envelopes.shape[:2], int)
    expected[:, order[0]] = 0, 1
    joined = envelopes[:, order[0]].copy()
    for f in order[1:]:
        rho = np.corrcoef(joined, envelopes[:, f])[:2, 2:]
        expected[:, f] = (0, 1) if rho.trace() > rho[::-1].trace() else (1, 0)
        joined += envelopes[expected[:, f], f]
    answer = murata(replace(bins, outputs=envelopes), adjacent=0)
    assert permutation_errors(answer, expected, class_energies(bins)).rate == 0


def test_guided_follows_the_energy_where_correlation_is_misled():
    bins, right = shuffled_bins(3, 3)
    # In every fourth bin, the many faint slots get another class than the few loud ones.
    faint = np.random.default_rng(0).random(bins.posteriors.shape[1:]) < 0.7
    faint[np.arange(len(faint)) % 4 > 0] = False
    bins = replace(
        bins,
        posteriors=np.where(faint, np.roll(bins.posteriors, 1, axis=0), bins.posteriors),
        spectrogram=np.where(faint, 0.1, 1) * bins.spectrogram,
    )
    assert error_rate(guided, bins, right) < 0.02 < error_rate(posterior, bins, right)


@pytest.mark.parametrize("band", [(900, 1100), (4000, 8000)])
def test_regional_mends_a_band_whose_activity_is_opposite_to_the_rest(band):
    """Activity drifts with frequency, so that only nearby bins tell the right order."""
    rng = np.random.default_rng(0)
    hertz = np.linspace(0, 8000, 1025)
    vowels, local = rng.standard_normal((2, 200))
    inside = (hertz > band[0]) & (hertz <= band[1])
    near = (hertz > band[0] - 400) & (hertz < min(band[1], band[0] + 200) + 400)
    activity = np.outer(np.where(inside, -1, 1), vowels) + np.outer(1.3 * near, local)
    share = 1 / (1 + np.exp(-activity - rng.standard_normal(activity.shape)))
    right = np.array([rng.permutation(2) for _ in hertz]).T
    posteriors = np.array([share, 1 - share], np.float32)[right, np.arange(len(hertz))]
    bins = replace(shuffled_bins(2, 2)[0], posteriors=posteriors, frequencies=hertz)
    agree = [np.mean(aligner(bins) == right) for aligner in (regional, posterior)]
    wrong = [min(share, 1 - share) for share in agree]
    assert wrong[0] < 0.003 and wrong[1] > 0.02
