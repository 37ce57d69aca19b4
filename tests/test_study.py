"""Plug-ins of every kind, sweeps from Python, rebuilt rows, and figures made to order."""

import gc
import os
import random
import re
import sys
import threading
from pathlib import Path

import hydra
import numpy as np
import pandas as pd
import pytest
import soundfile
import yaml
from bss.experiments import Results, rebuild, run_sweep
from hydra.core.global_hydra import GlobalHydra
from sweeping import QUICK, SMALL, by_system, numbers, planned, run

import bss
from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace")
OWN = """
import bss, numpy as np
def classes(spectrogram, n_sources, seed, iterations=50):
    return bss.classify(spectrogram, n_sources, seed=seed, iterations=iterations).posteriors
def error(references, estimates, sample_rate, gain=1.0):
    return gain * 10 * np.log10((references**2).sum(1) / ((references - estimates) ** 2).sum(1))
def gains(draw, size=1.0):
    gains = draw.random.uniform(-size, size, (len(draw.speech), 3, 1))
    return {"images": gains * draw.speech[:, None], "largest": gains.max()}
def experiment():
    return {"experiment": {"compute": level}, "method": None, "grid": {"talkers.count": [2, 3]}}
def level(cell, scene):
    return {"count": scene.n_sources, "extra": cell.settings.get("extra")}
def status(references, estimates, sample_rate): return 0
def short(references, estimates): return 0
def fails(references, estimates, sample_rate): return inner()
def inner(): return {}["key"]
"""


@pytest.fixture(autouse=True)
def own(sweep_workspace):
    Path("own.py").write_text(OWN)


def test_an_own_classifier_works_under_every_aligner_and_the_diagnostics():
    table = run("classifier=paper,own.py:classes", "aligner=glob(*)", "combinations=1").table
    assert (table.status == "ok").all() and set(table.aligner) == set(bss.align.ALIGNERS)
    ours, theirs = (
        rows.set_index("aligner") for _, rows in table.groupby("classifier", sort=False)
    )
    for column in "sir_improvement", "weighted_error_rate":
        assert np.allclose(ours[column], theirs[column], atol=0.3)
    assert theirs.system["posterior"] == "posterior (own.py:classes)"


def test_an_own_metric_gets_matched_signals_and_can_be_added_to_a_folder():
    run("aligner=optimal")
    Path("doubled.yaml").write_text("_target_: own.py:error\ngain: 2\n")
    table = run(
        "aligner=optimal", "metrics=[sir_improvement,bss_eval,si_sdr,own.py:error,doubled.yaml]"
    ).table
    assert np.allclose(table.error, table.image_sdr, atol=1e-3)
    assert np.allclose(table.doubled, 2 * table.error, atol=1e-3)
    with pytest.raises(ValueError, match="has the column"):
        run("aligner=optimal")


def test_perceptual_metrics_are_those_of_their_packages():
    from pesq import pesq
    from pystoi import stoi

    results = run("aligner=optimal", "metrics=[stoi,estoi,pesq]", "duration=4", "combinations=1")
    row = rebuild(results, 0)
    pairs = list(zip(row.scene.references, row.outputs, strict=True))
    expected = np.mean(
        [[stoi(*p, 8000), stoi(*p, 8000, True), pesq(8000, *p, "nb")] for p in pairs], 0
    )
    assert np.allclose(results.table[["stoi", "estoi", "pesq"]], expected, atol=2e-3)


def test_an_own_scene_source_is_the_same_for_all_systems_and_differs_by_combination():
    given = ["scene=own.py:gains", "scene.size=1,2", "aligner=posterior,optimal", "output=out"]
    assert main(["sweep", *SMALL[2:], *given]) == 0
    results = Results("out")
    largest = results.table.groupby(["scene.size", "combination"]).largest.agg(set)
    assert results.conditions == ["scene.size"] and len(set.union(*largest)) == 4


