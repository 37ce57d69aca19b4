"""Several recorders and their files: each is judged by the lags found, against the true ones."""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import av
import numpy as np
import pytest
import soundfile
import soxr
from classic_scenes import speech
from scipy.signal import fftconvolve

import bss
from bss.cli import main
from bss.sync import assembly
from bss.sync.seams import continues
from bss.sync.tracks import Curve, Track

RATE = 8000


@pytest.fixture(autouse=True)
def steady_gains(monkeypatch):
    """Gains have their own tests, and would take most of the time."""
    monkeypatch.setattr(assembly, "find_gains", lambda tracks: [None] * len(tracks))


def heard(dry, rt60, direct, seed):
    """At four microphones with hiss. `direct` is the direct sound's amplitude over the echoes'."""
    rng, taps = np.random.default_rng(seed), round(rt60 * RATE)
    responses = rng.standard_normal((len(dry), 4, taps)) * 1e-3 ** (np.arange(taps) / taps)
    responses /= np.linalg.norm(responses, axis=-1, keepdims=True)
    responses += direct * (np.arange(taps) == rng.integers(12, size=(len(dry), 4, 1)))
    mixture = fftconvolve(dry[:, None], responses, axes=-1).sum(axis=0)[:, : dry.shape[1]]
    return 0.05 * (mixture / mixture.std() + 0.03 * rng.standard_normal(mixture.shape))


@cache
def talk():
    """A minute at a table, in turns of 2.5 s from three seats. No words recur."""
    words = speech(9, 0, 7, RATE).ravel()[: 60 * RATE]
    seats = np.arange(len(words)) // (5 * RATE // 2) % 3
    return heard(words * (seats == np.arange(3)[:, None]), 0.3, 1.5, 0)


@cache
def hall():
    """Three talk at once for 9 s, and no direct sound reaches any microphone."""
    return heard(speech(3, 1, 9, RATE), 0.8, 0, 1)


class Take(NamedTuple):
    samples: np.ndarray
    times: np.ndarray
    """The true time of each."""


def take(signal, start=0, stop=60, ppm=0, pause=(0, 0)):
    samples = soxr.resample(signal.T, 1, 1 + ppm * 1e-6, "VHQ").T if ppm else signal
    times = np.arange(samples.shape[-1]) / RATE / (1 + ppm * 1e-6)
    kept = (start <= times) & (times < stop) & ((times < pause[0]) | (times >= pause[1]))
    return Take(samples[..., kept], times[kept])


def true_times(track, recorded, times):
    """Of what a track gives at these times; NaN where it did not run."""
    places = (times + (track.lag(times) if track.lag else 0)) * RATE
    found = np.interp(places, np.arange(len(recorded.times)), recorded.times)
    return np.where(track.ran(times * RATE), found, np.nan)


def assert_in_step(tracks, takes, wander=25e-6, offset=0.003):
    """Any two, wherever both run, but for a second around each break."""
    times = np.arange(0.1, tracks[0].n_samples / RATE, 0.25)
    rows = np.array([true_times(*pair, times) for pair in zip(tracks, takes, strict=True)])
    breaks = times[1:][np.diff(np.isnan(rows)).any(axis=0)]
    rows = rows[:, (np.abs(times[:, None] - breaks) > 1).all(axis=1)]
    for one, other in permutations(rows, 2):
        errors = (one - other)[np.isfinite(one - other)]
        assert np.ptp(errors) < 2 * wander and abs(errors.mean()) < offset


def synchronised(takes, **options):
    return bss.synchronise([each.samples for each in takes], RATE, **options)


def seconds_run(track):
    return track.ran(np.arange(track.n_samples)).sum() / RATE


def hall_takes():
    return [take(hall()[0]), take(hall()[1], 0.7, ppm=28), take(hall()[2], 0.3, 8.5, ppm=-19)]


