"""`bss.fit`, `result.apply`, and the starts that a researcher can drive."""

import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soxr
from bss.experiments import run_sweep
from classic_scenes import delayed, reverberant, speech
from conftest import RATE, sdrs
from scipy.signal import correlate
from sweeping import run
from talking import SQUARE, conversation, with_hiss

import bss
from bss.align import posterior

HALF = round(8.9 * RATE)  # of a conversation of three: each has had one turn


@cache
def fitted():
    return bss.fit(conversation(3)[1][:, :HALF], RATE)


def row_sdrs(sources, truth):
    """With no matching."""
    return 10 * np.log10((truth**2).sum(axis=1) / ((sources - truth) ** 2).sum(axis=1))


def test_a_model_separates_other_audio_with_the_talkers_in_their_rows():
    images, mixture, _ = conversation(3)
    later = np.s_[..., 12 * RATE :]  # the first talker is not heard in it
    result = pickle.loads(pickle.dumps(fitted())).separate(mixture[later], images=True)
    assert fitted().n_sources == 3
    assert row_sdrs(result.sources[1:], images[[1, 0], 0][later]).min() > 22
    assert next(turn[0] for turn in result.turns if turn[2] - turn[1] > 0.5) == 1
    assert np.allclose(result.images[:, 0], result.sources, atol=1e-4)
    assert np.allclose(result.sources.sum(axis=0) + result.residual, mixture[0][later])


def test_the_rows_are_those_of_separate():
    mixture = conversation(3)[1][:, :HALF]
    assert (
        row_sdrs(fitted().separate(mixture).sources, bss.separate(mixture, RATE).sources).min() > 22
    )


@pytest.mark.parametrize("level", [1e-4, 32768])
def test_other_audio_may_have_another_level(level):
    images, mixture, _ = conversation(3)
    sources = fitted().separate(level * mixture[:, HALF:]).sources / level
    assert row_sdrs(sources, images[::-1, 0, HALF:]).min() > 22


@pytest.mark.parametrize("ppm", [0, 60])
def test_other_audio_is_put_on_the_clock_of_the_fit(ppm):
    images, mixture, _ = conversation(3)
    mixture = mixture.copy()
    other = soxr.resample(np.pad(mixture[1], (400, 0)), 1, 1 + ppm * 1e-6, "VHQ")
    mixture[1] = other[: mixture.shape[1]]
    sources = bss.fit(mixture[:, :HALF], RATE, 3).separate(mixture[:, HALF:]).sources
    assert row_sdrs(sources, images[::-1, 0, HALF:]).min() > 20


