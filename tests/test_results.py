"""From saved results to intervals, tables, verdicts and figures."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from bss.experiments.presentation import comparison, plotting
from bss.experiments.results import Results
from bss.experiments.studies import paper_claims as claims
from bss.experiments.support import tables
from bss.experiments.support.latex import as_latex
from bss.experiments.trials.first_stage import mean_correlations, pick_rate
from sweeping import sweep

from bss.cli import main

pytestmark = pytest.mark.usefixtures("no_workers")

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
    assert latex in as_latex(table, "caption")


def judged(near, far, lead=0.02, spread=0.1, change=lambda table: table, **settings):
    """Scores are those of TDOA, Envelope, Posterior and Optimal, with noise over combinations."""
    noise = np.random.default_rng(0).normal(0, spread, (4, 8))
    noise -= noise.mean(axis=1, keepdims=True)
    rows = [
        {"method": "sawada2007", "rt60": rt60, "distance": distance, "combination": combination}
        | {"system": name, "aligner": name, "sir_improvement": score + noise[k, combination]}
        | {"talkers": f"group {combination}", "status": "ok"}
        for rt60 in (0.13, 0.2, 0.27, 0.32, 0.38, 0.45)
        for distance in (0.6, 1.2)
        for k, (name, score) in enumerate(
            zip(NAMES, near if distance == 0.6 or rt60 == 0.13 else far, strict=False)
        )
        for combination in range(8)
    ]
    results = Results(ROOT / "results/paper")
    results.table = change(pd.DataFrame(rows))
    results.config["settings"] |= settings
    results.example = {"combination": np.arange(8), "envelope_correlation": np.full(8, 0.15)}
    results.example["posterior_correlation"] = 0.15 + lead + spread * np.tile([-0.1, 0.1], 4)
    return "".join(verdict.word[0] for verdict in claims.verdicts(results))


AS_CLAIMED = [8, 6, 10, 12], [3, 6, 9, 11]


def test_each_claim_is_supported_contradicted_or_inconclusive():
    assert judged(*AS_CLAIMED) == "sssss"
    assert judged([11, 6, 10, 12], [3, 6, 9, 11], lead=-0.02) == "csssc"
    assert judged([5, 11, 10, 12], [9, 10, 9.5, 11]) == "ccccs"
    assert judged([6, 6, 6, 12], [5, 5, 5, 11], spread=3) == "iiiii"
    assert judged([11.9, 6, 12, 12], [11.4, 6, 12, 12])[2] == "c"  # worse, and yet well
    assert judged([10, 6, 12, 15], [1, 2, 3, 5])[2] == "s"


def test_a_claim_is_judged_only_on_the_conditions_that_it_names():
    def two_rooms(table):
        return table.query("distance == 0.6 and rt60 in (0.13, 0.27)")

    def another_room_where_tdoa_wins(table):
        extra = table[table.rt60 == 0.2].assign(rt60=0.6)
        extra.loc[extra.aligner == "tdoa", "sir_improvement"] += 20
        return pd.concat([table, extra], ignore_index=True)

    assert judged(*AS_CLAIMED, change=two_rooms) == judged([8], [3]) == "nnnnn"
    assert judged(*AS_CLAIMED, change=lambda table: table[1:]) == "nnnnn"
    assert judged(*AS_CLAIMED, method={"name": "another"}) == "ssssn"
    assert judged(*AS_CLAIMED, duration=2.0) == judged(*AS_CLAIMED, noise={"snr": 0}) == "nnnnn"
    assert judged(*AS_CLAIMED, change=another_room_where_tdoa_wins) == "sssss"


def test_the_pick_rate_counts_pairs_of_bins_in_the_same_order():
    sequences = np.tile(np.random.default_rng(0).random((3, 1, 40)), (1, 5, 1))
    sequences[:2, 3:] = sequences[1::-1, 3:].copy()
    assert pick_rate(sequences) == pytest.approx((3 + 1) / 10)


def test_no_two_systems_look_alike_in_grey():
    looks = plotting.styles(
        Results(ROOT / "results/regimes"), ["ideal", "tdoa", *map(str, range(41))]
    ).values()
    assert len({(look["marker"], look["linestyle"]) for look in looks}) == 43


def test_the_papers_order_and_rooms(saved):
    table = Results(saved).table
    means = table.groupby("aligner").sir_improvement.mean()
    assert means.optimal > means.posterior > max(means.envelope, 7)
    assert np.allclose(table.rt60_measured, table.rt60, rtol=0.03)
    assert (table.groupby("combination").talkers.nunique() == 1).all()
    assert (table[table.aligner == "optimal"].weighted_error_rate == 0).all()
    assert len(json.loads((saved / "verdicts.json").read_text())) == 5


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


def test_a_condition_that_is_null_has_its_points(folder):
    results = Results(folder)
    results.table["noise.snr"] = np.where(results.table.pop("rt60") == 0.13, np.nan, 10)
    results.config["conditions"] = ["noise.snr"]
    (axis,) = comparison.draw_scores(results).axes
    assert np.isfinite(np.array(axis.containers[0][0].get_xdata(), float)).sum() == 2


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
        ("config.yaml", ("format_version: 2", "format_version: 99"), "newer bss"),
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


def test_no_p_value_is_shown_as_zero():
    table = pd.DataFrame({"p": [0.0, 0.0009, 0.001, None], "p_holm": [1.0, 1.0, 1.0, 1.0]})
    p, holm = zip(*tables.formatted(table)[1:], strict=True)
    assert p == ("< 0.001", "< 0.001", "0.001", "-") and set(holm) == {"1.000"}
