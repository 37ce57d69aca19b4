"""Recorders with known faults: each must be found, and a sound recording left alone."""

import pickle
from functools import cache

import numpy as np
import pytest
import soundfile
import soxr
from bss.experiments import iter_scenes, run_sweep
from bss.experiments.scenes import Recipe
from classic_scenes import reverberant, speech
from conftest import RATE, sdrs
from scipy.signal import lfilter
from sweeping import planned

import bss
from bss.cli import main
from bss.recording import prepare
from bss.sync.tracks import Curve, Track

TABLE = np.array([[0.3, 0, 0], [-0.2, 0.3, 0], [-0.2, -0.3, 0], [0, 0, 0.1]])
SECONDS = 16


@cache
def scene(seconds=SECONDS):
    """Two talkers take turns of about 2 s, heard by four microphones on a table."""
    times = np.arange(seconds * RATE) / RATE
    voices = np.array([np.resize(voice, len(times)) for voice in speech(2, 5, 9, RATE)])
    talking = np.sin(np.pi * times / 2.1) * [[1], [-1]] > -0.3
    talking &= times % 3 < 2.5
    images = reverberant(voices * talking, TABLE, [40, 200], 0.25, RATE)
    images /= 4 * np.abs(images).max()
    mixture = images.sum(axis=0)
    hiss = np.random.default_rng(0).standard_normal(mixture.shape)
    return images, mixture + 0.02 * mixture.std() * hiss


def late(channel, seconds):
    return np.pad(channel, (round(seconds * RATE), 0))[: len(channel)]


def drifted(channel, ppm):
    return soxr.resample(channel, 1, 1 + ppm * 1e-6, "VHQ")


def levelled(channel):
    power = lfilter([2 / RATE], [1, 2 / RATE - 1], channel**2) / channel.var()
    return channel / (power + 0.01) ** 0.25


def stepped(channel):
    return channel * np.where(np.arange(len(channel)) > 0.46 * len(channel), 1.5, 1)


def fidelity(found, true):
    """Decibels, forgiving one delay of up to 6 ms and one gain, as a place in the room would."""
    found, true = (np.fft.rfft(each * np.hanning(len(each)) ** 0.1) for each in (found, true))
    correlation = np.abs(np.fft.irfft(found * true.conj(), 64 * (len(true) - 1))) * 32
    reach, size = round(0.006 * 32 * RATE), len(true) - 1
    best = max(correlation[:reach].max(), correlation[-reach:].max()) * size
    return -10 * np.log10(1 - best**2 / (np.vdot(found, found) * np.vdot(true, true)).real)


def test_a_sound_recording_is_left_alone(room):
    for mixture in scene()[1], room.mixture:
        result = bss.synchronise(mixture, RATE)
        assert not result.corrections and np.array_equal(result[:, :], mixture)


