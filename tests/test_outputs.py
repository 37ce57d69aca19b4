"""Outputs under odd names, and beside runs that were killed or still go on."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from conftest import RATE

from bss.cli import main, rttm
from bss.cli.outputs import staged

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux's file names and locks")

RUN = """
from pathlib import Path
from bss.cli.outputs import staged
with staged(Path("out"), ["theirs"], False) as stage:
    (stage / "theirs").write_text("half")
    print(flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name):
    with staged(Path("out"), [name], False) as stage:
        (stage / name).write_text(name)


def listing():
    return sorted(path.name for path in Path("out").iterdir())


@pytest.mark.parametrize("is_killed", [True, False])
def test_a_killed_run_is_cleared_away_and_a_live_one_is_not(is_killed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN], **pipes) as other:
        other.stdout.readline()
        if is_killed:
            other.kill()
            other.wait()
        assert list(Path("out").glob(".partial-*/theirs"))
        write("mine")
        other.communicate(b"\n")
    assert listing() == (["mine"] if is_killed else ["mine", "theirs"])


def test_without_locks_nothing_counts_as_abandoned(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "no locks")

    monkeypatch.setattr("fcntl.flock", flock)
    with staged(Path("out"), ["first"], False) as stage:
        (stage / "first").touch()
        write("second")
    assert listing() == ["first", "second"]


def test_a_latin_1_name(room):
    name = os.fsdecode(b"r\xe9union 1")
    soundfile.write(os.fsencode(f"{name}.wav"), room.mixture.T[: 2 * RATE], RATE)
    assert main(["separate", f"{name}.wav", "-n", "2", "--plot"]) == 0
    turns = Path(name, "turns.rttm")
    assert turns.read_bytes().startswith("SPEAKER réunion_1 1 ".encode())
    assert rttm.read(turns, name, must_match=True)
    assert len(list(Path(name).iterdir())) == 4
