"""The claims of the 2007 paper, in its own words, judged by paired 95% intervals.

A difference counts only if its interval leaves out zero. Where some conditions of many could decide
a claim, each must also pass Holm's correction. The claims are about four aligners in twelve
conditions, so a sweep that lacks any of them tests none.
"""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from ..cell import OK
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
        "Supported if, over those five conditions together, TDOA gains less than half of Optimal's"
        " SIR improvement; contradicted if it gains more.",
    ),
    "envelope": (
        "“Envelope” did not perform so well in many cases.",
        "Not so well is taken as worse than Posterior. Supported if it trails Posterior in at least"
        " half of the conditions; contradicted if it leads in more than half.",
    ),
    "correlation": (
        "The posterior probability sequences resulted in higher correlation coefficients for the"
        " same source.",
        "Supported if, with section 4's three talkers and two microphones (assumed at 60 cm and"
        " 130 ms), the mean coefficient over all pairs of optimally aligned bins is higher for"
        " posteriors than for envelopes; contradicted if it is lower. The table adds the sweep's"
        " own scenes, and how often a pair of bins picks the right permutation.",
    ),
}
UNTESTED = (
    "It needs the paper's set-up: its four aligners at their defaults, in all twelve conditions,"
    " with 6 s of four talkers on three microphones, and no row missing."
)


def verdicts(results: Results) -> Iterator[Verdict]:
    """One for each claim."""
    rows, by = _in_the_papers_set_up(results), results.conditions
    scores = by_aligner(rows, by, ALIGNERS)
    is_whole = len(scores) and len(scores) == len(rows[scene_columns(rows, by)].drop_duplicates())
    if (
        not is_whole
        or (rows.status != OK).any()
        or set(zip(scores.rt60, scores.distance, strict=True)) != CONDITIONS
    ):
        yield from (Verdict(*claim, None, UNTESTED) for claim in CLAIMS.values())
        return
    is_hard = (scores.distance > NEAR) & (scores.rt60 > DRY)
    yield posterior_is_best(scores, by, CLAIMS["best"])
    yield _tdoa_does_moderately_well(scores[~is_hard], by)
    yield _tdoa_needs_a_direct_path(scores, is_hard, by)
    yield _envelope_is_often_poor(scores, by)
    yield _posteriors_correlate_better(rows, results)


def as_published(results: Results) -> pd.DataFrame:
    """The rows of the 2007 method, with its classifier and aligners at their defaults."""
    rows = results.table
    if "system" not in rows:
        return rows[:0]
    usual = [name for name in results.systems if results.system(name).at_defaults]
    return rows[
        (rows.method == "sawada2007") & rows.aligner.isin(ALIGNERS) & rows.system.isin(usual)
    ]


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


def _tdoa_needs_a_direct_path(scores: pd.DataFrame, is_hard: pd.Series, by: list[str]) -> Verdict:
    """The evidence adds a weaker reading: that TDOA does worse there than in the other rooms."""
    scores = scores.assign(shortfall=scores.optimal - scores.tdoa, hard=is_hard, all="")
    far = scores[is_hard].assign(margin=scores.tdoa - MODERATE * scores.optimal)
    margin = intervals(far, "margin", ["all"]).iloc[0]
    each = scores.pivot_table("shortfall", ["all", *units(scores), "talkers"], "hard")
    growth = (each[True] - each[False]).rename("growth").reset_index()
    evidence = (
        f"It gains {far.tdoa.mean() / far.optimal.mean():.0%} of what Optimal does, which differs"
        f" from half by {_interval(margin, 2)} dB. It trails Optimal by"
        f" {_interval(intervals(growth, 'growth', ['all']).iloc[0], 2)} dB more than in near or dry"
        " rooms."
    )
    table = far.groupby(by, sort=False, dropna=False)[["tdoa", "optimal"]].mean().reset_index()
    table["share"] = table.tdoa / table.optimal
    return _judged(CLAIMS["far"], margin.high < 0, margin.low > 0, evidence, table)


def _envelope_is_often_poor(scores: pd.DataFrame, by: list[str]) -> Verdict:
    gaps = tested(scores.assign(gap=scores.posterior - scores.envelope), "gap", by)
    behind, ahead = _below(gaps.assign(mean=-gaps["mean"])), _below(gaps)
    evidence = f"Of {len(gaps)} conditions, it trails in {behind.sum()} and leads in {ahead.sum()}."
    return _judged(CLAIMS["envelope"], behind.mean() >= MANY, ahead.mean() > MANY, evidence, gaps)


def _posteriors_correlate_better(rows: pd.DataFrame, results: Results) -> Verdict:
    claim, example = CLAIMS["correlation"], results.example
    measures = [f"{kind}_{what}" for what in ("correlation", "pick_rate") for kind in KINDS]
    columns = ["combination", "talkers", *measures]
    section_4 = pd.DataFrame({name: example[name] for name in columns if name in example})
    first = results.settings  # section 4's scenes take their other settings from the first cell
    method = results.system(rows.system.iloc[0]).plugins["method"]
    is_as_published = (first["method"], first.get("classifier")) == (method, None) and all(
        lookup(first, key) == value for key, value in SET_UP.items()
    )
    if "combination" not in section_4 or section_4.isna().any(axis=None) or not is_as_published:
        return Verdict(*claim, None, "It needs the scenes of section 4, in the paper's set-up.")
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
    ends = f" ({row.low:z.{decimals}f} to {row.high:z.{decimals}f})" if pd.notna(row.low) else ""
    return f"{row['mean']:z.{decimals}f}{ends}"
