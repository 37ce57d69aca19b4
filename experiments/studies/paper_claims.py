"""The four claims of the 2007 paper, in its own words, judged by paired 95% intervals.

A difference counts only if its interval over talker combinations leaves out zero. Where one
condition of many could contradict a claim, it must also pass Holm's correction.
"""

import json
from collections.abc import Iterator

import pandas as pd

from ..presentation.exhibits import Verdict
from ..presentation.statistics import LEVEL, intervals, tested, units
from ..results import Results

NEAR, DRY = 0.6, 0.13  # the paper's "short distance" and "low reverberant", in metres and seconds
MANY = 0.5  # the share of the conditions that counts as "many cases"
KINDS = ("posterior", "envelope")


def verdicts(results: Results) -> Iterator[Verdict]:
    """On the rows of the 2007 method. A claim that they cannot test says so."""
    rows, by = conditions_of(results)
    yield posterior_is_best(rows, by)
    yield _tdoa_needs_a_direct_path(rows, by)
    yield _envelope_is_often_poor(rows, by)
    yield _posteriors_correlate_better(rows, results.example)


def conditions_of(results: Results) -> tuple[pd.DataFrame, list[str]]:
    """The 2007 method's rows, with aligners at their defaults, and what tells conditions apart."""
    rows = results.ok[results.ok.method == "sawada2007"]
    rows = rows[~rows.system.str.contains("adjacent=|harmonic=")]
    options = [c for c in rows if c == "classifier" or c.startswith("method.")]
    by = [*results.conditions, *(column for column in options if rows[column].nunique() > 1)]
    return rows, by or ["method"]


def posterior_is_best(rows: pd.DataFrame, by: list[str]) -> Verdict:
    claim = "“Posterior” performed the best among the practical solutions [...] in all cases."
    test = (
        "Supported if Posterior leads both TDOA and Envelope in every condition; contradicted if it"
        " trails either in any."
    )
    if (scores := _scores(rows, by, ["posterior", "tdoa", "envelope"])).empty:
        return Verdict(claim, test, None, "It needs Posterior, TDOA and Envelope.")
    scores = scores.melt([*scores.columns[:-2]], var_name="over")
    leads = tested(scores.assign(lead=scores.posterior - scores.value), "lead", ["over", *by])
    ahead, behind = leads.low > 0, (leads["mean"] < 0) & (leads.p_holm < 1 - LEVEL)
    evidence = (
        f"Of {len(leads)} comparisons, it leads in {ahead.sum()} and trails in {behind.sum()}."
    )
    return _judged(claim, test, ahead.all(), behind.any(), evidence, leads)


def _tdoa_needs_a_direct_path(rows: pd.DataFrame, by: list[str]) -> Verdict:
    claim = (
        "“TDOA” performed moderately well in short distance (60 cm) or low reverberant (130 ms)"
        " cases, but did not perform well under reverberant conditions with a distance of 120 cm."
    )
    test = "Supported if TDOA falls further short of Optimal in the far, reverberant rooms."
    untested = Verdict(claim, test, None, "It needs TDOA and Optimal in both kinds of room.")
    if not {"rt60", "distance"} <= set(rows.select_dtypes("number")):
        return untested
    rows = rows.assign(hard=(rows.distance > NEAR) & (rows.rt60 > DRY))
    scores = _scores(rows, ["hard", *by], ["tdoa", "optimal"])
    if scores.empty or scores.hard.nunique() < 2:
        return untested
    scores["shortfall"] = scores.optimal - scores.tdoa
    growth = scores.pivot_table("shortfall", units(scores), "hard").diff(axis=1)[True]
    found = intervals(growth.rename("growth").reset_index().assign(all=""), "growth", ["all"]).iloc[
        0
    ]
    means = scores.groupby("hard")[["tdoa", "optimal", "shortfall"]].mean()
    evidence = (
        f"It is {means.shortfall[False]:.2f} dB short when near or dry, and otherwise"
        f" {_interval(found, 2)} dB more."
    )
    table = means.rename({False: "near or dry", True: "far and reverberant"}).reset_index(
        names="rooms"
    )
    return _judged(claim, test, found.low > 0, found.high < 0, evidence, table)


