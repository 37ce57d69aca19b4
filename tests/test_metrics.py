"""The scores against mir_eval, least squares on explicit matrices, and cases with known answers."""

import tracemalloc

import mir_eval
import numpy as np
import pytest
from scipy.linalg import convolution_matrix
from scipy.signal import fftconvolve, resample_poly

from bss.metrics import ImageScorer, bss_eval_images, si_sdr, sir_improvement
from bss.metrics.projection import Span, correlations


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def distorted(references):
    """Estimates with filtering, interference and artefacts, each one place later."""
    filtered = fftconvolve(references, [[[1, 0.3, -0.2]]], axes=-1)[..., :-2]
    artefacts = 0.2 * references.std() * noise(*references.shape, seed=1)
    return np.roll(filtered, 1, axis=0) + 0.3 * references + artefacts


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("n_sources", "n_channels"), [(3, 1), (2, 2)])
def test_image_scores_agree_with_mir_eval(n_sources, n_channels):
    responses = noise(n_sources, n_channels, 700, seed=2) * np.exp(-np.arange(700) / 150)
    references = fftconvolve(noise(n_sources, 1, 9000), responses, axes=-1)
    estimates = distorted(references)
    *expected, matching = mir_eval.separation.bss_eval_images(
        references.swapaxes(1, 2), estimates.swapaxes(1, 2)
    )
    scores = bss_eval_images(references, estimates)
    assert np.allclose([scores.sdr, scores.isr, scores.sir, scores.sar], expected, atol=1e-3)
    assert scores.matching.tolist() == matching.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_projections_are_those_of_least_squares(seed):
    count, taps, length = np.random.default_rng(seed).integers([1, 2, 100], [6, 12, 3000])
    basis, signals = noise(count, 1, length, seed=seed).cumsum(axis=-1), noise(2, 1, length)
    delayed = np.hstack([convolution_matrix(row, taps) for row in basis[:, 0]])
    padded = np.pad(signals[:, 0], ((0, 0), (0, taps - 1))).T
    expected = ((delayed @ np.linalg.lstsq(delayed, padded)[0]) ** 2).sum(axis=0)
    span = Span.of(correlations(basis, basis, taps))
    assert np.allclose(span.explained(correlations(basis, signals, taps)), expected)


