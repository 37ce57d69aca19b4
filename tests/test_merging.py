"""Several results folders are compared as one."""

import shutil
from importlib import resources
from pathlib import Path

import pandas as pd
import pytest
from bss.experiments import Results, merge, run_sweep
from sweeping import STORED, bss_command, run, sweep

import bss
from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace", "no_workers")


def test_merged_runs_equal_one_run_of_them_all():
    run("aligner=posterior,tdoa", "room.rt60=0.13,0.16", "combinations=3", "output=whole")
    run("aligner=posterior,tdoa", "combinations=3", "output=a")
    run("aligner=posterior", "room.rt60=0.13,0.16", "combinations=3", "output=b")
    run("method=sawada2007,duet", "aligner=tdoa", "room.rt60=0.16", "combinations=3", "output=c")
    bss_command("figures a b c -o all --system posterior --system tdoa")
    assert Results("all").systems == ["posterior", "tdoa", "duet"]
    for name in "summary", "paired", "paired_by_condition":
        merged, whole = (pd.read_csv(f"{each}/tables/{name}.csv") for each in ("all", "whole"))
        pd.testing.assert_frame_equal(merged, whole, atol=1e-4)
    assert Results("all").array(0, "permutation_errors").shape == (4, 513)


@pytest.mark.parametrize("other", ["duration=2", "seed=1", "noise.snr=5", "withhold_count=true"])
def test_scenes_that_differ_are_never_paired(other):
    run("aligner=posterior", "output=a")
    run("aligner=tdoa", other, "output=b")
    bss_command("figures a b -o both")
    assert len(Results("both").table) == 4 and not Path("both/tables/paired.csv").exists()


def test_two_versions_of_a_plugin_are_two_systems():
    run("aligner=mine.py:align", "output=a")
    Path("mine.py").write_text(Path("mine.py").read_text().replace("**power)", "**0.1)"))
    run("aligner=mine.py:align", "output=b")
    assert merge(["a", "b", "a"], "both").table.system.value_counts().to_dict() == {
        "mine.py:align": 2,
        "mine.py:align (b)": 2,
    }


def test_a_folder_of_format_1_is_paired_with_a_new_one():
    sweep([f"experiment={STORED}/plugin/config.yaml", "aligner=tdoa", "output=new"])
    bss_command(f"figures {STORED}/plugin new -o both")
    assert pd.read_csv("both/tables/paired.csv", index_col="system").combinations["tdoa"] == 4


def test_other_corpora_are_other_combinations_also_without_fingerprints():
    for path in (resources.files("bss.data") / "speech").glob("*.flac"):
        Path(path.name.split("_")[0]).mkdir(exist_ok=True)
        shutil.copy(path, path.name.split("_")[0])
    for name in "male", "female":
        run("aligner=posterior,tdoa", "talkers.count=2", f"corpus.path={name}", f"output={name}_")
    for _ in range(2):
        bss_command("figures male_ female_ -o both")
        assert Results("both").conditions == ["corpus.path"]
        assert pd.read_csv("both/tables/paired.csv").combinations[0] == 4
        table = pd.read_csv("male_/results.csv").drop(columns="scene_id", errors="ignore")
        table.to_csv("male_/results.csv", index=False)
    assert main(["figures", "male_", "female_", "-o", "both", "--system=typo"]) == 1
    assert Path("both/tables/paired.csv").exists()


def test_a_merge_keeps_every_score_and_says_what_it_cannot_pair():
    run("aligner=posterior,tdoa", "metrics=[sir_improvement]", "output=a")
    scores = run("aligner=posterior,tdoa", "metrics=[si_sdr]", "output=b").table.si_sdr
    run("aligner=murata", "seed=1", "output=c")
    bss_command("figures a b c -o all --score si_sdr")
    assert list(Results("all").table.si_sdr[:4]) == list(scores)
    assert "No scene is shared with Murata" in Path("all/tables/paired.md").read_text()
    assert main(["figures", "a", "-o", "all", "--force"]) == 1 and len(Results("all").ok) == 6
    with pytest.raises(ValueError, match="different kinds of rows"):
        merge(["a", STORED.parent / "wdo"], "mixed")


def test_what_only_shares_a_name_stays_apart():
    def made(power):
        return lambda bins: bss.align.align_sequences(bins.posteriors**power)

    for name, rt60, power in ("a", 0.13, 1), ("b", 0.15, 3):
        Path("e.yaml").write_text(f"cases: {{Live: {{room.rt60: {rt60}}}}}")
        given = {"experiment": "e.yaml", "combinations": 1, "duration": 1}
        run_sweep(given | {"aligner": made(power)}, name, figures=False)
    table = merge(["a", "b"], "both").table
    assert list(table.case) == ["Live", "Live (b)"] and table.system.nunique() == 2
