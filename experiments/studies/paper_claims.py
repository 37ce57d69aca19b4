"""The claims of the 2007 paper, in its own words, judged by paired 95% intervals.

A difference counts only if its interval leaves out zero. Where one condition of many could
contradict a claim, it must also pass Holm's correction. The claims are about four aligners in
twelve conditions, so a sweep that lacks any of them tests none.
"""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from ..presentation.exhibits import Verdict
from ..presentation.statistics import LEVEL, intervals, scene_columns, tested, units
from ..results import Results
from ..support.settings import lookup

ALIGNERS = ["posterior", "optimal", "tdoa", "envelope"]
CONDITIONS = set(product([0.13, 0.2, 0.27, 0.32, 0.38, 0.45], [0.6, 1.2]))  # seconds, metres
SET_UP: dict[str, Any] = {"talkers.count": 4, "array.microphones": 3, "duration": 6}
SET_UP |= dict.fromkeys(["noise.snr", "talkers.overlap", "array.positions"])
SET_UP |= dict.fromkeys(["talkers.levels", "talkers.sway", "talkers.walk", "withhold_count"], 0)
SET_UP |= dict.fromkeys(["recorders.offset", "recorders.drift", "recorders.gain_step"], 0)
NEAR, DRY = 0.6, 0.13  # the paper's "short distance" and "low reverberant"
MANY = 0.5  # the share of the conditions that counts as "many cases"
MODERATE = 0.5  # the share of Optimal's SIR improvement, in dB, that counts as "moderately well"
KINDS = ("posterior", "envelope")
CLAIMS = {  # the claim, and its test
    "best": (
        "“Posterior” performed the best among the practical solutions [...] in all cases.",
        "Supported if Posterior leads both TDOA and Envelope in every condition; contradicted if it"
        " trails either in any.",
    ),
    "moderate": (
        "“TDOA” performed moderately well in short distance (60 cm) or low reverberant (130 ms)"
        " cases.",
        "Supported if, in each of those seven conditions, TDOA gains more than half of Optimal's"
        " SIR improvement; contradicted if it gains less in any.",
    ),
    "far": (
        "“TDOA” [...] did not perform well under reverberant conditions with a distance of 120 cm.",
        "Supported if TDOA falls further short of Optimal in those five conditions than in the"
        " other seven; contradicted if it falls less short.",
    ),
    "envelope": (
        "“Envelope” did not perform so well in many cases.",
        "Supported if it trails Posterior in at least half of the conditions; contradicted if it"
        " leads in more than half.",
    ),
    "correlation": (
        "The posterior probability sequences resulted in higher correlation coefficients for the"
        " same source.",
        "Supported if, with section 4's three talkers and two microphones, the mean coefficient"
        " over all pairs of optimally aligned bins is higher for posteriors than for envelopes;"
        " contradicted if it is lower. The table adds the sweep's own scenes, and how often a pair"
        " of bins picks the right permutation.",
    ),
}
UNTESTED = (
    "It needs the paper's set-up: its four aligners at their defaults, in all twelve conditions,"
    " with 6 s of four talkers on three microphones."
)


def verdicts(results: Results) -> Iterator[Verdict]:
    """One for each claim."""
    rows, by = _in_the_papers_set_up(results), results.conditions
    scores = by_aligner(rows, by, ALIGNERS)
    if scores.empty or set(zip(scores.rt60, scores.distance, strict=True)) != CONDITIONS:
        yield from (Verdict(*claim, None, UNTESTED) for claim in CLAIMS.values())
        return
    is_hard = (scores.distance > NEAR) & (scores.rt60 > DRY)
    yield posterior_is_best(scores, by, CLAIMS["best"])
    yield _tdoa_does_moderately_well(scores[~is_hard], by)
    yield _tdoa_needs_a_direct_path(scores, is_hard)
    yield _envelope_is_often_poor(scores, by)
    yield _posteriors_correlate_better(rows, results.example)


def as_published(results: Results) -> pd.DataFrame:
    """The rows of the 2007 method, with its classifier and aligners at their defaults."""
    rows = results.ok
    if "system" not in rows:
        return rows[:0]
    usual = [name for name in results.systems if results.system(name).at_defaults]
    return rows[(rows.method == "sawada2007") & rows.system.isin(usual)]


def by_aligner(rows: pd.DataFrame, by: list[str], aligners: list[str]) -> pd.DataFrame:
    """SIR improvements, a column per aligner, over the scenes that all of them finished."""
    if "sir_improvement" not in rows or not set(aligners) <= set(rows.aligner):
        return pd.DataFrame()
    scenes = rows.groupby([*scene_columns(rows, by), "aligner"], dropna=False, sort=False)
    return scenes.sir_improvement.mean().unstack(sort=False)[aligners].dropna().reset_index()


def posterior_is_best(scores: pd.DataFrame, by: list[str], claim: tuple[str, str]) -> Verdict:
    rivals = ["tdoa", "envelope"]
    scores = scores.melt(list(scores.columns.drop(rivals)), rivals, var_name="over")
    leads = tested(scores.assign(lead=scores.posterior - scores.value), "lead", ["over", *by])
    ahead, behind = _above(leads), _below(leads)
    evidence = (
        f"Of {len(leads)} comparisons, it leads in {ahead.sum()} and trails in {behind.sum()}."
    )
    return _judged(claim, ahead.all(), behind.any(), evidence, leads)


