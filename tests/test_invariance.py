"""What must not matter to the default method: the wiring, and the way in which it is called."""

import pickle
from functools import cache, partial

import numpy as np
import pytest
import soundfile
from bss.experiments import iter_scenes, run_sweep
from classic_scenes import line, reverberant, speech
from conftest import RATE, sdrs
from talking import SQUARE, conversation, with_hiss

import bss
from bss.cli import main
from bss.fullrank.calibration import calibrate
from bss.methods.fullrank import fullrank
from bss.recording import prepare
from bss.sync import synchronise

seeded = pytest.mark.parametrize("seed", range(3))


@cache
def scene(seed):
    """Three talk at once from random directions, on 3 or 4 microphones. With the plain result."""
    rng = np.random.default_rng(seed)
    azimuths = rng.uniform(0, 60, 3) + 120 * np.arange(3)
    images = reverberant(speech(3, seed, 4, RATE), SQUARE[: 3 + seed % 2], azimuths, 0.2, RATE)
    mixture = with_hiss(images.sum(axis=0), 35)
    return mixture, images[:, 0], bss.separate(mixture, RATE, 3).sources


def delayed_channel(mixture, channel, seconds):
    late = mixture.copy()
    late[channel] = np.pad(mixture[channel], (round(seconds * RATE), 0))[: mixture.shape[1]]
    return late


@seeded
@pytest.mark.parametrize("factors", [(1, -1), (1, 0.1, 10)], ids=["polarity", "gain"])
def test_the_polarity_and_gain_of_each_channel(seed, factors):
    mixture, _, plain = scene(seed)
    gains = np.random.default_rng(seed).permutation(np.resize(factors, len(mixture)))
    sources = bss.separate(gains[:, None] * mixture, RATE, 3).sources
    assert sdrs(sources / gains[0], plain).min() > 40


@seeded
def test_the_order_of_the_channels(seed):
    mixture, _, plain = scene(seed)
    order = np.roll([0, *np.arange(1, len(mixture))[::-1]], seed)
    sources = bss.separate(mixture[order], RATE, 3, reference=order.argmin()).sources
    assert sdrs(sources, plain).min() > 40


def test_many_channels_are_taken_from_the_nearest_to_the_farthest():
    """Some steps use only a few of them, which must be the same few in any order."""
    order = [0, 4, 2, 5, 1, 3]
    images = reverberant(speech(3, 0, 4, RATE), line(6, 0.02)[order], [20, 80, 240], 0.2, RATE)
    recording = prepare(synchronise(images.sum(axis=0), RATE, correct=False), 0)
    assert calibrate(recording).channels == list(np.argsort(order))


