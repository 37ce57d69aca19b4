"""A study can be moved, run again, exported, scored against outside files, and merged."""

import json
import shutil
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from bss.experiments import Results, merge, rebuild, run_sweep
from bss.experiments.support.owned import MANIFEST
from sweeping import SMALL, by_system, numbers, run, sweep

import bss
from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace")
STORED = Path(__file__).parent / "stored/format_1/release_0.3.0"
HELPED = "from helper import POWER\nimport mine\ndef align(bins): return mine.align(bins, POWER)\n"


def bss_command(text):
    assert main(text.split()) == 0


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


def test_an_exported_scene_separates_as_it_did():
    given = ["aligner=tdoa", "noise.snr=20", "noise.kind=diffuse", "reference=2"]
    first = run(*given).table
    bss_command("inspect out --all")
    second = sweep(["room=recorded", "room.path=out/scenes", "aligner=tdoa", "output=b"]).table
    shared = ["scene_id", "talkers", "rt60", "combination", "sir_improvement", "image_sdr"]
    pd.testing.assert_frame_equal(second[shared], first[shared], atol=1e-4)
    cut = sweep(["room=recorded", "room.path=out/scenes", "aligner=tdoa", "duration=1", "output=c"])
    assert not set(cut.table.scene_id) & set(first.scene_id)
    assert main(["inspect", "out", "--all"]) == 1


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


def test_a_path_that_is_typed_again_means_what_it_means_now(tmp_path, monkeypatch):
    make_study(tmp_path / "a")
    shutil.copytree("a/speech", "speech", ignore=shutil.ignore_patterns("female*"))
    monkeypatch.chdir("a")
    run("aligner=tdoa", "corpus.path=speech", "talkers.count=3")
    monkeypatch.chdir(tmp_path)
    for given, has_women in ([], True), (["corpus.path=speech"], False):
        table = sweep(["experiment=a/out/config.yaml", *given, f"output={has_women}"]).table
        assert table.talkers.str.contains("female").any() == has_women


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


IMAGES = np.random.default_rng(0).uniform(-0.1, 0.1, (2, 3, 8000))
WSJ = "011a0101_0.06_40nc020r_-0.06"
LAYOUTS = {
    "null": ("a/mix", ["a/image_{k}"], "a"),
    "sisec": ("dev1_male2_130ms_mix", ["dev1_male2_130ms_sim_{k}"], "dev1_male_1 + dev1_male_2"),
    "whamr": (f"tt/mix_both_reverb/{WSJ}", [f"tt/s{{k}}_reverb/{WSJ}"], "011 + 40n"),
    "sms-wsj": (
        "observation/dev/0_4k6c0303_4k4c0319",
        ["early/dev/0_4k6c0303_4k4c0319_{k}", "tail/dev/0_4k6c0303_4k4c0319_{k}"],
        "4k6 + 4k4",
    ),
    "in/{name};out/{k}-{name}": ("in/x", ["out/{k}-x"], "x"),
}


def write(name, signal, rate=8000):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(f"{name}.wav", np.transpose(signal), rate, "FLOAT")


@pytest.mark.parametrize("mono", [False, True])
@pytest.mark.parametrize("pattern", LAYOUTS)
def test_recordings_keep_their_rate_in_any_layout(pattern, mono):
    mixture, parts, talkers = LAYOUTS[pattern]
    write(f"data/{mixture}", IMAGES.sum(axis=0))
    for k, image in enumerate(IMAGES, 1):
        for part in parts:
            write(f"data/{part.format(k=k)}", (image[0] if mono else image) / len(parts))
    given = ["room=recorded", "room.path=data", f"room.pattern={pattern}", "aligner=optimal"]
    results = sweep([*given, "output=out"])
    scene = rebuild(results, 0).scene
    assert scene.sample_rate == 8000 and list(results.ok.talkers) == [talkers]
    assert np.allclose(scene.references * scene.peak, IMAGES[:, 0], atol=1e-6)
    assert ("sir_improvement" in results.table) != mono


@pytest.fixture
def scored():
    write("data/a/mix", IMAGES.sum(axis=0))
    for k, image in enumerate(IMAGES, 1):
        write(f"data/a/image_{k}", image)
    given = ["room=recorded", "room.path=data", "method=files", "method.path=theirs", "output=out"]
    return lambda *more: sweep([*given, *more]).table.iloc[0]


LEAKY = IMAGES + 0.1 * IMAGES[::-1]  # 20 dB


@pytest.mark.parametrize(
    "files",
    [
        {"a/x": LEAKY[1, 0], "a/y": LEAKY[0, 0], "a/residual": IMAGES[0, 0]},
        {"a_1": LEAKY[0], "a_2": LEAKY[1], "a_3": IMAGES[0, 1]},
        {"a": LEAKY[:, 0]},
        {"a/1": np.pad(LEAKY[0, 0], (0, 99)), "a/2": LEAKY[1, 0, :-1]},
        {"a": np.pad(LEAKY[:, 0], ((0, 0), (1105, 0)))},
        {"a": LEAKY[:, 0, 1:]},
        {"a/image_1": LEAKY[0], "a/image_2": LEAKY[1]},
    ],
    ids=["a folder", "images and a spare", "one file", "other lengths", "late", "early", "named"],
)
def test_outside_files_score_alike_however_they_are_saved(files, scored):
    for name, signal in files.items():
        write(f"theirs/{name}", signal)
    row = scored()
    assert [row.si_sdr, row.image_sdr] == pytest.approx([20, 20], abs=0.15)


def test_outside_files_are_read_again_and_their_faults_named(scored):
    write("theirs/a/1", LEAKY[0, 0])
    assert "2 talkers and 1 outputs" in scored().message
    write("theirs/a/2", LEAKY[1, 0, :4000])
    assert "0.5 s, less than its mixture" in scored().message
    write("theirs/a/2", LEAKY[1, 0])
    assert scored().si_sdr == pytest.approx(20, abs=0.1)
    write("theirs/a/2", soxr.resample(IMAGES[:, 0].sum(axis=0), 8000, 16000), 16000)
    assert scored().si_sdr == pytest.approx(10, abs=0.5)
    assert json.dumps(
        scored("method.pattern=est/{name}", "overwrite=true", "output=b").message
    ).count("est/a")


def test_neither_references_nor_another_recordings_files_are_outputs(scored):
    for k in 1, 2:
        write(f"data/a/output_{k}", LEAKY[k - 1, 0])
        write(f"theirs/a_2_{k}", LEAKY[k - 1, 0])
    assert scored("method.path=data", "output=b").si_sdr == pytest.approx(20, abs=0.1)
    shutil.copytree("data", "copy")
    assert scored("method.path=copy", "output=c").si_sdr == pytest.approx(20, abs=0.1)
    shutil.copytree("data/a", "data/a_2")
    assert "has no outputs" in scored().message