def _in_the_papers_set_up(results: Results) -> pd.DataFrame:
    rows = as_published(results)
    if not {"rt60", "distance"} <= set(results.conditions) or {"case", "variant"} & set(rows):
        return rows[:0]
    rows = rows[pd.MultiIndex.from_frame(rows[["rt60", "distance"]]).isin(list(CONDITIONS))]
    for key, value in SET_UP.items():
        if key in rows:
            rows = rows[rows[key].isna() | (rows[key] == value)]
        elif lookup(results.settings, key) != value:
            return rows[:0]
    return rows


def _tdoa_does_moderately_well(scores: pd.DataFrame, by: list[str]) -> Verdict:
    margins = tested(scores.assign(margin=scores.tdoa - MODERATE * scores.optimal), "margin", by)
    means = scores.groupby(by, sort=False, dropna=False)[["tdoa", "optimal"]].mean()
    margins.insert(len(by), "share", shares := (means.tdoa / means.optimal).to_numpy())
    above, below = _above(margins), _below(margins)
    evidence = (
        f"It gains {shares.min():.0%} to {shares.max():.0%} of what Optimal does: clearly more than"
        f" half in {above.sum()} of {len(margins)} conditions, and clearly less in {below.sum()}."
    )
    return _judged(CLAIMS["moderate"], above.all(), below.any(), evidence, margins)


def _tdoa_needs_a_direct_path(scores: pd.DataFrame, is_hard: pd.Series) -> Verdict:
    scores = scores.assign(shortfall=scores.optimal - scores.tdoa, hard=is_hard)
    each = scores.pivot_table("shortfall", [*units(scores), "talkers"], "hard")
    growth = (each[True] - each[False]).rename("growth").reset_index()
    found = intervals(growth.assign(all=""), "growth", ["all"]).iloc[0]
    means = scores.groupby("hard")[["tdoa", "optimal", "shortfall"]].mean()
    evidence = (
        f"It trails Optimal by {means.shortfall[True]:.2f} dB there and by"
        f" {means.shortfall[False]:.2f} dB in near or dry rooms, a difference of"
        f" {_interval(found, 2)} dB."
    )
    table = means.rename({False: "near or dry", True: "far and reverberant"})
    return _judged(
        CLAIMS["far"], found.low > 0, found.high < 0, evidence, table.reset_index(names="rooms")
    )


def _envelope_is_often_poor(scores: pd.DataFrame, by: list[str]) -> Verdict:
    gaps = intervals(scores.assign(gap=scores.posterior - scores.envelope), "gap", by)
    behind, ahead = gaps.low > 0, gaps.high < 0
    evidence = f"Of {len(gaps)} conditions, it trails in {behind.sum()} and leads in {ahead.sum()}."
    return _judged(CLAIMS["envelope"], behind.mean() >= MANY, ahead.mean() > MANY, evidence, gaps)


def _posteriors_correlate_better(rows: pd.DataFrame, example: dict) -> Verdict:
    claim = CLAIMS["correlation"]
    measures = [f"{kind}_{what}" for what in ("correlation", "pick_rate") for kind in KINDS]
    columns = ["combination", "talkers", *measures]
    section_4 = pd.DataFrame({name: example[name] for name in columns if name in example})
    if "combination" not in section_4:
        return Verdict(*claim, None, "It needs the scenes of section 4.")
    both = pd.concat([section_4.assign(scenes="section 4"), rows.assign(scenes="this sweep")])
    both = both.reindex(columns=dict.fromkeys(["scenes", *units(rows), *columns]))
    both["lead"] = both.posterior_correlation - both.envelope_correlation
    leads = intervals(both, "lead", ["scenes"]).set_index("scenes")
    evidence = "; ".join(f"{name}: {_interval(lead, 3)}" for name, lead in leads.iterrows())
    evidence = f"Posteriors less envelopes, in the scenes of {evidence}."
    table = both.groupby("scenes", sort=False)[measures].mean().reset_index()
    lead = leads.loc["section 4"]
    return _judged(claim, lead.low > 0, lead.high < 0, evidence, table)


def _above(table: pd.DataFrame) -> pd.Series:
    """A claim about every condition needs each to pass, so this needs no correction."""
    return table.low > 0


def _below(table: pd.DataFrame) -> pd.Series:
    return (table["mean"] < 0) & (table.p_holm < 1 - LEVEL)


def _judged(
    claim: tuple[str, str], supported: bool, contradicted: bool, evidence: str, table: pd.DataFrame
) -> Verdict:
    holds = bool(supported) if supported or contradicted else None
    records = json.loads(table.to_json(orient="records", double_precision=5))
    return Verdict(*claim, holds, evidence, records, inconclusive=holds is None)


def _interval(row: pd.Series, decimals: int) -> str:
    ends = f" ({row.low:.{decimals}f} to {row.high:.{decimals}f})" if pd.notna(row.low) else ""
    return f"{row['mean']:.{decimals}f}{ends}"
