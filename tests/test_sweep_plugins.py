"""`bss sweep`: users' own aligners and methods."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from sweeping import by_system, run

from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace")


def test_every_way_of_naming_a_plugin_gives_the_same_rows():
    Path("a, é (1)/aligner").mkdir(parents=True)
    shutil.copy("mine.py", "a, é (1)/odd name.py")
    shutil.copy("mine.py", "by_module.py")
    Path("a, é (1)/aligner/grouped.yaml").write_text("_target_: by_module.Aligner\npower: 1\n")
    Path("tool-1.dist-info").mkdir()
    Path("tool-1.dist-info/METADATA").write_text("Name: tool\nVersion: 1\n")
    Path("tool-1.dist-info/entry_points.txt").write_text("[bss.aligners]\npoint = by_module:align")
    sys.path.append(str(Path.cwd()))
    names = "posterior,mine.py:Aligner,a, é (1)/odd name.py:align,by_module:align,grouped,point"
    results = run(f"aligner={names}", "output=é, (x)=1", config_dir=Path("a, é (1)"))
    scores = by_system(results)
    assert results.folder.name == "é, (x)=1" and len(scores) == 6
    assert all(values == scores["posterior"] for values in scores.values())


def test_list_shows_built_in_and_own_names(capsys):
    Path("conf/aligner").mkdir(parents=True)
    Path("conf/aligner/own.yaml").write_text("_target_: mine.py:Aligner\n")
    assert main(["list", "--config-dir", "conf"]) == main(["list", "--settings"]) == 0
    shown = capsys.readouterr().out
    for text in ("posterior", "fastmnmf2", "ideal", "sofa", "A class with a parameter", "rt60:"):
        assert text in shown


def test_parameters_go_to_those_that_take_them():
    given = ["method=sawada2007,mine.py:method", "aligner=posterior,mine.py:align"]
    results = run(*given, "aligner.power=1,3", "method.gain=0.25,1")
    scores = by_system(results)
    assert len(results.table) == 2 * len(scores) == 10
    own = "sawada2007 + mine.py:align"
    assert (
        scores[f"{own} (power=1)"] == scores["sawada2007 + posterior"] != scores[f"{own} (power=3)"]
    )
    assert np.mean(scores["mine.py:method (gain=0.25)"]) == pytest.approx(1.25, abs=0.2)  # 4/3


def test_an_aligner_sees_no_truth_and_cannot_harm_the_next():
    alone = by_system(run("aligner=posterior", "output=alone"))
    after = run("aligner=mine.py:vandal,posterior")
    assert after.failed.empty and by_system(after)["posterior"] == alone["posterior"]


def test_plugins_may_be_annotated_with_names_that_only_a_type_checker_imports():
    Path("typed.py").write_text(
        "import bss\n"
        "def align(bins: Bins, power: Power = 1) -> Array: return bss.align.posterior(bins)\n"
        "def classify(x: Array, n, seed: Seed): return bss.classify(x, n, seed=seed)\n"
        "def method(task: Task, *, size: Size = 1): return task.mixture[[0] * task.n_sources]\n"
    )
    plain = run("aligner=posterior", "output=plain").table
    typed = run("aligner=typed.py:align", "classifier=typed.py:classify").table
    assert list(typed.image_sdr) == pytest.approx(list(plain.image_sdr), abs=0.01)
    assert set(run("method=typed.py:method", "output=method").table.status) == {"ok"}
