"""docs/adding-an-aligner.md, run as written in an empty directory against an installed wheel."""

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


@pytest.mark.skipif(os.name == "nt", reason="the walk-through is written for a POSIX shell")
def test_the_walkthrough(wheel, tmp_path):
    environment, empty = tmp_path / "venv", tmp_path / "empty"
    empty.mkdir()
    venv.create(environment, symlinks=True)
    install = ["install", "--quiet", "--no-deps", "--no-index", wheel]
    python = environment / "bin/python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # Borrow the dependencies. A folder named in a .pth file brings no editable install with it.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    variables = os.environ | {"PATH": f"{python.parent}:{os.environ['PATH']}", "PYTHONPATH": ""}

    def shell(script):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=empty, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    assert str(packages) in shell("python -c 'import bss.experiments as e; print(e.__file__)'")
    page = (ROOT / "docs/adding-an-aligner.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"Save this as `(\S+)`.*?```python\n(.*?)```", page, re.S):
        (empty / name).write_text(code)
    output = "".join(map(shell, re.findall(r"```sh\n(.*?)```", page, re.S)))

    assert "96 cells to compute, 96 kept" in output
    for path in re.findall(r"`((?:figures|tables)/\S+)`", page):
        assert (empty / "study" / path).stat().st_size > 100
    paired = pd.read_csv(empty / "study/tables/paired.csv", index_col="system")
    mine = paired.loc["my_aligner.py:align (power=0.5)"]
    assert mine.baseline == "posterior" and mine.low < mine.difference < mine.high
    assert mine.difference < paired.difference["optimal"]
    assert "my_method.py:share" in set(pd.read_csv(empty / "methods/results.csv").system)
