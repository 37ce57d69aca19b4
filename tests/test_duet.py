import numpy as np
import pytest
from classic_scenes import delayed, line, speech
from scipy.optimize import linear_sum_assignment

import bss
from bss.metrics import sir_improvement

FIVE = [1.1, 0.9, 1, 1.1, 0.9], [-2, -2, 0, 2, 2]
SIX = [1, 1, 1.5, 2 / 3, 1.5, 2 / 3], [-2, 2, -1, -1, 1, 1]


def stereo(attenuations, delays, seed=0, sample_rate=16000):
    ones = np.ones(len(delays))
    sources = speech(len(delays), seed, sample_rate=sample_rate)
    return delayed(sources, np.c_[ones, attenuations], np.c_[0 * ones, delays])


def finds(result, attenuations, delays, sample_rate=16000):
    wrong = (np.abs(np.subtract.outer(attenuations, result.attenuations)) > 0.1) | (
        np.abs(np.subtract.outer(delays, result.delays * sample_rate)) > 0.2
    )
    return not wrong[linear_sum_assignment(wrong)].any()


def well_spaced(random):
    cells = random.choice(15, random.integers(3, 7), replace=False)
    jitter = random.uniform(-0.2, 0.2, (2, len(cells)))
    return np.exp(0.35 * (cells % 3 - 1 + jitter[0])), 2 * (cells // 3 - 2 + jitter[1])


@pytest.mark.parametrize(
    "draw", [lambda _: FIVE, lambda _: SIX, well_spaced], ids=["five", "six", "random"]
)
def test_peaks_are_found_and_separate_as_well_as_the_true_ones(draw):
    found, losses = 0, []
    for seed in range(10):
        attenuations, delays = draw(np.random.default_rng(seed))
        images = stereo(attenuations, delays, seed)
        blind, informed = (
            bss.separate(images.sum(axis=0), 16000, len(images), method="duet", peaks=peaks)
            for peaks in (None, np.c_[attenuations, np.divide(delays, 16000)])
        )
        found += finds(blind, attenuations, delays)
        gains = [sir_improvement(images, r.apply).improvement.mean() for r in (informed, blind)]
        assert gains[0] > 10
        losses.append(gains[0] - gains[1])
    assert found >= 9
    assert np.mean(losses) < 0.5


@pytest.mark.parametrize("sample_rate", [8000, 16000, 44100])
def test_delays_that_wrap_many_times(sample_rate):
    attenuations, delays = [0.8, 1, 1.3], np.array([-1.4e-3, 0.3e-3, 0.9e-3]) * sample_rate
    mixture = stereo(attenuations, delays, sample_rate=sample_rate).sum(axis=0)
    result = bss.separate(mixture, sample_rate, 3, method="duet")
    assert finds(result, attenuations, delays, sample_rate)


def test_the_histogram_is_highest_at_a_source():
    histogram = bss.separate(stereo([2, 0.5], [3, -3]).sum(0), 16000, 2, method="duet").histogram
    row, column = np.unravel_index(histogram.heights.argmax(), histogram.heights.shape)
    peak = np.array([histogram.alphas[row], histogram.delays[column] * 16000])
    assert peak * np.sign(peak[0]) == pytest.approx([1.5, 3], abs=0.06)


def test_the_spacing_of_the_microphones_sets_the_search():
    mixture = stereo([1, 1], [-80, 70]).sum(axis=0)
    result = bss.separate(mixture, 16000, 2, method="duet", microphones=line(2, 2.0))
    assert result.delays * 16000 == pytest.approx([-80, 70], abs=0.2)


def test_masks_follow_the_likelihood_rule():
    mixture = stereo(*SIX).sum(axis=0)
    result = bss.separate(mixture, 16000, 6, method="duet")
    first, second = result.stft.forward(mixture)
    omega = 2 * np.pi * result.stft.frequencies(16000)[:, None]
    misfits = [
        np.abs(a * np.exp(-1j * omega * delay) * first - second) ** 2 / (1 + a**2)
        for a, delay in zip(result.attenuations, result.delays, strict=True)
    ]
    assert np.mean(result.masks.argmax(axis=0) == np.argmin(misfits, axis=0)) > 0.999
    np.testing.assert_allclose(result.sources.sum(axis=0), mixture[0], atol=1e-4)


def test_too_few_peaks_is_an_error():
    with pytest.raises(ValueError, match="found only 2 of 4 peaks"):
        bss.separate(stereo([0.8, 1.2], [-1, 2]).sum(axis=0), 16000, 4, method="duet")


@pytest.mark.parametrize(
    "option",
    [
        {"peaks": [[1, 0]]},
        {"peaks": [[1, 0], [0, 0]]},
        {"peaks": [[1, 0], [1]]},
        {"peaks": [[1, -1], [1, 2]]},  # in samples, by mistake
        {"peaks": "auto"},
        {"max_delay": 3},
        {"weakest_peak": "low"},
    ],
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        bss.separate(stereo([0.8, 1.2], [-1, 2]).sum(axis=0), 16000, 2, method="duet", **option)
