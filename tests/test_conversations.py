"""Counting the talkers, who spoke when, and noise that is no talker."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import soundfile
from classic_scenes import delayed, line, reverberant, speech
from conftest import RATE, TRIANGLE, sdrs
from scipy.signal import lfilter
from talking import SQUARE, conversation, with_hiss

import bss
from bss.cli import main
from bss.fullrank.calibration import calibrate
from bss.fullrank.merging import _spare_class, one_person
from bss.fullrank.segments import find_segments
from bss.metrics import diarisation_error_rate
from bss.recording import prepare
from bss.sync import synchronise

# As measured, in dB. The tests allow half a decibel less, so that they notice a loss of one.
CONVERSATION_SDR, CLEANED_SDR, FAN_SDR = 32.1, 15.8, 14.9


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8])
def test_talkers_who_take_turns_are_counted(count):
    model = bss.fit(conversation(count)[1], RATE, iterations=5)
    assert model.n_sources == count and not model.doubt


@pytest.mark.parametrize("count", [2, 3, 4])
def test_talkers_who_all_talk_at_once_are_counted_for_any_method(count):
    images = reverberant(
        speech(count, 6, 6, RATE), TRIANGLE, [70, 150, 245, 315][:count], 0.2, RATE
    )
    assert len(bss.separate(images.sum(axis=0), RATE, method="sawada2007").sources) == count


def test_a_conversation_is_separated_in_order_of_first_appearance():
    images, mixture, turns = conversation(3)
    result = bss.separate(mixture, RATE)
    in_order = [sdrs(result.sources[[k]], images[[2 - k], 0])[0] for k in range(3)]
    assert np.mean(in_order) > CONVERSATION_SDR - 0.5
    assert diarisation_error_rate(turns, result.turns) < 0.1
    assert list(dict.fromkeys(turn[0] for turn in result.turns)) == [0, 1, 2]
    assert np.allclose(result.sources.sum(axis=0) + result.residual, mixture[0])


def test_someone_who_speaks_for_three_seconds_in_ten_minutes_is_counted_and_learnt():
    voices, dry = speech(3, 7, 9, RATE), np.zeros((3, 600 * RATE), np.float32)
    for turn in range(66):
        dry[turn % 2, 9 * turn * RATE :][: 9 * RATE] = voices[turn % 2]
    dry[:, 400 * RATE : 403 * RATE] = voices[:, RATE : 4 * RATE] * [[0], [0], [1]]
    images = delayed(dry, np.ones((3, 3)), [[0, -1.1, 0.4], [0, 0.1, -1.2], [0, 1.2, 0.9]])
    result = bss.separate(with_hiss(images.sum(axis=0), 30).astype(np.float32), RATE)
    assert len(result.sources) == 3 and sdrs(result.sources[2:], images[2:, 0])[0] > 15


def test_one_talker_is_cleaned_of_noise():
    images = conversation(1)[0]
    noisy = with_hiss(images[0], 5)
    assert sdrs(bss.separate(noisy, RATE, 1).sources, images[:, 0])[0] > CLEANED_SDR - 0.5
    with pytest.raises(bss.NotApplicable, match="one talker"):
        bss.separate(noisy, RATE, method="duet")


def test_a_fan_is_not_counted_and_takes_no_output():
    fan = lfilter([1], [1, -0.8], np.random.default_rng(1).standard_normal((1, 6 * RATE)))
    sounds = np.vstack([speech(2, 3, 6, RATE), 0.7 * fan / fan.std()])
    images = reverberant(sounds, SQUARE, [30, 150, 270], 0.25, RATE)
    result = bss.separate(with_hiss(images.sum(axis=0), 40), RATE)
    assert len(result.sources) == 2
    assert sdrs(result.sources, images[:2, 0]).mean() > FAN_SDR - 0.5
    assert sdrs(result.residual[None], images[2:, 0])[0] > 8


def test_rumble_does_not_go_to_someone_who_is_silent():
    _, mixture, _ = conversation(2)
    times = np.arange(mixture.shape[1]) / RATE
    rumble = np.sin(2 * np.pi * 22 * times) * np.sin(np.pi * (times - 0.5) / 2) ** 2
    rumble *= 2 * mixture.std() * ((times > 0.5) & (times < 2.5))
    second = bss.separate(mixture + rumble, RATE, 2).sources[1, : round(2.8 * RATE)]
    assert np.sum(second**2) < 0.01 * np.sum(rumble**2)


def test_two_talkers_in_one_direction_are_named_as_a_doubt():
    images = reverberant(speech(2, 2, 6, RATE), line(2, 0.05), [60, 300], 0.13, RATE)
    assert "one direction" in bss.separate(images.sum(axis=0), RATE, 2).doubt


@pytest.mark.parametrize("seed", range(5))
def test_the_diarisation_error_rate_is_that_of_pyannote(seed):
    from pyannote.core import Annotation, Segment
    from pyannote.metrics.diarization import DiarizationErrorRate

    rng, sides, annotations = np.random.default_rng(seed), [], []
    for count in rng.integers(1, 5, 2):
        times = np.sort(rng.uniform(0, 60, (count, 12))).reshape(count, 6, 2)
        sides.append([(k, *pair) for k in range(count) for pair in times[k]])
        annotations.append(Annotation())
        for k, start, end in sides[-1]:
            annotations[-1][Segment(start, end), k] = str(k)
    with warnings.catch_warnings(action="ignore"):
        assert diarisation_error_rate(*sides) == pytest.approx(DiarizationErrorRate()(*annotations))


def test_the_command_needs_only_the_recording(tmp_path, monkeypatch, caplog):
    from meeteval.io.rttm import RTTM
    from pyannote.database.util import load_rttm

    monkeypatch.chdir(tmp_path)
    _, mixture, turns = conversation(2)
    soundfile.write("our meeting.wav", mixture.T, RATE, "FLOAT")
    assert main(["separate", "our meeting.wav", "--residual", "--plot"]) == 0
    assert "found 2 talkers" in caplog.text
    tracks = sorted(Path("our meeting").glob("*.wav"))
    assert [path.stem for path in tracks] == ["residual", "source_1", "source_2"]
    assert np.allclose(sum(soundfile.read(path)[0] for path in tracks), mixture[0], atol=1e-5)
    (read,) = load_rttm("our meeting/turns.rttm").values()
    found = [(name, *segment) for segment, _, name in read.itertracks(yield_label=True)]
    assert found[0][0] == "source_1" and diarisation_error_rate(turns, found) < 0.1
    assert len(RTTM.load("our meeting/turns.rttm").lines) == len(found)


def test_someone_who_changes_seats_stays_in_one_file():
    voices, dry = speech(2, 5, 9, RATE).reshape(2, 3, -1), np.zeros((3, 19 * RATE))
    for turn, place in enumerate([0, 1, 0, 1, 2, 1]):
        dry[place, 3 * turn * RATE :][: 3 * RATE] = voices[place % 2, turn // 2]
    images = reverberant(dry, SQUARE, [20, 140, 260], 0.25, RATE)
    result = bss.separate(with_hiss(images.sum(axis=0), 30), RATE, 2)
    assert sdrs(result.sources, np.array([images[0, 0] + images[2, 0], images[1, 0]])).min() > 20
    assert "3 places" in result.doubt


@pytest.mark.parametrize(("voice", "count"), [(0, 2), (2, 3)], ids=["one who leans", "two people"])
def test_without_a_count_classes_in_nearly_one_place_are_joined_by_voice(voice, count):
    voices, dry = speech(3, 5, 9, RATE).reshape(3, 3, -1), np.zeros((3, 19 * RATE))
    for turn, place in enumerate([0, 1, 2, 0, 1, 2]):
        dry[place, 3 * turn * RATE :][: 3 * RATE] = voices[[0, 1, voice][place], turn // 2]
    images = reverberant(dry, SQUARE[:3], [30, 140, 32], 0.3, RATE)
    model = bss.fit(with_hiss(images.sum(axis=0), 30), RATE, iterations=5)
    assert model.n_sources == count and np.count_nonzero(model.owners >= 0) == 3
    assert count == 3 or "3 places" in model.doubt


def test_a_scattered_class_joins_one_person_near_it_and_links_no_two():
    voices, continuity = np.array([[0, 5, 7], [5, 0, 6], [7, 6, 0.0]]), np.array([0.8, 0.8, 0.3])
    assert np.argwhere(one_person(np.full((3, 3), 0.7), voices, continuity)).tolist() == [[2, 1]]
    assert not one_person(np.eye(3), voices, continuity).any()


def test_a_brief_talker_with_another_voice_stays_apart_from_a_neighbour():
    """The figures are those of two women in a live recording of SiSEC, one with turns of 0.8 s."""
    assert not one_person(np.full((2, 2), 0.51), 7.2 * (1 - np.eye(2)), np.array([0.8, 0.33])).any()


@pytest.mark.parametrize(
    ("dominances", "spare"),
    [([0.06, 0.07], []), ([0.13, 0.68], []), ([0.08, 0.34], [0])],
    ids=["a talker in noise", "a brief talker", "an echo"],
)
def test_only_a_much_fainter_class_is_an_echo(dominances, spare):
    """In loud noise all classes dominate little, and their envelopes all follow the noise."""
    outputs = np.random.default_rng(0).random(100) * np.ones((2, 8, 1))
    assert _spare_class(np.tile(dominances, (100, 1)), outputs, lambda _: True) == spare


def test_sound_that_dies_away_is_left_out_of_the_signatures():
    """Or else the ring of applause makes a group, which is counted as a talker."""
    noise = np.random.default_rng(0).standard_normal((1, 8 * RATE))
    claps = noise * 1000 ** -(np.arange(8 * RATE) / RATE % 1 * 2)
    mixture = with_hiss(delayed(claps, np.ones((1, 2)), [[0, 1]])[0], 50)
    dying, swelling = (
        find_segments(calibrate(prepare(synchronise(each, RATE, correct=False), 0))).speech.sum()
        for each in (mixture, mixture[:, ::-1])
    )
    assert dying < 0.7 * swelling


def test_with_a_count_one_brief_remark_gets_its_own_output():
    voices, dry = speech(3, 5, 8, RATE), np.zeros((3, 17 * RATE))
    dry[0, : 8 * RATE], dry[1, 9 * RATE :] = voices[:2]
    dry[2, 8 * RATE : round(8.8 * RATE)] = voices[2, RATE : round(1.8 * RATE)]
    images = reverberant(dry, SQUARE[:3], [20, 140, 260], 0.3, RATE)
    sources = bss.separate(with_hiss(images.sum(axis=0), 25), RATE, 3).sources
    assert (sdrs(sources, images[:, 0]) > [23, 25, 12]).all()


def test_between_their_turns_talkers_are_silent():
    first = bss.separate(conversation(3)[1], RATE).sources[0]
    assert first[RATE : 3 * RATE].any() and not first[5 * RATE : 8 * RATE].any()
