import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
from conftest import RATE, sdrs

import bss
from bss.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, room):
    monkeypatch.chdir(tmp_path)
    soundfile.write("mix.wav", room.mixture.T, RATE, "FLOAT")
    return tmp_path


def separate(*arguments):
    return main(["separate", "-n", "3", "-o", "new/out", *arguments])


def outputs(rate=RATE):
    tracks = [soundfile.read(f"new/out/source_{k}.wav") for k in (1, 2, 3)]
    assert {track[1] for track in tracks} == {rate}
    return np.array([track[0] for track in tracks])


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a b,é.wav", "PCM_16"),
        ("a.wav", "PCM_U8"),
        ("a.wav", "ULAW"),
        ("a.wav", "DOUBLE"),
        ("a.rf64", "PCM_24"),
        ("a.flac", "PCM_24"),
        ("a.aiff", "PCM_16"),
        ("a.au", "PCM_32"),
    ],
)
def test_formats(room, name, subtype):
    soundfile.write(name, room.mixture.T, RATE, subtype)
    assert separate(name) == 0
    assert room.sdr(outputs()) > 10


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_lossy_formats_keep_their_length_and_timing(room, name):
    soundfile.write(name, room.mixture[:2].T, RATE, compression_level=0)
    assert separate(name) == 0
    assert sdrs(outputs().sum(axis=0, keepdims=True), room.mixture[:1]) > 12


@pytest.mark.parametrize("method", ["fullrank", "sawada2007"])
def test_the_command_gives_what_the_function_gives(method):
    arguments = ["--method", method, "--reference", "2", "--seed", "5", "--option", "iterations=4"]
    assert separate("mix.wav", *arguments) == 0
    mixture = soundfile.read("mix.wav")[0].T
    expected = bss.separate(mixture, RATE, 3, method=method, reference=2, seed=5, iterations=4)
    assert sdrs(outputs(), expected.sources).min() > 40


def test_one_file_per_microphone_even_if_one_stops_early(room):
    for m, channel in enumerate(room.mixture):
        soundfile.write(f"{m}.flac", channel[: len(channel) - 10 * m], RATE)
    assert separate("0.flac", "1.flac", "2.flac") == 0
    assert room.sdr(outputs()) > 10


def test_loud_output_is_not_clipped(room):
    soundfile.write("loud.wav", 10 * room.mixture.T, RATE, "FLOAT")
    assert separate("loud.wav") == 0
    assert np.abs(outputs()).max() > 2 and room.sdr(outputs() / 10) > 10


def test_the_picture(folder):
    assert separate("mix.wav", "--plot") == 0
    assert (folder / "new/out/separation.png").read_bytes().startswith(b"\x89PNG")
    assert len(list((folder / "new/out").iterdir())) == 5


def test_nothing_is_replaced_unless_forced(folder, capsys):
    (folder / "new/out").mkdir(parents=True)
    (mine := folder / "new/out/source_2.wav").write_text("mine")
    assert separate("mix.wav") == 1 and "--force" in capsys.readouterr().err
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"
    assert separate("mix.wav", "--force") == 0 and outputs().any()


def test_the_recording_itself_is_never_replaced(folder, capsys):
    (folder / "new/out").mkdir(parents=True)
    (folder / "mix.wav").rename("new/out/source_1.wav")
    assert separate("new/out/source_1.wav", "--force") == 1
    assert "recording itself" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cause", "arguments"),
    [
        ("mono", "mono.wav"),
        ("identical", "mono.wav mono.wav"),
        ("silent", "silent.wav"),
        ("NaN", "nan.wav"),
        ("too short", "short.wav"),
        ("as audio", "text.wav"),
        ("as audio", "text.raw"),
        ("does not exist", "missing.wav"),
        ("not a file", "."),
        ("silent.wav is silent", "mix.wav silent.wav --channels 0,3"),
        ("17 channels", "mono.wav " * 17),
        ("from 1 to 8", "mix.wav -n 9"),
        ("unknown method", "mix.wav --method best"),
        ("options are", "mix.wav --option colour=red"),
        ("as --seed", "mix.wav --option seed=3"),
        ("each of the 3 channels", "mix.wav --microphones 0,0;1,0"),
        ("is a file", "mix.wav -o mono.wav"),
    ],
)
def test_what_cannot_work_is_named_and_leaves_nothing(folder, room, capsys, cause, arguments):
    x = room.mixture.T
    files = {
        "mono": x[:, 0],
        "silent": 0 * x,
        "nan": x * np.nan,
        "short": x[:9],
    }
    for name, samples in files.items():
        soundfile.write(f"{name}.wav", samples, RATE, "FLOAT")
    for name in "text.wav", "text.raw":
        (folder / name).write_text("not a sound")
    assert separate(*arguments.split()) == 1
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1
    assert not (folder / "new").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_leaves_nothing(folder, room, stop):
    stop = signal.Signals[stop]
    soundfile.write("long.wav", np.tile(room.mixture, 60).T, RATE)
    command = [sys.executable, "-m", "bss", "separate", "long.wav", "-n", "3", "-o", "out"]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as process:
        while not list(folder.glob("out/*/*.wav")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
    assert process.returncode != 0 and not (folder / "out").exists()


def test_the_demo(folder, capsys):
    assert main(["demo"]) == 0
    mixture = soundfile.read("demo/mixture.wav")[0]
    total = sum(soundfile.read(f"demo/source_{k}.wav")[0] for k in range(1, 5))
    assert sdrs(total[None], mixture.T[:1]) > 20 and "demo/mixture.wav" in capsys.readouterr().out


def test_many_recordings_go_on_past_a_bad_one(folder, room, caplog):
    soundfile.write("last.flac", room.mixture.T, RATE)
    (folder / "bad.wav").write_text("not a sound")
    assert (
        main(["separate", "--each", "mix.wav", "bad.wav", "last.flac", "-n", "3", "-o", "all"]) == 1
    )
    assert "1 of 3 failed: bad.wav" in caplog.text
    assert sorted(path.name for path in (folder / "all").iterdir()) == ["last", "mix"]
    assert room.sdr(np.array([soundfile.read(p)[0] for p in folder.glob("all/last/*.wav")])) > 10
    assert main(["separate", "--each", "last.flac", "./last.flac"]) == 1


def test_a_file_that_is_too_long_is_refused_before_it_is_decoded(folder, monkeypatch, capsys):
    soundfile.write("day.wav", np.zeros((8, 2)), 4000, "PCM_U8")
    with (folder / "day.wav").open("r+b") as file:
        file.truncate(13 * 3600 * 4000 * 2)
    monkeypatch.delattr("bss.audio.AudioFile.blocks")
    assert separate("day.wav") == 1 and "too long (13.0 h)" in capsys.readouterr().err
