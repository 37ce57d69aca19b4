"""Podcasts and calls: each talker is given where they are heard well, and nobody is lost."""

from functools import cache

import numpy as np
import pyroomacoustics
import pytest
import soundfile
from classic_scenes import speech
from conftest import RATE, sdrs
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import fftconvolve
from talking import conversation, with_hiss

import bss
from bss.cli import main
from bss.scan import scan


def in_turns(count):
    """(talkers, samples): two turns of 2.5 s each, which overlap a little. The last one begins."""
    voices, dry = speech(count, 5, 5, RATE), np.zeros((count, 5 * count * RATE))
    for turn in range(2 * count):
        k, at = -(turn + 1) % count, round((0.2 + 2.4 * turn) * RATE)
        dry[k, at : at + 5 * RATE // 2] = voices[k].reshape(2, -1)[turn // count]
    return dry


def heard(dry, mouths, microphones, size, rt60):
    absorption, order = pyroomacoustics.inverse_sabine(rt60, size)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, RATE, materials=walls, max_order=order)
    room.add_microphone_array(microphones.T)
    for mouth in mouths:
        room.add_source(mouth)
    room.compute_rir()
    return np.array(
        [[fftconvolve(s, paths[k])[: len(s)] for paths in room.rir] for k, s in enumerate(dry)]
    )


@cache
def podcast(count):
    """Each talker at their own microphone, 20 cm away; and the mixture."""
    angles = 0.3 + 2 * np.pi * np.arange(count) / count
    around, centre = np.c_[np.cos(angles), np.sin(angles), 0 * angles], np.array([2.2, 1.8, 1.2])
    images = heard(
        in_turns(count), centre + 0.8 * around, centre + 0.6 * around, [4, 3.6, 2.5], 0.3
    )
    return images[range(count), range(count)], with_hiss(images.sum(axis=0), 45)


def test_each_talker_is_given_at_their_own_microphone_whatever_its_gain():
    gains, (own, mixture) = np.array([[1], [0.1], [3]]), podcast(3)
    result = bss.separate(gains * mixture, RATE, 3)
    assert result.references.tolist() == [2, 1, 0] and not result.corrections
    assert sdrs(result.sources, gains * own).min() > sdrs(mixture, own).max() + 10
    assert sdrs(result.apply(gains * mixture), result.sources).min() > 40
    assert result.residual.std() < 0.1 * (gains * own).sum(axis=0).std()  # the bleed is not in it


def test_six_close_microphones_all_serve():
    own, mixture = podcast(6)
    assert sdrs(bss.separate(mixture, RATE, 6).sources, own).min() > 20


def test_a_reference_that_is_asked_for_serves_all():
    result = bss.separate(podcast(2)[1], RATE, 2, reference=1)
    assert result.references.tolist() == [1, 1]
    assert np.allclose(result.sources.sum(axis=0) + result.residual, podcast(2)[1][1], atol=1e-5)


def test_an_array_has_one_reference_and_so_have_other_methods(room):
    assert bss.separate(room.mixture * [[1], [10], [1]], RATE, 3).references.tolist() == [0] * 3
    assert bss.separate(podcast(2)[1], RATE, 2, method="duet").references.tolist() == [0, 0]