def _envelope_is_often_poor(rows: pd.DataFrame, by: list[str]) -> Verdict:
    claim = "“Envelope” did not perform so well in many cases."
    test = (
        "Supported if it trails Posterior in at least half of the conditions; contradicted if it"
        " leads in more than half."
    )
    if (scores := _scores(rows, by, ["posterior", "envelope"])).empty:
        return Verdict(claim, test, None, "It needs Envelope and Posterior.")
    gaps = intervals(scores.assign(gap=scores.posterior - scores.envelope), "gap", by)
    behind, ahead = gaps.low > 0, gaps.high < 0
    evidence = f"Of {len(gaps)} conditions, it trails in {behind.sum()} and leads in {ahead.sum()}."
    return _judged(claim, test, behind.mean() >= MANY, ahead.mean() > MANY, evidence, gaps)


def _posteriors_correlate_better(rows: pd.DataFrame, example: dict) -> Verdict:
    claim = (
        "The posterior probability sequences resulted in higher correlation coefficients for the"
        " same source."
    )
    test = (
        "Supported if, with section 4's three talkers and two microphones, the mean coefficient"
        " over all pairs of optimally aligned bins is higher for posteriors than for envelopes."
        " The table adds the sweep's own scenes, and how often a pair of bins picks the right"
        " permutation."
    )
    measures = [f"{kind}_{what}" for what in ("correlation", "pick_rate") for kind in KINDS]
    section_4 = pd.DataFrame({c: example[c] for c in ("combination", *measures) if c in example})
    both = pd.concat([section_4.assign(scenes="section 4"), rows.assign(scenes="this sweep")])
    both = both.reindex(columns=["scenes", *units(rows), *measures]).dropna(subset=measures[0])
    if both.empty:
        return Verdict(claim, test, None, "It needs the 2007 method with a named aligner.")
    both["lead"] = both.posterior_correlation - both.envelope_correlation
    leads = intervals(both, "lead", ["scenes"]).set_index("scenes")
    evidence = "; ".join(f"{name}: {_interval(lead, 3)}" for name, lead in leads.iterrows())
    evidence = f"Posteriors less envelopes, in the scenes of {evidence}."
    table = both.groupby("scenes", sort=False)[measures].mean().reset_index()
    if section_4.empty:
        return Verdict(claim, test, None, evidence, _records(table))
    lead = leads.loc["section 4"]
    return _judged(claim, test, lead.low > 0, lead.high < 0, evidence, table)


def _scores(rows: pd.DataFrame, by: list[str], aligners: list[str]) -> pd.DataFrame:
    """SIR improvements, a column per aligner, over the scenes that all of them finished."""
    if "sir_improvement" not in rows or not set(aligners) <= set(rows.aligner):
        return pd.DataFrame()
    scenes = rows.groupby([*by, *units(rows), "aligner"], dropna=False, sort=False)
    return scenes.sir_improvement.mean().unstack(sort=False)[aligners].dropna().reset_index()


def _judged(
    claim: str, test: str, supported: bool, contradicted: bool, evidence: str, table: pd.DataFrame
) -> Verdict:
    holds = bool(supported) if supported or contradicted else None
    return Verdict(claim, test, holds, evidence, _records(table), inconclusive=holds is None)


def _interval(row: pd.Series, decimals: int) -> str:
    ends = f" ({row.low:.{decimals}f} to {row.high:.{decimals}f})" * bool(pd.notna(row.low))
    return f"{row['mean']:.{decimals}f}{ends}"


def _records(table: pd.DataFrame) -> list[dict]:
    return json.loads(table.to_json(orient="records", double_precision=5))