@pytest.mark.parametrize("seconds", [1.5, 9])
def test_a_reference_that_is_late_is_moved_as_in_the_fit_and_loses_no_speech(seconds):
    images, mixture, _ = conversation(3)
    late, clip = mixture.copy(), np.s_[..., 9 * RATE : round((9 + seconds) * RATE) - RATE // 4]
    late[0] = np.pad(mixture[0], (400, 0))[: mixture.shape[1]]
    result = bss.fit(late[:, :HALF], RATE, 3).separate(late[clip])
    truth = images[::-1, 0][clip]  # with the end, which only the other channels heard
    shift = correlate(result.sources[0], truth[0]).argmax() + 1 - truth.shape[1]
    assert abs(shift) < 4
    assert ((result.sources - np.roll(truth, shift, 1)) ** 2).sum() < 0.01 * (truth**2).sum()
    assert np.allclose(result.apply(late[clip]), result.sources, atol=0.02)


def test_a_long_recording_has_the_same_rows_in_every_call():
    dry = np.tile(speech(2, 5, 6, RATE), 12) * np.repeat([[0, 0, 1, 0], [1, 1, 0, 1]], 18 * RATE, 1)
    images = delayed(dry, np.ones((2, 2)), [[0, -1.1], [0, 1.2]])
    mixture = with_hiss(images.sum(axis=0), 30)
    for sources in (
        bss.separate(mixture, RATE).sources,
        np.hstack(list(bss.separate_stream(mixture, RATE))),
        bss.fit(mixture, RATE).separate(mixture).sources,
    ):
        assert row_sdrs(sources, images[::-1, 0]).min() > 20


def test_quiet_audio_without_pauses_is_not_taken_for_noise():
    images = reverberant(speech(3, 2, 4, RATE), SQUARE, [20, 140, 260], 0.25, RATE)
    mixture = with_hiss(images.sum(axis=0), 30)
    assert sdrs(30 * fitted().separate(mixture / 30).sources, images[:, 0]).min() > 14


def test_digital_silence_adds_no_likelihood():
    mixture = conversation(3)[1][:, HALF:]
    padded = fitted().log_likelihood(np.pad(mixture, ((0, 0), (0, 4 * RATE))))
    assert padded == pytest.approx(fitted().log_likelihood(mixture), abs=0.3)
    with pytest.raises(ValueError, match="silent"):
        fitted().log_likelihood(0 * mixture)


def test_the_likelihood_prefers_the_room_that_was_fitted():
    mixture = conversation(3)[1][:, HALF:]
    elsewhere = bss.fit(conversation(3)[1][[0, 3, 1, 2], :HALF], RATE)
    assert fitted().log_likelihood(mixture) > elsewhere.log_likelihood(mixture) + 1


def test_the_likelihood_is_a_density_of_the_samples():
    """Twice the level spreads each of the four complex dimensions over four times the area."""
    mixture = conversation(3)[1][:, :HALF]
    louder = bss.fit(2 * mixture, RATE).log_likelihood(2 * mixture)
    assert fitted().log_likelihood(mixture) - louder == pytest.approx(4 * np.log(4), abs=0.01)


def test_the_covariances_hold_the_true_delays_and_gains():
    dry = speech(2, 1, 6, RATE) * np.repeat([[1, 0, 1], [0, 1, 1]], 2 * RATE, axis=1)
    gains, delays = np.array([[1, 0.5, 2], [1, 1, 0.3]]), np.array([[0, 1.5, -0.5], [0, -1, 2]])
    model = bss.fit(with_hiss(delayed(dry, gains, delays).sum(axis=0), 40), RATE, 2)
    assert sorted(model.owners) == [-1, 0, 1]
    for talker, covariance in zip(model.owners[:2], model.covariances, strict=False):
        turns = np.outer(delays[talker], model.frequencies / RATE)
        true = gains[talker, :, None] * np.exp(-2j * np.pi * turns)
        assert np.median(np.abs(covariance[:, 0] / covariance[0, 0] - true)) < 0.05
    assert model.multiframe_covariances.shape == (3, 6, 3, 6, 3, len(model.frequencies))


def test_a_model_names_what_it_cannot_separate():
    mixture = conversation(3)[1][:, : 2 * RATE]
    for cause, wrong in [
        ("fitted on 4 channels", mixture[:3]),
        ("transposed", mixture.T),
        ("channel 0 is dead", mixture * [[0], [1], [1], [1]]),
        ("NaN", mixture * np.nan),
    ]:
        with pytest.raises(ValueError, match=cause):
            fitted().separate(wrong)
    assert not fitted().separate(0 * mixture).sources.any()


@pytest.mark.parametrize("method", ["fullrank", "sawada2007", "duet"])
def test_apply_takes_parts_of_the_recording_and_refuses_other_audio(method):
    images, mixture, _ = conversation(2)
    first, second = np.s_[..., : 6 * RATE], np.s_[..., 6 * RATE : 12 * RATE]
    result = bss.separate(mixture[first], RATE, 2, method=method)
    noise = (mixture - images.sum(axis=0))[first]
    for part in images[0][first], 1e3 * images[1][first], noise, 1e-3 * noise, 0 * noise:
        assert result.apply(part).shape == result.sources.shape
    with pytest.raises(ValueError, match=r"bss\.fit"):
        result.apply(mixture[second])


def test_fixed_filters_apply_to_any_audio():
    images, mixture, _ = conversation(2)
    apply = bss.separate(mixture[:, : 6 * RATE], RATE, 2, method="auxiva").apply
    assert sdrs(apply(mixture[:, 6 * RATE :]), images[:, 0, 6 * RATE :]).min() > 5


def without_direct_paths():
    """Two talkers, each heard through responses that are noise."""
    rng = np.random.default_rng(0)
    responses = rng.standard_normal((2, 2, 300)) * np.exp(-np.arange(300) / 100)
    spectra = np.fft.rfft(speech(2, 1, 6, RATE))[:, None] * np.fft.rfft(responses, 6 * RATE)
    return np.fft.irfft(spectra)


def test_the_bin_wise_start_wins_where_there_is_no_direct_path():
    images = without_direct_paths()
    assert sdrs(bss.separate(images.sum(axis=0), RATE, 2).sources, images[:, 0]).min() > 12


def test_a_users_aligner_drives_that_start():
    def swapping(bins):
        permutations = posterior(bins)
        permutations[:, bins.frequencies > 500] = permutations[::-1, bins.frequencies > 500]
        return permutations

    images = without_direct_paths()
    good, bad = (
        sdrs(
            bss.separate(images.sum(axis=0), RATE, 2, aligner=each, delays=False).sources,
            images[:, 0],
        )
        for each in (lambda bins: posterior(bins), swapping)
    )
    assert good.mean() > bad.mean() + 5


@pytest.mark.usefixtures("sweep_workspace")
def test_a_users_aligner_drives_it_in_a_sweep():
    Path("idle.py").write_text(
        "import numpy\ndef align(b): return numpy.indices(b.posteriors.shape[:2])[0]"
    )
    given = "method=fullrank", "method.delays=false", "method.rounds=0", "workers=1"
    table = run(*given, "aligner=posterior,idle.py:align").table
    scores = table.groupby(table.aligner == "posterior").image_sdr.mean()
    assert (table.status == "ok").all() and scores[True] > scores[False] + 2


def test_talkers_who_all_talk_at_once_stay_audible_in_other_audio():
    images = reverberant(speech(3, 2, 8, RATE), SQUARE[:3], [30, 150, 270], 0.2, RATE)
    first, second = np.split(images, 2, axis=-1)
    sources = bss.fit(first.sum(axis=0), RATE, 3).separate(second.sum(axis=0)).sources
    assert sdrs(sources, second[:, 0]).min() > 9


@pytest.mark.usefixtures("sweep_workspace")
def test_the_papers_own_aligners_are_not_for_the_default_method():
    run("method=fullrank", "workers=1", "output=out")
    again = run_sweep({"experiment": "out/config.yaml", "workers": 1}, "again", figures=False)
    assert again.systems == ["fullrank"] and again.failed.empty