def test_a_few_milliseconds_of_delay():
    """The correction leaves a sample or two of it. Like any change, that can tip a hard scene."""
    losses, before_the_end, heard = [], [], np.s_[:, : -RATE // 8]
    for seed in range(3):
        (mixture, truth, plain), rng = scene(seed), np.random.default_rng(seed)
        late = delayed_channel(mixture, rng.integers(1, len(mixture)), rng.uniform(0.002, 0.006))
        sources = bss.separate(late, RATE, 3).sources
        losses.append(np.mean(sdrs(plain, truth) - sdrs(sources, truth)))
        before_the_end.append(
            np.mean(sdrs(plain[heard], truth[heard]) - sdrs(sources[heard], truth[heard]))
        )
    assert np.median(losses) < 0.7 and max(losses) < 3
    assert np.median(before_the_end) < 0.3 and max(before_the_end) < 3


@pytest.mark.parametrize("seconds", [0.045, -0.02])
def test_speech_is_kept_in_the_moment_that_a_late_or_early_channel_lacks(seconds):
    (mixture, truth, _), n = scene(1), round(seconds * RATE)
    span, lacked = np.s_[:, RATE // 2 : -RATE // 2], np.s_[:, -n:] if n > 0 else np.s_[:, :-n]
    moved = np.vstack([mixture[:-1], np.roll(mixture[-1], n)])[span]
    sources, heard = bss.separate(moved, RATE, 3).sources, truth[span][lacked].sum(axis=0)
    assert sdrs(sources, truth[span]).min() > 15
    assert sdrs(sources[lacked].sum(axis=0)[None], heard[None]) > 10


def separated_files(*arguments):
    assert main(["separate", *arguments, "-n", "3", "-o", "out", "--force"]) == 0
    return np.array([soundfile.read(f"out/source_{k}.wav")[0] for k in (1, 2, 3)])


def test_the_order_of_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, channel in zip("abcd", delayed_channel(scene(1)[0], 2, 0.3), strict=True):
        soundfile.write(f"{name}.wav", channel, RATE, "FLOAT")
    first = separated_files("a.wav", "b.wav", "c.wav", "d.wav")
    second = separated_files("d.wav", "c.wav", "a.wav", "b.wav", "--reference", "2")
    assert sdrs(first, scene(1)[1]).min() > 10 and sdrs(second, first).min() > 40


def test_the_way_of_calling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixture = delayed_channel(scene(1)[0], 1, 0.05).astype(np.float32)
    soundfile.write("late.wav", mixture.T, RATE, "FLOAT")
    expected = bss.separate(mixture, RATE, 3).sources
    assert sdrs(expected, scene(1)[1]).min() > 10
    for sources in (
        bss.separate(mixture, RATE, 3, method=fullrank).sources,
        bss.separate(mixture, RATE, 3, method=partial(fullrank, span=6)).sources,
        np.hstack(list(bss.separate_stream(mixture, RATE, 3))),
        separated_files("late.wav"),
        separated_files("late.wav", "--microphones", "0,0;0,1;1,1;1,0"),
    ):
        assert sdrs(sources, expected).min() > 50 and np.allclose(sources, expected, atol=0.05)


def test_a_sweep_scores_what_a_call_returns(tmp_path):
    given = {"recorders.offset": 0.05, "talkers.count": 2, "duration": 4, "combinations": 1}
    given |= {"method": "fullrank", "room.rt60": 0.2, "room.distance": 1}
    row = run_sweep(given | {"workers": 1}, tmp_path / "out", figures=False).table.iloc[0]
    (late,) = iter_scenes(given)
    sources = bss.separate(late.mixture, late.sample_rate, 2).sources
    assert row.image_sdr == pytest.approx(sdrs(sources, late.references).mean(), abs=0.3)
    assert row.image_sdr > 12


@pytest.mark.parametrize("at_once", [False, True])
def test_a_count_that_is_one_too_high(at_once, caplog):
    mixture, truth = scene(0)[:2] if at_once else (conversation(3)[1], conversation(3)[0][:, 0])
    right, high = (bss.separate(mixture, RATE, count).sources for count in (3, 4))
    assert sdrs(high[:3], truth).mean() > sdrs(right, truth).mean() - 1 and not high[3].any()
    assert "1 of the outputs stay silent" in caplog.text


def test_a_count_that_is_too_high_with_a_microphone_for_each():
    images = reverberant(speech(2, 3, 6, RATE), SQUARE[:3], [20, 140], 0.25, RATE)
    sources = bss.separate(with_hiss(images.sum(axis=0), 30), RATE, 3).sources
    assert sdrs(sources[:2], images[:, 0]).min() > 20 and not sources[2].any()


@pytest.mark.parametrize("method", ["fullrank", "sawada2007", "ica", "fdica", "fastmnmf2"])
def test_a_result_pickles(method):
    mixture = delayed_channel(scene(0)[0], 1, 0.05)
    result = bss.separate(mixture, RATE, 3, method=method, sync=True, iterations=40)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.corrections == result.corrections != []
    assert np.array_equal(copy.apply(mixture), result.apply(mixture))


def test_the_package_shows_its_version_and_its_names():
    assert bss.__version__.count(".") == 2 and set(bss.__all__) <= set(dir(bss))