def test_phones_in_an_echoing_room_give_one_result_in_any_order():
    takes, results = hall_takes(), []
    for order in (0, 1, 2), (2, 1, 0), (1, 0, 2):
        result = synchronised([takes[k] for k in order], reference=order.index(0))
        assert_in_step(result.tracks, [takes[k] for k in order], offset=0.02)
        results.append(result[:, :][np.argsort(order)])
    assert np.array_equal(results[0], results[1]) and np.array_equal(results[0], results[2])


def test_the_same_phones_in_one_array_keep_its_length_and_timing():
    takes = [Take(each.samples[: 8 * RATE], each.times[: 8 * RATE]) for each in hall_takes()]
    result = bss.synchronise(np.array([each.samples for each in takes]), RATE)
    assert_in_step(result.tracks, takes, offset=0.02)
    assert result.usable == [0, 1, 2] and np.array_equal(result[0, :], takes[0].samples)
    assert not bss.synchronise(hall(), RATE).corrections


def test_a_talker_who_moves_in_a_short_clip_is_no_drift():
    """Their delay changes by 25 ppm, and that of two others stays."""
    voices = speech(3, 3, 2.5, RATE)
    moved = np.resize(soxr.resample(voices[0], 1, 1 + 25e-6, "VHQ"), voices.shape[1])
    still = voices[1:].sum(axis=0), np.roll(voices[1], 2) + np.roll(voices[2], -2)
    assert not bss.synchronise([voices[0], moved] + 0.5 * np.array(still), RATE).corrections