@pytest.mark.parametrize("kind", ["tones", "empty band", "dead channel"])
def test_references_with_a_singular_gram_matrix(kind):
    n = 60000
    sources = np.hanning(n) * resample_poly(noise(2, n // 6), 6, 1, axis=1, window=("kaiser", 14))
    if kind == "tones":
        sources = np.hanning(n) * np.sin(np.outer([0.3, 1], np.arange(n)))
    gains = np.array([[1], [0 if kind == "dead channel" else -0.5], [1]])
    references = sources[:, None] / sources.std(axis=1)[:, None, None] * gains
    scores = bss_eval_images(references, references + 0.1 * references[::-1])
    assert np.allclose([scores.sdr, scores.sir], 20, atol=0.5)
    assert (scores.sar > 70).all()


def test_a_scorer_can_be_reused_and_leaves_its_input_alone():
    references = noise(3, 1, 8000)
    estimates = distorted(references)
    references.flags.writeable = estimates.flags.writeable = False
    scorer = ImageScorer(references[:, 0])
    first, second = scorer(estimates), scorer(estimates[[1, 2, 0], 0], match=False)
    assert first.matching.tolist() == [1, 2, 0]
    assert np.allclose([first.sir, first.sar], [second.sir, second.sar])


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_scores_do_not_depend_on_the_level(scale):
    references = noise(2, 1, 8000)
    estimates = distorted(references)
    scaled = bss_eval_images(np.float32(scale * references), np.float32(scale * estimates))
    assert np.allclose(scaled.sir, bss_eval_images(references, estimates).sir)


def test_perfect_estimates_score_the_limit():
    references = noise(2, 2, 8000)
    scores = bss_eval_images(references, references)
    invariant = si_sdr(references, -3 * references).si_sdr
    assert np.allclose([scores.sdr, scores.isr, scores.sir, scores.sar, invariant], 100)


def test_integer_samples_do_not_overflow():
    references = (5000 * noise(2, 1, 8000)).astype(np.int16)
    estimates = distorted(references / 2).astype(np.int16)
    for score, field in (bss_eval_images, "sdr"), (si_sdr, "si_sdr"):
        expected = getattr(score(references / 1, estimates / 1), field)
        assert np.allclose(getattr(score(references, estimates), field), expected)


def test_a_silent_estimate_takes_the_reference_left_over():
    references = noise(3, 8000)
    estimates = (references + 0.1 * noise(3, 8000, seed=1))[[2, 0, 1]] * [[1], [0], [1]]
    scores, invariant = bss_eval_images(references, estimates), si_sdr(references, estimates)
    assert scores.matching.tolist() == invariant.matching.tolist() == [1, 2, 0]
    assert np.allclose(scores.sdr, [0, 20, 20], atol=0.3)
    assert scores.isr[0] == 0
    assert np.isnan([scores.sir[0], scores.sar[0], invariant.si_sdr[0]]).all()


def test_si_sdr_follows_its_definition_for_twenty_sources_and_a_spare_estimate():
    references = noise(20, 2, 500)
    order = np.random.default_rng(0).permutation(21)
    estimates = 3 * np.vstack([references, noise(1, 2, 500, seed=1)]) + noise(21, 2, 500, seed=2)
    scores = si_sdr(references, estimates[order])
    assert order[scores.matching].tolist() == list(range(20))
    target = references[7] * np.vdot(references[7], estimates[7]) / np.sum(references[7] ** 2)
    expected = 10 * np.log10(np.sum(target**2) / np.sum((estimates[7] - target) ** 2))
    assert scores.si_sdr[7] == pytest.approx(expected)


def test_sir_improvement_of_a_known_demixing_matrix():
    sources = np.linalg.qr(noise(1000, 2))[0].T
    mixing = np.array([[2, 1], [1, 3]])
    gains = np.array([[0.1, 1], [1, 0.01]])  # of each output (rows) for each source
    demixing = gains @ np.linalg.inv(mixing)
    scores = sir_improvement(mixing.T[..., None] * sources[:, None], demixing.__matmul__, 1)
    assert scores.matching.tolist() == [1, 0]
    assert np.allclose(scores.input_sir, 20 * np.log10([1 / 3, 3]))
    assert np.allclose(scores.improvement, [40, 20] - scores.input_sir)


def test_passing_the_mixture_through_improves_nothing():
    scores = sir_improvement(noise(4, 3, 1000), lambda signals: signals[[0, 0, 0, 0]])
    assert np.allclose(scores.improvement, 0)


def test_working_memory_does_not_grow_with_the_length():
    def peak(length):
        references = noise(2, 2, length).astype(np.float32)
        tracemalloc.start()
        bss_eval_images(references, references)
        si_sdr(references, references)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(2_000_000) < 1.2 * peak(200_000)


@pytest.mark.parametrize("score", [bss_eval_images, si_sdr])
@pytest.mark.parametrize(
    ("references", "estimates", "message"),
    [
        (noise(2, 900) * [[1], [0]], noise(2, 900), "reference 1 is silent"),
        (noise(2, 900), noise(2, 900) * np.nan, "estimates contain NaN"),
        (noise(2, 900), noise(2, 800), r"\(2, 1, 800\) for the estimates"),
        (noise(3, 900), noise(2, 900), "each reference needs an estimate"),
        (noise(900, 2), noise(900, 2), r"not \(900, 2\)"),
        (noise(2, 900, 2), noise(2, 900, 2), r"not \(2, 900, 2\)"),
        (noise(2, 0), noise(2, 0), r"not \(2, 0\)"),
        (noise(2, 900) * 1j, noise(2, 900), "not complex"),
    ],
)
def test_bad_input_is_named(score, references, estimates, message):
    with pytest.raises(ValueError, match=message):
        score(references, estimates)


def test_a_scorer_reports_progress():
    references, shares = noise(3, 2, 6000), []
    ImageScorer(references, progress=shares.append)
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1
