"""Known turns, from Python and from RTTM files."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from classic_scenes import reverberant, speech
from conftest import RATE, sdrs
from talking import SQUARE, conversation, with_hiss

import bss
from bss.cli import main, rttm
from bss.fullrank.labels import Labels, label_classes


def least_sdr(sources, truth):
    """Row by row."""
    return min(sdrs(sources[[k]], truth[[k]])[0] for k in range(len(truth)))


@pytest.mark.parametrize("error", [0, 0.3])
def test_turns_give_the_rows_even_if_a_little_wrong(error):
    (images, mixture, turns), rng = conversation(3), np.random.default_rng(0)
    moved = [(k, *sorted(edges + rng.uniform(-error, error, 2))) for k, *edges in turns]
    result = bss.separate(mixture, RATE, turns=moved)
    assert least_sdr(result.sources, images[:, 0]) > 27 and result.turns[0][0] == 2


def test_a_turn_that_is_missing_or_misnamed_loses_nobody():
    images, mixture, _ = conversation(3)
    turns = [(-(n + 1) % 3, 0.3 + 2.9 * n, 3.3 + 2.9 * n) for n in range(6)]
    turns[3:5] = [(0, 9.0, 10.0), (2, 10.0, 12.0)]
    assert least_sdr(bss.separate(mixture, RATE, turns=turns).sources, images[:, 0]) > 22


def test_a_second_of_each_speaker_is_enough():
    images, mixture, _ = conversation(3)
    turns = [(2 - n, 1 + 2.9 * n, 2 + 2.9 * n) for n in range(3)]
    assert least_sdr(bss.separate(mixture, RATE, turns=turns).sources, images[:, 0]) > 27


@pytest.mark.parametrize("slip", [(1.0, 1.3), (14.0, 15.0)], ids=["in a turn", "in silence"])
def test_a_speaker_who_is_a_diarisers_slip_takes_nothing(slip):
    images, mixture, turns = conversation(2)
    padded = np.pad(mixture, ((0, 0), (0, 3 * RATE)))
    sources = bss.separate(padded, RATE, turns=[*turns, (2, *slip)]).sources[:, : -3 * RATE]
    assert least_sdr(sources, images[:, 0]) > 27
    assert sources[2].var() < 1e-3 * sources[0].var()


def test_only_a_brief_speaker_within_anothers_speech_gets_no_class():
    turns, groups = np.zeros((4, 100), bool), np.zeros((1, 100), bool)
    groups[0, :60] = turns[0, :60] = True
    turns[1, 10:15] = turns[2, 20:40] = turns[3, 70:75] = True  # a slip, 2 s, and one in a pause
    classes = label_classes(Labels(turns, RATE // 10), Labels(groups, RATE // 10), RATE)
    assert np.array_equal(classes.active, turns[[0, 2, 3]])


def test_turns_part_two_speakers_who_use_one_place():
    voices, dry = speech(3, 5, 6, RATE), np.zeros((3, 18 * RATE))
    turns = [(n % 3, 3 * n, 3 * n + 3) for n in range(6)]
    for k, start, end in turns:
        dry[k, start * RATE : end * RATE] = voices[k].reshape(2, -1)[start // 9]
    images = reverberant(dry, SQUARE, [20, 140, 20], 0.25, RATE)
    sources = bss.separate(with_hiss(images.sum(axis=0), 30), RATE, turns=turns).sources
    assert least_sdr(sources, images[:, 0]) > 12


def test_someone_who_is_in_no_turn_goes_to_the_residual():
    images, mixture, turns = conversation(3)
    result = bss.separate(mixture, RATE, turns=[turn for turn in turns if turn[0] < 2])
    assert least_sdr(np.vstack([result.sources, result.residual]), images[:, 0]) > 20


def test_turns_find_someone_who_is_never_alone_in_a_long_recording():
    voices, dry = speech(3, 7, 9, RATE), np.zeros((3, 72 * RATE))
    turns = [(n % 2, 9 * n, 9 * n + 9) for n in range(8)] + [(2, 20, 23), (2, 47, 50)]
    for k, start, end in turns:
        dry[k, start * RATE : end * RATE] = np.roll(voices[k], start * RATE)[: (end - start) * RATE]
    images = reverberant(dry, SQUARE, [20, 140, 260], 0.25, RATE)
    stream = bss.separate_stream(with_hiss(images.sum(axis=0), 30), RATE, turns=turns)
    assert least_sdr(np.hstack(list(stream)), images[:, 0]) > 12


def test_turns_that_say_nothing_do_no_harm(room):
    sources = bss.separate(room.mixture, RATE, turns=[(k, 0, 4) for k in range(3)]).sources
    assert room.sdr(sources) > 10


def test_a_row_without_turns_is_silent():
    images, mixture, turns = conversation(2)
    model = bss.fit(mixture, RATE, turns=[(2 * k, start, end) for k, start, end in turns])
    sources = model.separate(mixture).sources
    assert least_sdr(sources[::2], images[:, 0]) > 22 and not sources[1].any()


@pytest.mark.parametrize(
    ("cause", "turns", "more"),
    [
        (r"turns\[1\].*ends before", [(0, 0, 1), (1, 3, 2)], {}),
        (r"turns\[0\].*outside the recording", [(0, 1000, 3000)], {}),
        ("three numbers", [("Ann", 0, 1)], {}),
        ("three numbers", [(0, 0, np.nan)], {}),
        ("from 0 to 7", [(8, 0, 1)], {}),
        ("from 0 to 1", [(2, 0, 1)], {"n_sources": 2}),
        ("no speech", [], {}),
        ("no speech", [(0, -0.9, -0.5)], {}),
        ("must be a list", "turns.rttm", {}),
        ("duet cannot follow turns", [(0, 0, 1), (1, 1, 2)], {"method": "duet"}),
    ],
)
def test_unusable_turns_are_named(room, cause, turns, more):
    with pytest.raises(ValueError, match=cause):
        bss.separate(room.mixture, RATE, turns=turns, **more)


def line(speaker, start=0.5, duration=2, recording="talk"):
    return f"SPEAKER {recording} 1 {start} {duration} <NA> <NA> {speaker} <NA> <NA>\n"


@pytest.fixture
def talk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", conversation(2)[1].T, RATE, "FLOAT")


def test_the_files_are_named_after_the_speakers(talk):
    from pyannote.core import Annotation, Segment

    (images, _, turns), names, annotation = conversation(2), ["Zoë", "../$x^{$"], Annotation("talk")
    for k, start, end in turns:
        annotation[Segment(start, end), k] = names[k]
    with Path("given.rttm").open("w", encoding="utf-8") as file:
        annotation.write_rttm(file)
    assert main(["separate", "talk.wav", "--turns", "given.rttm", "--plot"]) == 0
    outputs = np.array([soundfile.read(f"talk/{name}.wav")[0] for name in ("Zoë", "_._$x^{$")])
    assert least_sdr(outputs, images[:, 0]) > 25
    assert {each.speaker for each in rttm.read(Path("talk/turns.rttm"), "talk", True)} == set(names)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + line("Ann Lee").replace("\n", "\r\n"),
        ";; by hand\n\nSPKR-INFO talk 1 <NA> <NA> <NA> unknown Ann <NA>\n" + line("Ann Lee"),
        line("Ann Lee", "0,5", "2,0").replace(" <NA>", "\t<NA>"),
        line("Bob", recording="other") + line("Ann Lee"),
        line("Ann Lee", recording="waveform"),
        line("Ann Lee").replace("Lee <NA> <NA>", "Lee"),
        line("Ann Lee").replace("Lee <NA>", "Lee 0.93"),
    ],
)
def test_a_file_is_read_as_people_save_it(text, tmp_path):
    (tmp_path / "a.rttm").write_bytes(text.encode())
    (read,) = rttm.read(tmp_path / "a.rttm", "talk", must_match=False)
    assert (read.speaker, read.start, read.end) == ("Ann Lee", 0.5, 2.5)


@pytest.mark.parametrize("end", ["1 <NA>", "0.9 0", "1e-05 <NA>", "0,93", "NA NA", "<NA> 0", ""])
def test_a_confidence_is_no_part_of_the_name(end, tmp_path):
    (tmp_path / "a.rttm").write_text(
        line("Ann").replace("Ann <NA> <NA>", f"Ann {end}") + line("No 2")
    )
    assert [each.speaker for each in rttm.read(tmp_path / "a.rttm", "talk", True)] == [
        "Ann",
        "No 2",
    ]


@pytest.mark.parametrize(
    ("cause", "text", "more"),
    [
        ("line 1: 2 could be a confidence", line("No 2").replace("2 <NA> <NA>\n", "2 <NA>"), ""),
        ("line 2: the start and the duration", line("A") + line("B", "0:03"), ""),
        ("line 2: the turn is unusable, as it lies outside", line("A") + line("B", 3000), ""),
        ("line 1: the turn is unusable, as it ends before", line("A", 3, -1), ""),
        ("line 1: this is no turn", "0.5 2.5 Ann\n", ""),
        ("line 1: this is no turn", line("<NA>"), ""),
        ("line 2: another output is called ann.wav", line("Ann") + line("ann", 4), ""),
        ("line 1: another output is called residual.wav", line("residual"), ""),
        ("line 9: there can be at most 8", "".join(line(k, k) for k in range(9)), ""),
        ("holds no turns", "", ""),
        ("no turns of talk", line("A", recording="x") + line("A", recording="y"), ""),
        ("no turns of talk", line("A", recording="x"), "--each"),
        ("has 1 speakers, not 2", line("A"), "-n 2"),
        ("cannot follow turns", line("A"), "--method duet"),
        ("would replace the recording", line("talk"), "-o . --force"),
        ("would replace turns.rttm", line("A"), "-o . --force"),
    ],
)
def test_an_unusable_file_is_refused_by_line(talk, capsys, caplog, cause, text, more):
    Path("turns.rttm").write_text(text)
    assert main(["separate", "talk.wav", "--turns", "turns.rttm", *more.split()]) == 1
    assert cause in capsys.readouterr().err + caplog.text
    assert len(list(Path().iterdir())) == 2
