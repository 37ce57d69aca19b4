"""`bss sweep`: its rows, its refusals, its plug-ins, and what it keeps."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from bss.experiments.presentation import publish
from bss.experiments.results import Results
from bss.experiments.scenes import Recipe
from bss.experiments.sweep import configs, store
from bss.experiments.sweep.grid import Grid
from bss.experiments.sweep.overrides import parse
from bss.experiments.sweep.plan import plan
from bss.experiments.sweep.run import sweep

import bss
from bss.cli import main

SMALL = ["room.rt60=0.13", "room.distance=0.6", "combinations=2", "duration=1.5", "listen=0"]
PLUGINS = '''
import os
import numpy as np
from bss.align import align_sequences

def align(bins, power=1.0):
    with open("calls.log", "a") as log:
        log.write(".")
    return align_sequences(bins.posteriors**power)

class Aligner:
    """A class with a parameter."""
    def __init__(self, power=1.0):
        self.power = power
    def __call__(self, bins):
        return align_sequences(bins.posteriors**self.power)

def shuffle(bins):
    return np.random.random(bins.posteriors.shape[:2]).argsort(axis=0)

def vandal(bins):
    assert bins.truth is None
    bins.posteriors.flags.writeable = True
    bins.posteriors[:] = 0
    return shuffle(bins)

def repeats(bins):
    permutations = shuffle(bins)
    permutations[:, 7] = 0
    return permutations

def crashes(bins):
    os._exit(3)

def flaky(bins):
    os.stat("ready")
    return shuffle(bins)

def method(task, gain=0.25):
    return gain * np.tile(task.mixture[0], (task.n_sources, 1))
'''


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(PLUGINS)


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Figures have tests of their own."""
    monkeypatch.setattr(publish, "plots", lambda results: [])


def run(*overrides, **options):
    return sweep([*SMALL, "output=out", *overrides], **options)


def command(*overrides):
    arguments = [sys.executable, "-m", "bss", "sweep", *overrides]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(arguments, start_new_session=True, **quiet)


def planned(*overrides):
    with configs.searching(None):
        return plan(Grid(parse(overrides).values))


def numbers(results):
    return results.table.filter(regex="^(?!.*seconds$)")


def by_system(results):
    return {name: list(rows) for name, rows in results.table.groupby("system").image_sdr}


def calls():
    return len(Path("calls.log").read_text())


def test_the_default_is_the_papers_grid():
    rows = pd.DataFrame(cell.labels for cell in planned().cells)
    assert len(rows) == len(rows.drop_duplicates()) == 384
    assert list(rows.rt60.unique()) == [0.13, 0.2, 0.27, 0.32, 0.38, 0.45]
    assert list(rows.distance.unique()) == [0.6, 1.2]
    assert list(rows.aligner.unique()) == ["tdoa", "envelope", "posterior", "optimal"]


@pytest.mark.parametrize("name", ["methods", "ablation"])
def test_the_other_experiments_run(name):
    results = run(f"experiment={name}", "combinations=1", "duration=1")
    assert len(results.ok) == len(results.table) >= len(results.systems) > 1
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


def test_inapplicable_methods_are_not_failures(capsys):
    given = ["sweep", *SMALL, "room=instantaneous,shoebox", "talkers.count=3,4", "output=out"]
    assert main([*given, "method=ica,mvdr"]) == 0
    table = Results("out").table
    skipped = np.where(table.method == "ica", table["talkers.count"] == 4, table.room != "shoebox")
    assert list(table.status) == list(np.where(skipped, "not applicable", "ok"))
    assert main(["sweep", *SMALL, "method=ica"]) == 1
    assert "no method applies" in capsys.readouterr().err


def test_failures_are_reported_and_tried_again(capsys):
    aligners = "aligner=mine.py:crashes,mine.py:repeats,mine.py:flaky,posterior"
    assert main(["sweep", *SMALL, aligners, "output=out"]) == 1
    error = capsys.readouterr().err
    assert "failed at rt60=0.13 distance=0.6 combination=1" in error and "(status 3)" in error
    assert "mine.py:repeats returned [0, 0, 0, 0] for bin 7" in error
    assert "FileNotFoundError" in error and "(mine.py, line" in error and "Traceback" not in error
    assert list(Results("out").ok.system) == ["posterior"] * 2
    Path("ready").touch()
    assert set(run(aligners).ok.system) == {"mine.py:flaky", "posterior"}


def test_adding_computes_only_new_rows_and_they_equal_fresh_ones(capsys):
    run("aligner=mine.py:align")
    grown = run("aligner=mine.py:align,tdoa", "combinations=3")
    assert calls() == 3 and "4 cells to compute, 2 kept" in capsys.readouterr().out
    fresh = run("aligner=mine.py:align,tdoa", "combinations=3", "output=fresh")
    pd.testing.assert_frame_equal(numbers(grown), numbers(fresh))


