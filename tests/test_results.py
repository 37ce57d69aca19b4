"""From saved results to intervals, tables, verdicts and figures."""

import csv
import io
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import soundfile
from bss.experiments.presentation import comparison, plotting
from bss.experiments.results import Results
from bss.experiments.studies import paper_claims as claims
from bss.experiments.support import tables
from bss.experiments.trials.first_stage import mean_correlations, pick_rate
from sweeping import sweep

from bss.cli import main

ROOT = Path(__file__).parent.parent
NAMES = ["tdoa", "envelope", "posterior", "optimal"]
ODD = ["=1+1", "'=x", "@a", "a|b_c & $5 #1 100% {x} <y> \\z", "NA", "007", 'é, "q"']


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    sweep(["room.rt60=0.13,0.27", "combinations=3", f"output={folder}"])
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy", ignore=shutil.ignore_patterns(".cache"))


def test_mean_correlations_against_every_pair():
    random = np.random.default_rng(0)
    sequences = random.random((3, 6, 40)) + random.random((3, 1, 40))
    rho = np.corrcoef(sequences.reshape(18, 40)).reshape(3, 6, 3, 6).transpose(0, 2, 1, 3)
    matrix = rho[..., ~np.eye(6, dtype=bool)].mean(axis=-1)
    expected = np.trace(matrix) / 3, (matrix.sum() - np.trace(matrix)) / 6
    assert mean_correlations(sequences) == pytest.approx(expected)


def test_text_stays_text_in_every_table(tmp_path):
    table = pd.DataFrame({"system": ODD, "=score": -np.arange(1, 8) / 3})
    text = tables.as_csv(table)
    assert not any(row[0][0] in "=+-@" for row in csv.reader(io.StringIO(text)))
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    pd.testing.assert_frame_equal(tables.read_csv(tmp_path / "table.csv"), table, atol=1e-5)
    markdown = tables.as_markdown(table, "caption").splitlines()[2:]
    assert {len(re.split(r"(?<!\\)\|", line)) for line in markdown} == {4}
    latex = (
        r"a\textbar{}b\_c \& \$5 \#1 100\% \{x\} \ensuremath{<}y\ensuremath{>} \textbackslash{}z"
    )
    assert latex in tables.as_latex(table, "caption")


def judged(near, far, lead=0.02, spread=0.1):
    """Scores are those of TDOA, Envelope, Posterior and Optimal, with noise over combinations."""
    noise = np.random.default_rng(0).normal(0, spread, (4, 8))
    noise -= noise.mean(axis=1, keepdims=True)
    rows = [
        {"method": "sawada2007", "rt60": 0.3, "distance": distance, "combination": combination}
        | {"system": name, "aligner": name, "sir_improvement": score + noise[k, combination]}
        for distance, scores in ((0.6, near), (1.2, far))
        for k, (name, score) in enumerate(zip(NAMES, scores, strict=False))
        for combination in range(8)
    ]
    example = {"combination": np.arange(8), "envelope_correlation": np.full(8, 0.15)}
    example["posterior_correlation"] = 0.15 + lead + spread * np.tile([-0.1, 0.1], 4)
    results = SimpleNamespace(ok=pd.DataFrame(rows), conditions=["distance"], example=example)
    return "".join(verdict.word[0] for verdict in claims.verdicts(results))


def test_each_claim_is_supported_contradicted_inconclusive_or_not_tested():
    assert judged([8, 6, 10, 12], [3, 6, 9, 11]) == "ssss"
    assert judged([11, 6, 10, 12], [3, 6, 9, 11], lead=-0.02) == "cssc"
    assert judged([8, 11, 10, 12], [9, 10, 9.5, 11]) == "cccs"
    assert judged([10.3, 10, 10, 12], [9.3, 9, 9, 11], spread=3) == "iiii"
    assert judged([8], [3]) == "nnns"