def test_a_track_is_read_between_its_samples():
    times, lag = np.arange(RATE) / RATE, Curve(np.array([0, 1.0]), np.array([0.0101, 0.0117]))
    read = Track(np.sin(2 * np.pi * 3000 * times)[None], 0, RATE, lag=lag).read(0, RATE)
    assert np.allclose(
        read[:7000], np.sin(2 * np.pi * 3000 * (times + lag(times)))[:7000], atol=2e-3
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_offset_drift_and_rate_are_found(seed):
    rng, mixture = np.random.default_rng(seed), scene()[1]
    ppm, lead, rate = rng.uniform(-150, 150), rng.integers(40 * RATE), rng.choice([11025, 16000])
    before = 0.02 * mixture.std() * rng.standard_normal(lead)
    other = soxr.resample(drifted(np.append(before, mixture[1]), ppm), RATE, rate)
    result = bss.synchronise([mixture[0], other], [RATE, rate], names=["mine", "yours"])
    assert result.shape == (2, mixture.shape[1]) and np.array_equal(result[0, :], mixture[0])
    assert fidelity(result[1, :], mixture[1]) > 26  # two resamplings cut the band's top
    offset, drift = result.corrections
    assert offset.startswith("yours") and float(drift.split()[5]) == pytest.approx(ppm, abs=1)


def test_wandering_drift_and_lost_samples_are_followed():
    mixture = scene(120)[1]
    times = np.arange(0, 121.0)
    wander = Curve(times, 2 + 1.5e-3 * np.sin(times / 20))  # up to 75 ppm
    other = Track(mixture, 1, RATE, lag=wander).read(0, 110 * RATE)
    other = np.delete(other, np.s_[70 * RATE : 70 * RATE + 160])
    result = bss.synchronise([mixture[0], other], RATE)
    kept = np.r_[3 * RATE : 71 * RATE, 73 * RATE : 111 * RATE]
    assert fidelity(result[1, :][kept], mixture[1, kept]) > 25
    assert "jump of -20.0 ms near 72 s" in result.corrections[-1]
    assert not result[1, 113 * RATE :].any()


@pytest.mark.parametrize("channel", [0, 2])
def test_a_late_channel_is_moved_and_the_others_are_not(channel):
    mixture = scene()[1].copy()
    mixture[channel] = late(mixture[channel], 0.04)
    result = bss.synchronise(mixture, RATE)
    assert result.usable == [0, 1, 2, 3] and len(result.corrections) == 1
    assert fidelity(result[channel, :-RATE], scene()[1][channel, :-RATE]) > 40
    assert np.array_equal(np.delete(result[:, :], channel, 0), np.delete(mixture, channel, 0))


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("channel", [0, 1])
@pytest.mark.parametrize(("fault", "least"), [(stepped, 27), (levelled, 21)])
def test_a_moving_gain_is_undone_on_the_channel_that_has_it(fault, least, channel, count):
    mixture = scene()[1][:count].copy()
    mixture[channel] = fault(mixture[channel])
    result = bss.synchronise(mixture, RATE)
    assert [line.split(":")[0] for line in result.corrections] == [f"channel {channel}"]
    assert fidelity(mixture[channel], scene()[1][channel]) < least - 2
    assert fidelity(result[channel, :], scene()[1][channel]) > least


def test_a_late_microphone_among_four_talkers_is_not_taken_for_a_processed_channel():
    _, four = iter_scenes({"room.rt60": 0.2, "room.distance": 0.6, "combinations": 2})
    mixture = np.vstack([four.mixture[0], late(four.mixture[1], 0.045), four.mixture[2]])
    assert bss.synchronise(mixture, RATE).usable == [0, 1, 2]


def test_processed_and_noisy_channels_are_left_out_unless_chosen():
    images, mixture = scene()
    processed = late(levelled(mixture.mean(axis=0)), 0.06)
    noise = np.random.default_rng(1).standard_normal(len(processed))
    device = np.vstack([processed, mixture, 0.05 * noise])
    assert bss.synchronise(device, RATE).usable == [1, 2, 3, 4]
    assert bss.synchronise(device, RATE, channels=[1, 0, 2]).usable == [1, 0, 2]
    assert sdrs(bss.separate(device, RATE, 2).sources, images[:, 0]).min() > 18


def test_a_recorder_that_stops_early_is_used_while_it_runs():
    images, mixture = scene()
    # The scene is cut off in mid-word, and only a model that was fitted there separates that click.
    first, rest = np.s_[..., : 9 * RATE], np.s_[..., 11 * RATE : -RATE // 4]
    stopped = mixture[:3].copy()
    stopped[2, 10 * RATE :] = 0
    three, two = (bss.separate(x, RATE, 2).sources for x in (stopped, mixture[:2]))
    with_it, without = (sdrs(each[first], images[:, 0][first]).mean() for each in (three, two))
    assert with_it > without + 1
    with_it, without = (sdrs(each[rest], images[:, 0][rest]).mean() for each in (three, two))
    assert with_it > without - 1


def test_images_and_apply_keep_to_the_channels_as_recorded():
    mixture = scene()[1][:3].copy()
    mixture[1] = stepped(late(mixture[1], 0.05))
    result = bss.separate(mixture, RATE, 2, images=True)
    assert len(result.corrections) == 2
    assert sdrs(result.images.sum(axis=0)[[1]], mixture[[1]]) > 20
    assert sdrs(result.apply(mixture), result.sources).min() > 40


@pytest.fixture
def phones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixture = scene()[1]
    soundfile.write("a.wav", mixture[0], RATE)
    pair = soxr.resample(np.pad(mixture[1:3], ((0, 0), (5 * RATE, 0))).T, RATE, 44100 * (1 + 6e-5))
    soundfile.write("b.flac", pair, 44100)
    soundfile.write("elsewhere.wav", 0.1 * speech(3, 9, 9, RATE)[2], RATE)


def test_the_commands_take_any_set_of_files(phones, caplog):
    images, mixture = scene()
    assert main(["separate", "a.wav", "b.flac"]) == 0
    assert "b.flac: undid an offset" in caplog.text and "b.flac: undid a drift" in caplog.text
    outputs = np.array([soundfile.read(f"a/source_{k}.wav")[0] for k in (1, 2)])
    assert sdrs(outputs, images[:, 0]).min() > 18
    assert main(["sync", "a.wav", "b.flac", "--channels", "0,2", "-o", "both.wav"]) == 0
    both, rate = soundfile.read("both.wav")
    assert rate == RATE and both.shape[1] == 2 and fidelity(both[:, 1], mixture[2]) > 25
    assert main(["sync", "a.wav", "b.flac", "--reference", "1", "-o", "theirs.wav"]) == 0
    assert soundfile.info("theirs.wav").frames == soundfile.info("b.flac").frames


@pytest.mark.parametrize(
    ("cause", "arguments"),
    [
        ("elsewhere.wav shares no sound with a.wav", "a.wav elsewhere.wav -o new.wav"),
        ("channels are 0 to 2", "a.wav b.flac --channels 0,3 -o new.wav"),
        ("twice", "b.flac --channels 0,0 -o new.wav"),
        ("recording itself", "a.wav b.flac -o a.wav --force"),
        ("exists", "a.wav b.flac -o elsewhere.wav"),
        ("end in .wav", "b.flac -o new.mp3"),
    ],
)
def test_what_cannot_be_synchronised_is_named(phones, tmp_path, capsys, cause, arguments):
    assert main(["sync", *arguments.split()]) == 1 and cause in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 3


def test_a_sweep_simulates_faults_and_corrects_them_only_if_asked(tmp_path):
    given = {"experiment": "recorders", "case": ["100 ppm"], "combinations": 1, "workers": 1}
    results = run_sweep(given | {"duration": 8}, output=tmp_path / "out")
    scores = results.table.set_index("system").image_sdr
    assert scores["Synchronised"] > scores["As recorded"] + 5
    assert (tmp_path / "out/figures/faults.png").exists()


@pytest.mark.parametrize("seconds", [0.02, 0.035, 0.05, 0.064, 0.09, 0.128])
def test_lateness_that_blurs_the_quick_look_is_still_found(seconds):
    given = "experiment=recorders", "case=No fault", f"recorders.offset={seconds}"
    settings = planned(*given).cells[-1].settings
    (line,) = bss.synchronise(Recipe(settings).build().mixture, RATE).corrections
    assert float(line.split()[-3]) == pytest.approx(1000 * seconds, abs=2)


def test_the_front_end_knows_where_each_channel_is_present():
    mixture = scene()[1].copy()
    mixture[1] *= 1e-3  # weak, but working
    mixture[2, 10 * RATE :] = 0.01  # silent, but for an offset
    recording = prepare(bss.synchronise(mixture, RATE, correct=False), 0, part_time=True)
    seconds = np.arange(0.5, SECONDS)
    present = recording.present((seconds * RATE).astype(int))
    assert np.array_equal(present[2], seconds < 10) and present[[0, 1, 3]].all()


def test_a_correction_is_a_sentence_with_its_facts():
    mixture = scene()[1].copy()
    mixture[2] = late(mixture[2], 0.04)
    (correction,) = pickle.loads(pickle.dumps(bss.synchronise(mixture, RATE).corrections))
    assert correction.startswith("channel 2: undid an offset")
    assert (correction.kind, correction.channels) == ("offset", (2,))
    assert correction.size == pytest.approx(0.04, abs=0.002)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_talker_whom_one_recorder_missed_is_not_lost(backwards):
    voices, dry = speech(3, 5, 9, RATE).reshape(3, 3, -1), np.zeros((3, 22 * RATE))
    turns = [(2, 0), (2, 1), (0, 0), (1, 0), (0, 1), (1, 1), (0, 2)]
    for turn, (k, part) in enumerate(turns[::-1] if backwards else turns):
        dry[k, 3 * turn * RATE :][: 3 * RATE] = voices[k, part]
    images = reverberant(dry, TABLE[:3], [40, 160, 280], 0.25, RATE)
    mixture = images.sum(axis=0)
    mixture += 0.02 * mixture.std() * np.random.default_rng(0).standard_normal(mixture.shape)
    mixture[2, np.s_[14 * RATE :] if backwards else np.s_[: 7 * RATE]] = 0
    streamed = np.hstack(list(bss.separate_stream(mixture, RATE)))
    for sources in bss.separate(mixture, RATE).sources, streamed:
        assert len(sources) == 3 and sdrs(sources, images[:, 0]).min() > 25