def call(echo):
    words = speech(2, 3, 8, RATE)
    parties = 0.05 * words * (np.arange(8 * RATE) // (2 * RATE) % 2 == [[0], [1]])
    hiss = 1e-4 * np.random.default_rng(0).standard_normal(parties.shape)
    return parties + hiss + np.array(echo)[:, None] * np.roll(parties[::-1], RATE // 5, axis=1)


@pytest.mark.parametrize("echo", [(0, 0), (0.1, 0), (0, 0.3), (0.1, 0.1)])
def test_a_call_is_not_moved_for_its_echo(echo):
    result = bss.synchronise(call(echo), RATE)
    assert not result.corrections and result.untouched is not None
    with pytest.raises(ValueError, match=r"no sound.*--no-sync.*correct=False"):
        bss.synchronise(list(call(echo)), RATE)


def junk(kind, seconds=10):
    times = np.arange(seconds * RATE) / RATE
    noise = np.random.default_rng(2).standard_normal(len(times))
    return (
        0.05
        * {
            "silence": 0 * times,
            "noise": noise,
            "hum": np.sin(100 * np.pi * times) + 0.5 * np.sin(300 * np.pi * times) + 0.01 * noise,
            "clicks": noise * (0.1 + 20 * (times % 0.9 < 0.002)),
            "speech": np.resize(speech(9, 0, 7, RATE)[8], len(times)) * (times % 5 < 2),
        }[kind]
    )


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("kind", ["speech", "noise", "hum", "clicks"])
def test_a_channel_that_shares_nothing_is_kept_only_if_it_holds_speech(kind, place):
    result = bss.synchronise(np.insert(talk()[:2, : 10 * RATE], place, junk(kind), 0), RATE)
    assert result.usable == [c for c in range(3) if c != place or kind == "speech"]
    assert result.untouched is not None


@pytest.mark.parametrize(
    ("kind", "place"), [("silence", 0), ("noise", 1), ("hum", 2), ("speech", 0)]
)
def test_a_useless_file_is_left_out_by_name(kind, place):
    takes = [take(talk()[0], 0, 8), take(talk()[1], 1, 8)]
    files, names = [each.samples for each in takes], ["a", "b"]
    files.insert(place, junk(kind))
    names.insert(place, "useless")
    result = bss.synchronise(files, RATE, names=names)
    assert result.corrections[0].startswith("useless is left out") and not result.spans[place]
    assert place not in result.usable and result.shape == (3, 8 * RATE)
    assert_in_step([result.tracks[c] for c in result.usable], takes)
    with pytest.raises(ValueError, match="useless"):
        bss.synchronise(files, RATE, names=names, reference=place)


@pytest.mark.parametrize("jingle", [0, 10])
@pytest.mark.parametrize("channels", [1, 2])
def test_different_occasions_are_refused(channels, jingle):
    notes = np.random.default_rng(0).uniform(150, 500, 40).repeat(RATE // 4)[: jingle * RATE]
    tune = 0.03 * np.sin(2 * np.pi * np.outer([1, 2, 3], notes.cumsum() / RATE)).sum(axis=0)
    parts = talk()[:channels, : 15 * RATE], talk()[2 : 2 + channels, 30 * RATE : 45 * RATE]
    files = [np.hstack([np.tile(tune, (channels, 1)), part]) for part in parts]
    with pytest.raises(ValueError, match="recording 1 shares no sound with recording 0"):
        bss.synchronise(files, RATE)


@pytest.mark.parametrize("start", [0, 25])
def test_the_result_covers_the_whole_talk(start):
    takes = [take(talk()[0], start, start + 20), take(talk()[1], ppm=40), take(talk()[2], ppm=-70)]
    result = synchronised(takes)
    assert result.shape[1] / RATE == pytest.approx(60, abs=0.01)
    assert np.allclose(result.spans, [(start, start + 20), (0, 60), (0, 60)], atol=0.01)
    assert_in_step(result.tracks, takes)
    first = round(result.spans[0][0] * RATE)
    assert np.allclose(result[0, first : first + 20 * RATE], takes[0].samples, atol=1e-3)
    assert seconds_run(result.tracks[0]) == pytest.approx(20, abs=0.001)
    assert synchronised(takes, correct=False).shape[1] == len(takes[1].samples)


@pytest.mark.parametrize(("paused", "seconds"), [(0, 30), (2, 30), (1, 4), (0, 0.3)])
def test_a_pause_is_followed(paused, seconds):
    pauses = [(13.3, 13.3 + seconds * (k == paused)) for k in range(3)]
    settings = zip(talk(), (0, 1.2, 0.5), (0, 60, -35), pauses, strict=False)
    takes = [take(row, start, 20 + seconds, ppm, pause) for row, start, ppm, pause in settings]
    result = synchronised(takes)
    assert result.shape[1] / RATE == pytest.approx(20 + seconds, abs=0.01)
    assert_in_step(result.tracks, takes)
    (jump,) = (each for each in result.corrections if each.kind == "jump")
    assert jump.channels == (paused,) and jump.size == pytest.approx(-seconds, abs=0.005)
    (hole,) = result.tracks[paused].lag.pauses
    assert np.allclose(hole, pauses[paused], atol=0.2)
    inside = np.arange(round(hole[0] * RATE) + 1, round(hole[1] * RATE) - 1)
    assert not result.tracks[paused].ran(inside).any() and not result[paused, :][inside].any()
    for track, recorded in zip(result.tracks, takes, strict=True):
        assert seconds_run(track) == pytest.approx(len(recorded.times) / RATE, abs=0.01)


def test_both_of_two_phones_may_pause():
    takes = [take(talk()[0], pause=(12, 19)), take(talk()[1], 2, ppm=50, pause=(35, 42))]
    result = synchronised(takes)
    assert result.shape[1] / RATE == pytest.approx(60, abs=0.01)
    assert_in_step(result.tracks, takes)
    restored = result.restore(result[:, :])[1, : len(takes[1].samples)]
    assert np.median(np.abs(restored - takes[1].samples)) < 0.05 * takes[1].samples.std()


def test_a_sound_that_recurs_is_no_pause():
    """For 4 s the second recorder is noisy, and so hears the repeats more clearly."""
    looped = np.tile(talk()[:2, : 6 * RATE], 4)
    rng = np.random.default_rng(0)
    looped += 0.1 * talk()[:2, 30 * RATE : 54 * RATE] + 0.003 * rng.standard_normal(looped.shape)
    looped[1, 12 * RATE : 16 * RATE] += 0.015 * rng.standard_normal(4 * RATE)
    result = bss.synchronise([looped[0, 2 * RATE : 16 * RATE], looped[1]], RATE)
    assert [each.kind for each in result.corrections] == ["offset"]


def test_a_drift_that_changes_is_followed():
    lag = Curve(np.array([0, 20, 40, 60.0]), 0.5 - np.cumsum([0, 145, 100, 145]) * 20e-6)
    times = np.arange(59 * RATE) / RATE
    other = Take(Track(talk(), 1, RATE, lag=lag).read(0, len(times)), times + lag(times))
    takes = [take(talk()[0]), other]
    assert_in_step(synchronised(takes).tracks, takes)


@pytest.mark.parametrize(("channels", "gap"), [(1, 0), (2, 0), (1, 0.4)])
def test_consecutive_files_beside_another_recorder_are_one_recorder(channels, gap):
    whole, other = take(talk()[:channels], 0, 20, pause=(9, 9 + gap)), take(talk()[3], 1, 20, 50)
    first, second = np.split(whole.samples, [9 * RATE], axis=1)
    result = bss.synchronise([second, other.samples, first], RATE, names=["2", "other", "1"])
    assert result.usable == [*range(channels + 1)] and result.corrections[0].startswith("1 + 2")
    assert np.allclose(result.spans, [(9 + gap, 20), (1, 20), (0, 9)], atol=0.01)
    assert_in_step([result.tracks[0], result.tracks[channels]], [whole, other])


def test_consecutive_files_alone_are_one_recorder():
    whole = talk()[:2, : 20 * RATE]
    result = bss.synchronise(np.split(whole, [4 * RATE, 12 * RATE], axis=1), RATE, reference=3)
    assert result.usable == [2, 3] and np.array_equal(result[:, :][result.usable], whole)


def test_the_waveform_at_the_seam_gives_the_order_of_the_files():
    whole = soxr.resample(talk()[:2, : 6 * RATE].T, 1, 2).T
    result = bss.synchronise([whole[:, 5 * RATE :], whole[:, : 5 * RATE]], 2 * RATE)
    assert np.array_equal(result[:, :][result.usable], whole)


def write_video(path, samples):
    with av.open(path, "w") as container:
        picture = container.add_stream("mpeg4", 1, width=16, height=16)
        sound = container.add_stream("pcm_f32le", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        for stream, content in (picture, av.VideoFrame(16, 16, "yuv420p")), (sound, frame):
            container.mux([*stream.encode(content), *stream.encode()])


@pytest.mark.parametrize("is_talk", [False, True])
def test_the_output_has_the_videos_clock_and_starts_with_it_or_with_the_talk(
    is_talk, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    video, phone = take(talk()[0], 3, 12).samples, take(talk()[1], 0, 11, ppm=90).samples
    phone[: 3 * RATE] *= is_talk
    soundfile.write("phone.wav", phone, RATE)
    write_video("video.mkv", video)
    assert main(["sync", "phone.wav", "video.mkv", "-o", "both.wav"]) == 0
    start, stop = (float(caplog.messages[-1].split()[k]) for k in (3, 5))
    assert caplog.messages[-1].startswith("video.mkv lies from")
    assert (start, stop) == pytest.approx((3 * is_talk, 9 + 3 * is_talk), abs=0.003)
    assert np.allclose(soundfile.read("both.wav")[0][-len(video) :, 1], video, atol=1e-3)


def test_a_file_that_begins_with_digital_silence_continues_no_other():
    fading = np.random.default_rng(0).standard_normal((1, RATE)) * np.geomspace(1, 1e-3, RATE)
    fading[:, -16:] = 0
    assert not continues(fading, np.pad(fading, ((0, 0), (200, 0))))
