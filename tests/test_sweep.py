"""`bss sweep`: its grid, its rows and its refusals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bss.experiments.results import Results
from bss.experiments.scenes import Recipe
from sweeping import SMALL, planned, run

import bss
from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace", "no_workers")


def test_the_default_is_the_papers_grid():
    rows = pd.DataFrame(cell.labels for cell in planned().cells)
    assert len(rows) == len(rows.drop_duplicates()) == 384
    assert list(rows.rt60.unique()) == [0.13, 0.2, 0.27, 0.32, 0.38, 0.45]
    assert list(rows.distance.unique()) == [0.6, 1.2]
    assert list(rows.aligner.unique()) == ["tdoa", "envelope", "posterior", "optimal"]


@pytest.mark.parametrize("name, scenes", [("methods", 1), ("ablation", 4)])
def test_the_other_experiments_run(name, scenes):
    results = run(f"experiment={name}", "combinations=1", "duration=1")
    assert len(results.ok) == len(results.table) == scenes * len(results.systems) > scenes
    assert results.score == "image_sdr"


@pytest.mark.parametrize(
    "method, aligner, options",
    [
        ("sawada2007", "posterior", {"classifier": "whitened", "window": 0.064}),
        ("sawada2007", "tdoa", {}),
        ("fdica", "posterior", {}),
    ],
)
def test_a_row_is_what_separate_gives(method, aligner, options):
    given = [f"method={method}", f"aligner={aligner}", "talkers.count=3", "reference=1", "seed=3"]
    given += [f"method.{key}={value}" for key, value in options.items()]
    row = run(*given).table.iloc[1]
    scene = Recipe(planned(*SMALL, *given).cells[1].settings).build()
    known = {"reference": 1, "seed": 3, "microphones": scene.microphones}
    result = bss.separate(
        scene.mixture, 8000, 3, method=method, aligner=aligner, **known, **options
    )
    sir = bss.metrics.sir_improvement(scene.images, result.apply, 1)
    assert row.sir_improvement == pytest.approx(sir.improvement.mean(), abs=1e-3)
    sdr = bss.metrics.bss_eval_images(scene.images[:, 1], result.sources).sdr
    assert row.image_sdr == pytest.approx(sdr.mean(), abs=1e-3)


@pytest.mark.parametrize(
    "override, message",
    [
        ("room.rt6=0.2", "did you mean room.rt60"),
        ("room.rt60=0.2,0.05", "cannot be simulated"),
        ("room.rt60=130", "seconds"),
        ("room.rt60=0,2", "cannot be simulated"),
        ("room.distance=60", "outside the room"),
        ("room.size=4,5,3", "list of 3 numbers"),
        ("room=measured", "needs room.path"),
        ("talkers.count=9", "from 2 to 8"),
        ("talkers.angles=[0,90]", "list of 4 numbers"),
        ("corpus.path=nowhere", "not a folder"),
        ("aligner=postrior", "unknown aligner"),
        ("aligner=mine.py", "file.py:function"),
        ("aligner=mine.py:nothing", "no function or class"),
        ("aligner=gone.py:align", "no file"),
        ("aligner.power=2", "no setting 'aligner.power'"),
        ("method.window=long", "needs a value like 0.128"),
        ("classifier=white", "unknown classifier"),
        ("experiment=none", "unknown experiment"),
        ("room.rt60", "key=value"),
        ("room.rt60=(", "quote it"),
        ("seed=range(9999)", "over 200000"),
        ("workers=1,2", "cannot be swept"),
        ("baseline=mine", "baseline must be one of"),
        ("hydra.sweep.dir=x", "output=DIR"),
        ("hydra/launcher=none", "unknown launcher"),
    ],
)
def test_mistakes_are_refused_before_any_work(override, message, capsys):
    assert main(["sweep", override]) == 1
    error = capsys.readouterr().err
    assert message in error and len(error.splitlines()) <= 2
    assert not Path("results").exists()


def test_inapplicable_methods_are_not_failures(capsys):
    given = ["sweep", *SMALL, "room=instantaneous,shoebox", "talkers.count=3,4", "output=out"]
    assert main([*given, "method=ica,mvdr"]) == 0
    table = Results("out").table
    skipped = np.where(table.method == "ica", table["talkers.count"] == 4, table.room != "shoebox")
    assert list(table.status) == list(np.where(skipped, "not applicable", "ok"))
    assert main(["sweep", *SMALL, "method=ica"]) == 1
    assert "no method applies" in capsys.readouterr().err
