"""The manual's walk-throughs, run as written in an empty directory against an installed wheel."""

import os
import re
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import soundfile
from matplotlib.image import imread

ROOT = Path(__file__).parent.parent
PACKAGES = {"bss": "bss", "experiments": "bss/experiments", "conf": "bss/conf", "data": "bss/data"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / name).as_posix()}"
        for name, package in PACKAGES.items()
        for path in (ROOT / name).rglob("*.*")
        if path.suffix in (".py", ".yaml", ".flac", ".html", ".mplstyle", ".css", ".js")
    }
    assert not expected - set(zipfile.ZipFile(wheel).namelist())


def test_the_wheel_names_the_licences_of_the_voices(wheel):
    files = zipfile.ZipFile(wheel)
    (name,) = (name for name in files.namelist() if name.endswith(".dist-info/METADATA"))
    assert re.search(b"License-Expression: MIT AND .*CC-BY-SA.*LGPL", files.read(name))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """Its Python and its packages' folder. Tests share it, so that the kernels compile once."""
    if os.name == "nt":
        pytest.skip("the walk-throughs are written for a POSIX shell")
    environment = tmp_path_factory.mktemp("venv")
    venv.create(environment, symlinks=True)
    install = ["install", "--quiet", "--no-deps", "--no-index", wheel]
    python = environment / "bin/python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # Borrow the dependencies. A folder named in a .pth file brings no editable install with it.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return python, packages


@pytest.fixture
def follow(installed, tmp_path):
    """Saves a page's files, and runs its commands and then its Python, in `tmp_path / "empty"`."""
    (python, packages), empty = installed, tmp_path / "empty"
    empty.mkdir()
    variables = os.environ | {"PATH": f"{python.parent}:{os.environ['PATH']}", "PYTHONPATH": ""}

    def shell(script):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=empty, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    assert str(packages) in shell("python -c 'import bss.experiments as e; print(e.__file__)'")

    def run(name):
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        files = dict(re.findall(r"Save this as `(\S+)`.*?```python\n(.*?)```", page, re.S))
        rest = [
            c for c in re.findall(r"```python\n(.*?)```", page, re.S) if c not in files.values()
        ]
        for name, code in (files | {"script.py": "\n".join(rest)}).items():
            (empty / name).write_text(code)
        commands = [*re.findall(r"```sh\n(.*?)```", page, re.S), "python script.py"]
        return page, "".join(map(shell, commands)), empty

    return run


def test_a_whole_study(follow):
    _, _, empty = follow("study.md")
    command, python = (pd.read_csv(empty / name / "results.csv") for name in ("study", "notebook"))
    columns = ["combination", "talkers", "drawn_angles", "sir_improvement", "residue", "status"]
    pd.testing.assert_frame_equal(command[columns], python[columns])
    assert len(command) == 16 and command.drawn_angles.nunique() == 4
    assert set(pd.read_csv(empty / "echoes/results.csv")["scene.decay"]) == {0.005, 0.02}
    assert imread(empty / "paper/figures/figure6.png").shape[1] == 3.4 * 200
    assert (empty / "study/figures/aligner_align_power.png").exists()
    table = (empty / "paper/tables/paired.tex").read_text()
    assert "p (Holm)" in table and "Proposed" in table and "Envelope" not in table
    assert soundfile.info(empty / "worst/output_4.wav").duration == 4
    assert len(pd.read_csv(empty / "test/results.csv")) == 8


def test_adding_an_aligner(follow):
    page, output, empty = follow("adding-an-aligner.md")
    assert "96 cells to compute, 96 kept" in output
    for path in re.findall(r"`((?:figures|tables)/\S+)`", page):
        assert (empty / "study" / path).stat().st_size > 100
    paired = pd.read_csv(empty / "study/tables/paired.csv", index_col="system")
    mine = paired.loc["my_aligner.py:align (power=0.5)"]
    assert mine.baseline == "posterior" and mine.low < mine.difference < mine.high
    assert mine.difference < paired.difference["optimal"]
    assert "my_method.py:share" in set(pd.read_csv(empty / "methods/results.csv").system)


def test_sharing_a_study(follow):
    _, output, empty = follow("sharing.md")
    assert "over 16 rows: sir_improvement differs by 0 on average" in output
    assert list(pd.read_csv(empty / "both/tables/paired.csv").system) == ["tdoa", "envelope"]
    paired = pd.read_csv(empty / "compared/tables/paired.csv", index_col="system")
    assert abs(paired.difference["files (path=theirs)"]) < 0.1