def test_an_experiment_may_be_a_function_or_a_file_and_take_new_keys(monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 2)  # as in a notebook: no forking
    table = run("experiment=own.py:experiment", "+extra=5,6").table
    assert table[["count", "extra"]].drop_duplicates().to_numpy().tolist() == [
        [2, 5],
        [2, 6],
        [3, 5],
        [3, 6],
    ]
    page = (Path(__file__).parents[1] / "docs/study.md").read_text(encoding="utf-8")
    Path("e.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.S)[0])
    results = run_sweep({"experiment": "e.yaml", "combinations": 1, "duration": 1}, figures=False)
    assert len(results.ok) == 8 and results.baseline == "Usual window" and results.score == "si_sdr"


@pytest.mark.parametrize(
    "override, message",
    [
        ("metrics=[own.py:status]", "may not be called status"),
        ("metrics=[own.py:short]", "must take 3 arguments"),
        ("metrics=[stio]", "unknown metric"),
        ("metrics=stoi", "must be a list"),
        ("scene=own.py:nothing", "no function"),
        ("experiment=gone.yaml", "gone.yaml"),
        ("experiment.score=wer", "must be one of"),
        ("noise.kind=babble", "needs a level"),
        ("talkers.levels=[0,1]", "a list of 4"),
        ("array.positions=[[0,0],[1,1]]", "[x,y,z]"),
        ("room.rt60=interval(0.2,40)", "from 0 to 10"),
        ("talkers.walk=20", "from 0 to 10"),
    ],
)
def test_mistakes_are_refused_before_any_work(override, message, capsys):
    assert main(["sweep", override]) == 1
    assert message in capsys.readouterr().err and not Path("results").exists()


def test_a_plugins_exception_keeps_its_traceback(caplog):
    assert len(run("aligner=posterior", "metrics=[own.py:fails]").failed) == 2
    assert re.search(r"(?s)in fails.*in inner.*KeyError: 'key'", caplog.text)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_notebooks_functions_run_beside_its_own_hydra_and_nothing_global_changes(workers):
    power = 2.0
    expected = by_system(run("aligner=mine.py:align", "aligner.power=2", "output=command"))

    def state():
        generators = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
        python = list(sys.path), sys.dont_write_bytecode, gc.get_threshold(), dict(os.environ)
        return generators, python, GlobalHydra.instance().hydra

    Path("theirs.yaml").write_text("answer: 42")
    kernel = threading.Thread(target=(stop := threading.Event()).wait)  # as a notebook has
    kernel.start()
    try:
        with hydra.initialize_config_dir(str(Path.cwd()), version_base=None):
            before = state()
            aligner = {"aligner": lambda bins: bss.align.align_sequences(bins.posteriors**power)}
            results = run_sweep(QUICK | aligner | {"workers": workers}, "out", figures=False)
            assert state() == before and hydra.compose("theirs").answer == 42
    finally:
        stop.set()
        kernel.join()
    assert list(by_system(results).values()) == list(expected.values())
    assert rebuild(results, 1).outputs.shape == (4, 12000)


def test_python_and_the_command_line_give_one_table():
    given = {"talkers": {"angles": [0, 90, 180, 270]}, "seed": np.arange(2), "aligner": "tdoa"}
    command = run("talkers.angles=[0,90,180,270]", "seed=0,1", "aligner=tdoa")
    pd.testing.assert_frame_equal(numbers(run_sweep(QUICK | given, "python")), numbers(command))


def test_the_worst_row_is_rebuilt_with_its_audio_and_errors():
    table = run("aligner=envelope,optimal", "experiment.score=image_sdr").table
    assert main(["inspect", "out"]) == 0
    row = table.image_sdr.idxmin()
    truth, heard = (
        np.array([soundfile.read(f"out/row_{row}/{kind}_{k}.wav")[0] for k in range(1, 5)])
        for kind in ("reference", "output")
    )
    assert bss.metrics.si_sdr(truth, heard, match=False).si_sdr.mean() == pytest.approx(
        table.si_sdr[row], abs=1e-3
    )
    arrays = np.load(f"out/row_{row}/arrays.npz")
    assert arrays["permutation_errors"].mean() == pytest.approx(
        table.permutation_error_rate[row], abs=1e-5
    )
    assert arrays["masks"].shape[:2] == (4, 513)


def test_a_row_of_the_first_release_is_rebuilt(caplog):
    results = Results(Path(__file__).parent / "stored/format_1/paper")
    assert rebuild(results, results.worst()).row.system == "posterior" and not caplog.text


def test_cfg_job_prints_the_settings_and_runs_nothing(capsys):
    assert main(["sweep", "duration=2", "--cfg", "job", "aligner=glob(*,exclude=[tdoa,o*])"]) == 0
    shown = yaml.safe_load(capsys.readouterr().out)
    assert shown["duration"] == 2 and len(shown["grid"]["aligner"]) == 5
    assert not Path("results").exists()


def test_tables_can_be_chosen_ordered_and_renamed():
    run("aligner=tdoa,posterior,optimal", "combinations=3")
    chosen = ["--system=optimal=Bound & more", "--system=tdoa", "--system=posterior"]
    assert main(["figures", "out", *chosen, "--score=si_sdr", "--baseline=tdoa", "-o", "new"]) == 0
    lines = Path("new/tables/summary.tex").read_text().splitlines()
    assert [line.split()[0] for line in lines[5:8]] == ["Bound", "TDOA", "Posterior"]
    assert r"\&" in lines[5] and r"\textbf" not in lines[5] and r"\textbf{" in "".join(lines[6:8])
    means = Results("out").table.groupby("system").si_sdr.mean()
    paired = pd.read_csv("new/tables/paired.csv", index_col="system")
    assert paired.difference["optimal"] == pytest.approx(means.optimal - means.tdoa, abs=1e-3)
    assert main(["figures", "out", "--system=none"]) == 1


def test_conversations_withhold_the_count():
    given = {"experiment": "conversations", "talkers.count": 3, "combinations": 1, "duration": 12}
    row = run_sweep(given | {"room.rt60": 0.2}, "out").table.iloc[0]
    assert row.counted == 3 and row.image_sdr > 15 and row.diarisation_error_rate < 0.15


def test_the_robustness_experiment_plans_every_case():
    assert len({cell.labels["case"] for cell in planned("experiment=robustness").cells}) == 6


def test_the_smswsj_table_marks_published_rows_as_on_other_speech(tmp_path):
    given = {"experiment": "smswsj", "case": "Three microphones", "room.rt60": 0.2, "workers": 1}
    results = run_sweep(given | {"combinations": 1, "duration": 3}, output=tmp_path / "out")
    scores = results.table.set_index("method")
    assert scores.source_sdr["fullrank"] > max(scores.source_sdr["auxiva"], 12)
    table = (tmp_path / "out/tables/literature.md").read_text()
    assert re.search(r"prior\).*15\.80.*\n.*best of five.*16\.90", table)
    assert table.count("WSJ, as published") == 5
