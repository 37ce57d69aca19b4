"""Every row is computed in one way, by the system and the metrics that it names."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from bss.experiments import Results, iter_scenes, labelled_bins, rebuild
from bss.experiments.scenes import Recipe
from bss.experiments.trials.scoring import gain_loss
from sweeping import SMALL, planned, run, sweep

import bss
from bss.cli import main
from bss.separation import make_task

pytestmark = pytest.mark.usefixtures("sweep_workspace", "no_workers")
TALK = ["experiment=conversations", "talkers.count=3", "combinations=1", "room.rt60=0.2"]
OWN = """
import bss, numpy as np
def cheat(bins): return bss.align.optimal(bins)
cheat.oracle = True
def plain(task):
    return bss.separate(task.mixture, task.sample_rate, task.n_sources, method="sawada2007").sources
def normalised(task): return (y := plain(task)) / np.abs(y).max(axis=1, keepdims=True) / 0.5
def mute(task): return plain(task) * (np.arange(task.n_sources) > 0)[:, None]
"""


@pytest.fixture(autouse=True)
def own(sweep_workspace):
    Path("own.py").write_text(OWN)


def test_conversations_run_the_aligners_and_metrics_that_they_name():
    given = ["method=sawada2007", "aligner=tdoa,posterior,optimal", "metrics=[si_sdr]"]
    table = sweep([*TALK, *given, "duration=12", "output=out"]).table
    assert table.si_sdr.nunique() == 3 and table.si_sdr.idxmax() == 2 and "image_sdr" not in table


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("method", ["method=fullrank", "aligner=posterior"])
def test_a_miscounted_row_is_inspected_as_it_was_scored(count, method, monkeypatch, caplog):
    def miscounting(mixture, sample_rate, n_sources, *rest, **named):
        return make_task(mixture, sample_rate, n_sources or count, *rest, **named)

    for module in "bss.separation", "bss.experiments.trials.trial":
        monkeypatch.setattr(f"{module}.make_task", miscounting)
    given = ["method=sawada2007", method, "duration=4", "workers=1", "output=out"]
    row = sweep([*TALK, *given]).table.iloc[0]
    assert row.status == "ok" and row.counted == count and not row.counted_right
    assert main(["inspect", "out", "-o", "row"]) == 0 and "changed" not in caplog.text
    truth, heard = (
        np.array([soundfile.read(path)[0] for path in sorted(Path("row").glob(f"{kind}_*"))])
        for kind in ("reference", "output")
    )
    assert heard.any(axis=1).sum() <= count and len(heard) == max(3, count)
    assert bss.metrics.bss_eval_images(truth, heard).sdr.mean() == pytest.approx(
        row.image_sdr, abs=0.01
    )


def test_a_users_oracle_is_never_the_best():
    results = run("aligner=posterior,own.py:cheat")
    assert results.table.groupby("system").sir_improvement.mean().idxmax() == "own.py:cheat"
    ours, theirs = Path("out/tables/summary.md").read_text().splitlines()[-2:]
    assert "**" in ours and "**" not in theirs


def test_a_gain_is_not_tested_as_a_difference():
    results = run("experiment=methods", "method=own.py:plain,own.py:normalised")
    assert results.table.groupby("system").image_sdr.mean().diff().abs().max() > 5
    assert results.score == "source_sdr" and "image_sdr" not in results.scores
    assert abs(pd.read_csv("out/tables/paired.csv").difference[0]) < 1e-3
    assert "gain of own.py:normalised" in Path("out/tables/summary.md").read_text()
    assert results.showing(["own.py:plain"]).score == "image_sdr"
    assert results.showing(score="image_sdr").score == "image_sdr"


def test_only_a_wrong_gain_is_a_loss():
    references, noise = np.random.default_rng(0).standard_normal((2, 3, 100_000))
    noisy = references + 0.5 * noise  # 6 dB, and Wiener's gain is 0.8
    assert gain_loss(references, noisy * [[1], [0.9], [0.8]]) == pytest.approx([0] * 3, abs=0.02)
    expected = 10 * np.log10([(1 + 1) / 0.25, (0.36 + 0.04) / 0.2, (4 + 0.25) / 0.2])
    assert gain_loss(references, noisy * [[2], [0.4], [-1]]) == pytest.approx(expected, abs=0.1)
    assert not gain_loss(references, 0 * noisy).any()


def test_source_sdr_is_a_metric_like_the_others():
    from mir_eval.separation import bss_eval_sources

    results = run("aligner=posterior", "metrics=[source_sdr]", "talkers.count=2")
    row = rebuild(results, 0)
    with pytest.warns(FutureWarning):
        expected = bss_eval_sources(row.scene.references, row.outputs)[0].mean()
    assert results.scores == ["source_sdr"]
    assert results.table.source_sdr[0] == pytest.approx(expected, abs=0.01)


def test_neither_silence_nor_too_little_speech_costs_a_row():
    table = run("method=own.py:mute", "metrics=[bss_eval,si_sdr,pesq]", "duration=3").table
    assert (table.status == "ok").all() and table.message.str.contains("has no output").all()
    assert table[["pesq", "source_sdr", "image_sir"]].notna().all(axis=None)
    row = rebuild(Results("out"), 0)
    stand_in = np.vstack([row.scene.mixture[0], row.separation.sources[1:]])
    expected = bss.metrics.si_sdr(row.scene.references, stand_in).si_sdr.mean()
    assert table.si_sdr[0] == pytest.approx(expected, abs=1e-3)
    short = run(
        "aligner=tdoa", "metrics=[si_sdr,stoi]", "duration=0.5", "combinations=8", "output=b"
    )
    empty = short.table[short.table.reindex(columns=["stoi"]).stoi.isna()]
    assert len(empty) and empty.si_sdr.notna().all() and empty.message.str.contains("STOI").all()


def test_a_mean_that_lacks_scenes_says_so_and_is_not_the_best():
    table = run("aligner=posterior,mine.py:shuffle", "combinations=3").table
    table.loc[0, "sir_improvement"] = None
    table.to_csv("out/results.csv", index=False)
    assert main(["figures", "out", "-o", "new"]) == 0
    ours, theirs = (
        line.split("|")[2] for line in Path("new/tables/summary.md").read_text().splitlines()[-2:]
    )
    assert r"\[2\]" in ours and "**" not in ours and "**" in theirs
    header, _, pair = Path("new/tables/paired.md").read_text().splitlines()[-3:]
    assert "Scenes" in header and pair.split("|")[3].strip() == "2"


def test_starts_repeat_a_scene_and_count_as_one_combination():
    results = run("aligner=posterior,tdoa", "start=0,1,2", "listen=1")
    scenes = results.table.groupby(["combination", "system"])
    assert (scenes.sir_improvement.nunique() == 3).all() and (scenes.scene_id.nunique() == 1).all()
    assert results.systems == ["posterior", "tdoa"] and results.conditions == []
    alone = run("aligner=posterior,tdoa", "output=alone").table
    assert list(results.table.query("start == 0").sir_improvement) == list(alone.sir_improvement)
    assert pd.read_csv("out/tables/paired.csv").combinations[0] == 2
    spread = pd.read_csv("out/tables/starts.csv", index_col="system").deviation
    expected = scenes.sir_improvement.var().groupby("system").mean() ** 0.5
    assert spread.to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)


def test_a_users_sweep_ends_with_its_pairs_and_no_claims(capsys):
    assert main(["sweep", *SMALL, "aligner=posterior,mine.py:shuffle", "output=out"]) == 0
    *before, pair, _, where = capsys.readouterr().out.splitlines()
    assert pair.startswith("mine.py:shuffle") and " to " in pair and where.startswith("Results")
    assert "“" not in "".join(before) and "Not tested" in Path("out/verdicts.md").read_text()


def test_training_data_is_what_an_aligner_meets_in_the_sweep():
    table = run("aligner=optimal").table
    settings = {"room.rt60": 0.13, "room.distance": 0.6, "combinations": 2, "duration": 1.5}
    for scene, row in zip(iter_scenes(settings), table.itertuples(), strict=True):
        bins, permutations = labelled_bins(scene)
        assert bins.truth is None and scene.facts["talkers"] == row.talkers
        options = {"method": "sawada2007", "aligner": lambda _, answer=permutations: answer}
        result = bss.separate(scene.mixture, 8000, 4, **options)
        gain = bss.metrics.sir_improvement(scene.images, result.apply, 0).improvement.mean()
        assert gain == pytest.approx(row.sir_improvement, abs=1e-3)


def test_the_replication_has_no_talker_in_two_combinations():
    for k in range(14):
        Path("speech").mkdir(exist_ok=True)
        soundfile.write(f"speech/{k}.wav", np.full(4000 * 6, 0.1), 4000)
    given = ["experiment=replication", "corpus.path=speech"]
    work = planned(*given)
    assert len(work.cells) == 12 * 4 * 3 and len(work.examples) == 3
    for cells, count in (work.cells, 12), (work.examples, 9):
        speech = {cell.labels["combination"]: Recipe(cell.settings).speech for cell in cells}
        assert len({part.talker for parts in speech.values() for part in parts}) == count
    with pytest.raises(ValueError, match="talkers for 3 combinations"):
        planned(*given, "combinations=4")


@pytest.mark.parametrize("name", ["conversations", "smswsj", "paper"])
def test_rows_of_release_0_3_0_are_rebuilt(name, caplog):
    """The default method has changed since. A notice says so, and its rows are no worse."""
    results = Results(Path(__file__).parent / "stored/format_1/release_0.3.0" / name)
    row = rebuild(results, results.worst()).row
    changes = re.findall(r"is now (\S+), and was (\S+):", caplog.text)
    assert row.method == "fullrank" or not changes
    assert all(float(now) > float(was) - 1 for now, was in changes)
