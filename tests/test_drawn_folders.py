"""A folder's figures and tables always show its own results, or it is refused."""

from pathlib import Path

import pytest
from bss.experiments import run_sweep
from bss.experiments.support.owned import MANIFEST
from sweeping import SMALL, bss_command, run

from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace", "no_workers")


def test_no_study_is_drawn_over_another(capsys):
    run("aligner=posterior,tdoa", "output=a")
    run("aligner=posterior", "output=b")
    bss_command("figures a -o paper")
    bss_command("figures a -o paper --width column")
    assert main(["figures", "b", "-o", "paper"]) == main(["figures", "a", "-o", "b"]) == 1
    assert main(["sweep", *SMALL, "output=paper"]) == main(["figures", "a", "b", "-o", "b"]) == 1
    error = capsys.readouterr().err
    assert error.count("figures and tables of a:") == 2 and "b holds the results" in error
    assert Path("paper/tables/paired.tex").exists() and not Path("b/tables/paired.tex").exists()
    bss_command("figures b -o paper --force")
    assert not Path("paper/tables/paired.tex").exists()


def test_a_sweep_without_figures_neither_deletes_them_nor_leaves_them_stale():
    small = {"room.rt60": 0.13, "room.distance": 0.6, "combinations": 2, "duration": 1}
    run_sweep(small | {"aligner": "tdoa"}, "out")
    summary = Path("out/tables/summary.md").read_text()
    run_sweep(small | {"aligner": "tdoa"}, "out", figures=False)
    assert Path("out/tables/summary.md").read_text() == summary
    run_sweep(small | {"aligner": ["tdoa", "murata"]}, "out", figures=False)
    assert "Murata" in Path("out/tables/summary.md").read_text()


@pytest.mark.parametrize("name", [MANIFEST, "results.csv", "config.yaml"])
def test_a_merge_conflict_is_named(name, capsys):
    run("aligner=tdoa")
    text = Path("out", name).read_text()
    Path("out", name).write_text(f"<<<<<<< HEAD\n{text}\n=======\n{text}\n>>>>>>> theirs\n")
    assert main(["figures", "out"]) == main(["sweep", *SMALL, "aligner=tdoa", "output=out"]) == 1
    assert capsys.readouterr().err.count(f"{name} has a merge conflict") == 2