def test_the_pick_rate_counts_pairs_of_bins_in_the_same_order():
    sequences = np.tile(np.random.default_rng(0).random((3, 1, 40)), (1, 5, 1))
    sequences[:2, 3:] = sequences[1::-1, 3:].copy()
    assert pick_rate(sequences) == pytest.approx((3 + 1) / 10)


def test_no_two_systems_look_alike_in_grey():
    looks = plotting.styles(["optimal", "ideal", "tdoa", *map(str, range(40))]).values()
    assert len({(look["marker"], look["linestyle"]) for look in looks}) == 43


def test_the_papers_order_and_rooms(saved):
    table = Results(saved).table
    means = table.groupby("aligner").sir_improvement.mean()
    assert means.optimal > means.posterior > max(means.envelope, 7)
    assert np.allclose(table.rt60_measured, table.rt60, rtol=0.03)
    assert (table.groupby("combination").talkers.nunique() == 1).all()
    assert (table[table.aligner == "optimal"].weighted_error_rate == 0).all()
    assert len(json.loads((saved / "verdicts.json").read_text())) == 4


def test_figures_are_redrawn_from_saved_results_alone(saved, folder):
    shutil.rmtree(folder / "figures")
    assert main(["figures", str(folder)]) == 0
    for name in (f"figure{number}.{kind}" for number in range(2, 7) for kind in ("png", "pdf")):
        assert (folder / "figures" / name).read_bytes() == (saved / "figures" / name).read_bytes()


def test_figure_6_shows_the_means_and_marks_what_is_missing(folder):
    table = tables.read_csv(folder / "results.csv")
    lost = (table.aligner == "tdoa") & (table.rt60 == 0.27) & (table.distance == 1.2)
    table.loc[lost, ["status", "sir_improvement"]] = "failed", np.nan
    table["system"] = table.system.replace("envelope", r"_$\x$")
    (folder / "results.csv").write_text(tables.as_csv(table))
    figure = comparison.draw_scores(Results(folder))
    figure.savefig(io.BytesIO())
    near, far = figure.axes
    expected = table.query("aligner == 'posterior' and distance == 0.6").groupby("rt60")
    assert np.allclose(list(near.containers[1][0].get_ydata()), expected.sir_improvement.mean())

    def crosses(axis):
        return [x for line in axis.lines if line.get_marker() == "x" for x in line.get_xdata()]

    assert not crosses(near) and crosses(far) == pytest.approx([0.27], abs=0.02)
    assert len(figure.legends[0].texts) == 5


def test_audio_is_kept_for_each_system(saved):
    first, last = Results(saved).audio
    assert (first.labels["rt60"], last.labels["rt60"]) == (0.13, 0.27)
    assert list(last.outputs) == ["tdoa", "envelope", "posterior", "optimal"]
    mixture = soundfile.read(last.mixture)[0]
    for paths in (last.references, last.outputs["posterior"]):
        total = sum(soundfile.read(path)[0] for path in paths)
        assert np.linalg.norm(total - mixture) < 0.25 * np.linalg.norm(mixture)


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("config.yaml", ("format_version: 1", "format_version: 99"), "newer bss"),
        ("config.yaml", ("format_version", "["), "damaged"),
        ("results.csv", (",", ";"), "comma-separated"),
    ],
)
def test_unreadable_results_say_why(folder, capsys, name, change, message):
    (folder / name).write_text((folder / name).read_text().replace(*change))
    assert main(["figures", str(folder)]) == 1
    assert message in capsys.readouterr().err


def test_the_map_from_the_paper_to_the_code_is_current():
    page = (ROOT / "docs/reproduction.md").read_text(encoding="utf-8")
    entries = re.findall(r"\| `(\S+\.py)` \| `(\w+)` \|", page)
    assert len(entries) > 15
    for file, name in entries:
        assert re.search(rf"^(def|class) {name}\b", (ROOT / file).read_text(), re.M), (file, name)