def test_no_row_is_stale_after_an_edit_to_code_or_data():
    Path("own.py").write_text(
        "from bss.align import align_sequences\n"
        "def align(bins, file):\n"
        "    from lazily_imported import POWER\n"
        "    return align_sequences(bins.posteriors ** (POWER * float(open(file).read())))\n"
    )
    Path("lazily_imported.py").write_text("POWER = 1")
    Path("power.txt").write_text("1")
    shutil.copytree(str(resources.files("bss.data") / "speech"), "speech")

    def scores():
        given = ["aligner=own.py:align", "aligner.file=power.txt", "corpus.path=speech"]
        return tuple(run(*given).table.image_sdr)

    seen = [scores()]
    assert scores() == seen[0]
    Path("lazily_imported.py").write_text("POWER = 3")
    seen.append(scores())
    Path("power.txt").write_text("3")
    seen.append(scores())
    Path("own.py").write_text(Path("own.py").read_text().replace("POWER *", "POWER /"))
    assert scores() == seen[0]
    for path in Path("speech").iterdir():
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples[::-1], rate)
    assert len({*seen, scores()}) == 4


def test_other_settings_never_replace_results_unasked():
    run("aligner=posterior,envelope")
    saved = Path("out/results.csv").read_bytes()
    for other in (["aligner=posterior"], ["aligner=posterior,envelope", "seed=1"]):
        with pytest.raises(ValueError, match="would drop"):
            run(*other)
    assert Path("out/results.csv").read_bytes() == saved
    Path("out/tables/notes.md").write_text("mine")
    assert len(run("aligner=posterior", "overwrite=true").table) == 2
    assert Path("out/tables/notes.md").exists() and not Path("out/tables/paired.md").exists()

    Path("results.csv").write_text("a,b\n")
    with pytest.raises(ValueError, match="holds another results"):
        run("output=.")


def test_a_fresh_clone_computes_again_and_compares(capsys):
    given = [*SMALL, "aligner=mine.py:align"]
    committed = sweep(given).folder
    assert sweep([*given, "seed=1"]).folder != committed == sweep(given).folder
    for cache in list(Path("results").rglob(".cache")):
        shutil.rmtree(cache)
    table = pd.read_csv(committed / "results.csv", dtype={"cell": str})
    table.loc[0, "sir_improvement"] += 0.5
    table.to_csv(committed / "results.csv", index=False)
    saved = (committed / "results.csv").read_bytes()
    assert sweep(given).folder.name == f"{committed.name}-rerun"
    assert calls() == 6 and (committed / "results.csv").read_bytes() == saved
    assert "differs by 0.25 on average and 0.5 at most" in capsys.readouterr().out


def test_numbers_depend_on_neither_workers_nor_launcher():
    given = ["aligner=posterior,mine.py:shuffle", "room.rt60=0.13,0.15"]
    expected = numbers(run(*given, "workers=1"))
    for number, how in enumerate([["workers=3"], ["workers=2", "hydra/launcher=submitit_local"]]):
        pd.testing.assert_frame_equal(numbers(run(*given, *how, f"output={number}")), expected)


def test_a_full_disk_and_a_damaged_cell_lose_nothing(monkeypatch, capsys):
    expected, saved = numbers(run("output=whole")), []

    def save(path, arrays):
        if len(saved) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        saved.append(path)
        save_arrays(path, arrays)

    save_arrays = store.save_arrays
    with monkeypatch.context() as patch:
        patch.setattr(store, "save_arrays", save)
        assert main(["sweep", *SMALL, "output=out", "workers=1"]) == 1
    assert "No space left" in capsys.readouterr().err
    saved[0].write_bytes(saved[0].read_bytes()[:100])
    pd.testing.assert_frame_equal(numbers(run()), expected)
    assert "5 cells to compute, 3 kept" in capsys.readouterr().out


def test_two_sweeps_on_one_folder_take_turns():
    given = [*SMALL, "experiment=methods", "method=sawada2007", "output=out"]
    processes = [command(*given, f"seed={seed}") for seed in (0, 1)]
    errors = [process.communicate()[1] for process in processes]
    codes = [process.returncode for process in processes]
    assert sorted(codes) == [0, 1] and "would drop" in errors[codes.index(1)]
    alone = sweep([*given, f"seed={codes.index(0)}", "output=alone"])
    pd.testing.assert_frame_equal(numbers(Results("out")), numbers(alone))


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_sweep_killed_at_ten_random_moments_ends_with_the_same_table():
    given = [*SMALL, "room.rt60=0.13,0.16", "combinations=20", "listen=1", "workers=2"]
    expected = numbers(sweep([*given, "output=whole"]))
    moments = random.Random(0)

    def stop_at(cells, send, number):
        process = command(*given, "output=out")
        while process.poll() is None and len(list(Path("out").glob(".cache/cells/*"))) < cells:
            time.sleep(0.005)
        time.sleep(moments.uniform(0, 0.02))
        send(process.pid, number)
        return process.communicate(timeout=60)[1], process.returncode  # waits for workers too

    error, code = stop_at(3, os.killpg, signal.SIGINT)
    assert code == 130 and "Traceback" not in error
    for turn, cells in enumerate([*sorted(moments.sample(range(10, 150), 9)), len(expected)]):
        assert stop_at(cells, [os.kill, os.killpg][turn % 2], signal.SIGKILL)[1] == -signal.SIGKILL
    resumed = sweep([*given, "output=out"])
    pd.testing.assert_frame_equal(numbers(resumed), expected)
    assert json.loads(Path("out/verdicts.json").read_text()) == json.loads(
        Path("whole/verdicts.json").read_text()
    )