def test_the_command_and_the_model_say_which_microphone(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    own, mixture = podcast(2)
    for name, track in zip(["host.wav", "guest.wav"], mixture, strict=True):
        soundfile.write(name, track, RATE, "FLOAT")
    assert main(["separate", "host.wav", "guest.wav", "-n", "2"]) == 0
    assert "source_1.wav is as heard on channel 1, in guest.wav" in caplog.text
    assert sdrs(soundfile.read("host/source_1.wav")[0][None], own[1:]) > 20
    model = bss.fit(mixture, RATE, 2)
    later = model.separate(mixture[:, 5 * RATE :])
    assert model.references.tolist() == later.references.tolist() == [1, 0]
    assert sdrs(later.sources, own[:, 5 * RATE :]).min() > 20


CALLS = {
    "digital silence between turns": lambda dry: dry,
    "faint hiss": lambda dry: with_hiss(dry, 60),
    "a laptop and the far end": lambda dry: np.array([with_hiss(dry[0], 40), dry[1]]),
    "the far end and a laptop": lambda dry: np.array([dry[0], with_hiss(dry[1], 40)]),
    "an echo": lambda dry: with_hiss(dry + [[0.1], [0]] * np.roll(dry[1], RATE // 5), 50),
    "a loudspeaker": lambda dry: np.array([with_hiss(dry[0] + 0.3 * dry[1], 40), dry[1]]),
}


@pytest.mark.parametrize("call", CALLS)
def test_no_party_of_a_call_is_lost(call):
    result = bss.separate(CALLS[call](dry := in_turns(2)), RATE)
    assert result.references.tolist() == [1, 0] and not result.corrections
    assert sdrs(result.sources, dry).min() > 24


@pytest.mark.parametrize("snr", [60, np.inf])
def test_a_call_of_one_turn_each(snr):
    dry = speech(2, 5, 8, RATE) * np.repeat(np.eye(2), 4 * RATE, axis=1)
    assert sdrs(bss.separate(with_hiss(dry, snr), RATE).sources, dry).min() > 24


@pytest.mark.parametrize("seconds", [0.8, 8])
def test_a_party_who_is_never_heard_alone_gets_an_output(seconds):
    dry = speech(2, 5, 8, RATE)
    dry[1, : round((8 - seconds) * RATE)] = 0
    assert sdrs(bss.separate(with_hiss(dry, 60), RATE).sources, dry).min() > 15


def test_a_party_who_says_little_is_not_dead():
    dry = np.array([np.resize(voice, 30 * RATE) for voice in speech(2, 5, 9, RATE)])
    dry *= np.repeat([[1, 0, 1], [0, 1, 0]], [12 * RATE, 2 * RATE, 16 * RATE], axis=1)
    for mixture in dry, with_hiss(dry, 60):
        assert scan(mixture, RATE).live([0, 1]) == [0, 1]


def test_a_model_of_a_call_takes_a_clip_of_one_party():
    dry = in_turns(2)
    clip = dry[:, RATE // 2 : 2 * RATE]
    assert not clip[0].any()
    assert sdrs(bss.fit(dry, RATE, 2).separate(clip).sources, clip[1:]) > 24


def test_a_remote_guest_does_not_silence_the_room():
    own, room = podcast(2)
    guest = np.pad(speech(3, 5, 4, RATE)[2], (10 * RATE, 0))
    quiet = 0.005 * room.std() * np.random.default_rng(1).standard_normal((2, 4 * RATE))
    sources = bss.separate(np.vstack([np.hstack([room, quiet]), guest]), RATE, 3).sources
    assert sdrs(sources, np.vstack([np.pad(own, ((0, 0), (0, 4 * RATE))), guest])).min() > 20


@pytest.mark.parametrize("stop", [3, 3.5, 7.5])
def test_a_guest_who_says_less_is_not_taken_to_be_late(stop):
    assert not bss.synchronise(podcast(2)[1][:, : round(stop * RATE)], RATE).corrections


def test_gated_close_microphones_are_no_dropouts():
    own, mixture = podcast(3)
    powers = uniform_filter1d(mixture**2, RATE // 20)
    gated = mixture * maximum_filter1d(powers > mixture.var(axis=1)[:, None], RATE // 3)
    assert (gated == 0).mean() > 0.4 and scan(gated, RATE).present([0, 1, 2]).all()
    assert sdrs(bss.separate(gated, RATE, 3).sources, own).min() > 15


def test_what_one_microphone_missed_the_other_gives():
    images, mixture, _ = conversation(2)
    mixture, gaps = mixture[:2].copy(), [np.s_[RATE : 2 * RATE], np.s_[7 * RATE : 8 * RATE]]
    mixture[0, gaps[0]] = mixture[1, gaps[1]] = 0
    result = bss.separate(mixture, RATE, 2)
    for gap in gaps:
        speech = images[:, result.references[0], gap].sum(axis=0)
        assert sdrs(result.sources[:, gap].sum(axis=0)[None], speech[None]) > 6
        assert result.residual[gap].std() < 0.3 * speech.std()


def test_speech_that_only_an_unused_channel_heard_is_kept():
    images, mixture, _ = conversation(2)
    mixture, end = mixture[:3].copy(), np.s_[10 * RATE : 12 * RATE]
    mixture[:2, 9 * RATE + RATE // 2 :] = mixture[2, : 8 * RATE] = 0
    sources = bss.separate(mixture * [[1], [1], [0.1]], RATE, 2, sync=False).sources
    assert sdrs(sources[:, end].sum(axis=0)[None], images[:, 2, end].sum(axis=0)[None]) > 6


@pytest.mark.parametrize("seed", range(6))
def test_no_gain_is_invented_for_panned_talkers_or_close_microphones(seed):
    rng, count = np.random.default_rng(seed), 2 + seed % 2
    angles = np.sort(rng.uniform(0.1, 1.5, count))
    dry = in_turns(count) if seed < 4 else speech(count, seed, 6, RATE)
    panned = with_hiss(np.array([np.cos(angles), np.sin(angles)]) @ dry, rng.uniform(30, 90))
    for mixture in panned, podcast(count)[1][:, seed * RATE // 2 :]:
        assert not bss.synchronise(mixture, RATE).corrections


def test_talkers_far_from_spaced_microphones_keep_all_their_bands():
    mouths = np.array([[2.6, 3.4, 1.5], [4.9, 2.3, 1.5]])
    phones = np.array([[1.2, 1.1, 0.8], [6.1, 4.9, 0.8]])
    images = heard(speech(2, 3, 6, RATE), mouths, phones, [7.3, 6, 3], 0.6)
    sources = bss.separate(with_hiss(images.sum(axis=0), 30), RATE, 2, reference=0).sources
    assert sdrs(sources, images[:, 0]).min() > 8
