"""A study can be moved, and run again from its own folder."""

import shutil
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from bss.experiments import Results, rebuild, run_sweep
from sweeping import STORED, bss_command, by_system, numbers, run, sweep

import bss

pytestmark = pytest.mark.usefixtures("sweep_workspace")
HELPED = "from helper import POWER\nimport mine\ndef align(bins): return mine.align(bins, POWER)\n"


def make_study(folder):
    shutil.copytree(str(resources.files("bss.data") / "speech"), folder / "speech")
    shutil.move("mine.py", folder)
    (folder / "own.py").write_text(HELPED)
    (folder / "helper.py").write_text("POWER = 2")
    (folder / "e.yaml").write_text(
        "corpus.path: speech\nduration: 1.5\ncombinations: 3\nreference: 1\nlisten: 0\n"
        "grid: {room.rt60: [0.13, 0.16], aligner: [posterior, 'own.py:align']}\n"
    )


def test_a_study_is_moved_rerun_exported_scored_against_files_and_merged(
    tmp_path, monkeypatch, caplog
):
    make_study(tmp_path / "here")
    monkeypatch.chdir("here")
    bss_command("sweep experiment=e.yaml output=runs/first")
    first = numbers(Results("runs/first"))
    assert Path("runs/first/code/helper.py").read_text() == "POWER = 2"
    assert str(tmp_path) not in Path("runs/first/config.yaml").read_text()

    monkeypatch.chdir(tmp_path)
    shutil.move("here", "there")
    shutil.rmtree("there/runs/first/.cache")
    bss_command("inspect there/runs/first --system own.py:align -o worst")
    bss_command("sweep experiment=there/runs/first/config.yaml")
    pd.testing.assert_frame_equal(numbers(Results("there/runs/first-rerun")), first)
    assert "differs by 0 on average" in caplog.text and "changed" not in caplog.text

    bss_command("inspect there/runs/first --all -o dataset")
    listing = pd.read_csv("dataset/scenes.csv")
    assert list(listing.talkers) == list(first.talkers[::2]) and set(listing.rt60) == {0.13, 0.16}
    random = np.random.default_rng(0)
    for name in listing.recording:  # a colleague has the same method, and other habits
        mixture, rate = soundfile.read(f"dataset/{name}/mix.wav")
        sources = bss.separate(mixture.T, rate, 4, method="sawada2007", reference=1).sources
        Path("theirs", name).mkdir(parents=True)
        for k, source in enumerate(random.permutation(sources)):
            soundfile.write(f"theirs/{name}/{k}.flac", 0.9 * source / np.abs(source).max(), rate)
    bss_command("sweep room=recorded room.path=dataset method=files method.path=theirs output=b")

    bss_command("figures there/runs/first b -o both")
    both = Results("both")
    assert both.conditions == ["rt60"] and both.score == "source_sdr" and len(both.table) == 18
    paired = pd.read_csv("both/tables/paired.csv", index_col="system")
    assert paired.combinations.to_dict() == {"own.py:align": 3, "files (path=theirs)": 3}
    means = first.groupby("system").source_sdr.mean()
    expected = [means["own.py:align"] - means["posterior"], 0]
    assert list(paired.difference) == pytest.approx(expected, abs=0.01)


def test_a_folder_runs_its_own_copy_of_lost_code_and_names_what_has_changed(
    tmp_path, monkeypatch, caplog
):
    make_study(tmp_path / "study")
    monkeypatch.chdir("study")
    first = sweep(["experiment=e.yaml", "output=out", "combinations=1"])
    Path("helper.py").write_text("POWER = 0.1")
    rebuild(Results("out"), 1)
    assert "helper.py has changed" in caplog.text and "is now" in caplog.text
    for name in "helper.py", "own.py", "mine.py", "e.yaml":
        Path(name).unlink()
    assert by_system(sweep(["experiment=out/config.yaml"])) == by_system(first)
    for path in Path("speech").glob("*.flac"):
        samples, rate = soundfile.read(path)
        soundfile.write(path, -samples, rate)
    with pytest.raises(ValueError, match="speech has changed"):
        rebuild(Results("out"), 0)


def test_a_moved_folder_grows_however_its_corpus_is_spelt(tmp_path, monkeypatch):
    make_study(tmp_path / "here")
    monkeypatch.chdir("here")
    run("aligner=posterior", "corpus.path=speech")
    monkeypatch.chdir(tmp_path)
    shutil.move("here", "there")
    given = ["aligner=posterior,tdoa", f"corpus.path={tmp_path}/there/speech/"]
    assert len(run(*given, "output=there/out").ok) == 4


def test_functions_from_python_are_recorded_and_found_again(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    align = __import__("runpy").run_path("mine.py", run_name="mine")["align"]
    small = {"room.rt60": 0.13, "room.distance": 0.6, "combinations": 1, "duration": 1}
    first = run_sweep(small | {"aligner": align}, "a")
    assert by_system(run_sweep({"experiment": "a/config.yaml"})) == by_system(first)
    run_sweep(small | {"aligner": lambda bins: align(bins, 3)}, "b")
    assert "align(bins, 3)" in Path("b/code/functions/lambda.txt").read_text()
    with pytest.raises(ValueError, match="lambda was given from Python"):
        rebuild(Results("b"), 0)


def test_a_study_of_release_0_3_0_runs_again(caplog):
    caplog.set_level("INFO", "bss")
    shutil.copytree(STORED / "paper", "old")
    again = sweep(["experiment=old/config.yaml"])
    assert again.folder == Path("old-rerun") and f"over {len(again.table)} rows" in caplog.text
    assert np.allclose(again.table.sir_improvement, Results("old").table.sir_improvement, atol=0.05)


def test_a_path_that_is_typed_again_means_what_it_means_now(tmp_path, monkeypatch):
    make_study(tmp_path / "a")
    shutil.copytree("a/speech", "speech", ignore=shutil.ignore_patterns("female*"))
    monkeypatch.chdir("a")
    run("aligner=tdoa", "corpus.path=speech", "talkers.count=3")
    monkeypatch.chdir(tmp_path)
    for given, has_women in ([], True), (["corpus.path=speech"], False):
        table = sweep(["experiment=a/out/config.yaml", *given, f"output={has_women}"]).table
        assert table.talkers.str.contains("female").any() == has_women
