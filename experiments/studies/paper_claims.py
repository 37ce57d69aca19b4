"""The four claims of the 2007 paper, checked against results.

The paper states them in words. The numbers that stand for those words are the constants below.
"""

import json
from collections.abc import Iterator

import pandas as pd

from ..presentation.exhibits import Verdict
from ..results import Results

MODERATE = 0.5  # TDOA does "moderately well" with this share of Optimal's improvement in dB
NEAR, DRY = 0.6, 0.13  # the paper's "short distance" and "low reverberant", in metres and seconds
POOR = 1.0  # Envelope is "poor" this many dB below Posterior
MUCH_BETTER = 1.5  # the ratio of two correlation coefficients


def verdicts(results: Results) -> Iterator[Verdict]:
    """On the rows of the 2007 method. A claim that they cannot test says so."""
    rows = results.ok[results.ok.method == "sawada2007"]
    options = [c for c in rows if c == "classifier" or c.startswith("method.")]
    by = [*results.conditions, *(column for column in options if rows[column].nunique() > 1)]
    by = list(dict.fromkeys([*(c for c in ("distance", "rt60") if c in rows), *by])) or ["method"]
    yield _posterior_is_best(_means(rows, by, ["tdoa", "envelope", "posterior", "optimal"]))
    yield _tdoa_needs_a_direct_path(_means(rows, by, ["tdoa", "optimal"]))
    yield _envelope_is_often_poor(_means(rows, by, ["envelope", "posterior"]))
    yield _posteriors_correlate_better(rows, by)


def _posterior_is_best(means: pd.DataFrame) -> Verdict:
    claim = "Posterior is the best practical aligner in every condition, with Optimal as the bound."
    test = "In mean SIR improvement, Optimal >= Posterior > Envelope and TDOA in every condition."
    if means.empty:
        return Verdict(claim, test, None, "It needs the SIR improvements of all four aligners.")
    best = means.posterior > means[["tdoa", "envelope"]].max(axis=1)
    holds = best & (means.optimal >= means.posterior)
    evidence = f"It holds in {holds.sum()} of {len(holds)} conditions."
    return Verdict(claim, test, bool(holds.all()), evidence, _records(means.assign(holds=holds)))


def _tdoa_needs_a_direct_path(means: pd.DataFrame) -> Verdict:
    claim = "TDOA does moderately well at 60 cm or 130 ms, and badly at 120 cm with reverberation."
    test = (
        f"On average TDOA reaches {MODERATE:.0%} of Optimal's SIR improvement in the near or dry"
        " conditions, and does not in the others."
    )
    untested = Verdict(claim, test, None, "It needs TDOA and Optimal in both kinds of room.")
    if "rt60" not in means or "distance" not in means:
        return untested
    means = means.dropna(subset=["rt60", "distance"])
    easy, share = (means.distance <= NEAR) | (means.rt60 <= DRY), means.tdoa / means.optimal
    if easy.all() or not easy.any():
        return untested
    well, badly = share[easy].mean(), share[~easy].mean()
    evidence = f"It reaches {well:.0%} of Optimal when near or dry, and {badly:.0%} otherwise."
    table = means.assign(near_or_dry=easy, share=share, holds=easy == (share >= MODERATE))
    return Verdict(claim, test, bool(well >= MODERATE > badly), evidence, _records(table))


def _envelope_is_often_poor(means: pd.DataFrame) -> Verdict:
    claim = "Envelope is often poor."
    test = f"It is {POOR:g} dB or more below Posterior in at least half of the conditions."
    if means.empty:
        return Verdict(
            claim, test, None, "It needs the SIR improvements of Envelope and Posterior."
        )
    poor = means.posterior - means.envelope >= POOR
    evidence = (
        f"It is {POOR:g} dB or more below Posterior in {poor.sum()} of {len(poor)} conditions."
    )
    return Verdict(
        claim, test, bool(poor.mean() >= 0.5), evidence, _records(means.assign(poor=poor))
    )


def _posteriors_correlate_better(rows: pd.DataFrame, by: list[str]) -> Verdict:
    claim = "Posterior sequences of one source correlate across bins much better than envelopes."
    test = (
        "Over all pairs of bins, optimally aligned, the mean correlation coefficient of posteriors"
        f" is at least {MUCH_BETTER:g} times that of envelopes."
    )
    kinds = ("posterior", "envelope")
    columns = [f"{kind}{cross}_correlation" for cross in ("", "_cross") for kind in kinds]
    if columns[0] not in rows or rows[columns[0]].isna().all():
        return Verdict(claim, test, None, "It needs the 2007 method with a named aligner.")
    means = rows.groupby(by, dropna=False)[columns].mean()
    posterior, envelope, *others = means.mean()
    evidence = (
        f"The mean coefficients are {posterior:.3f} and {envelope:.3f} within a source, and"
        f" {others[0]:.3f} and {others[1]:.3f} between sources."
    )
    holds = bool(posterior >= MUCH_BETTER * envelope)
    return Verdict(claim, test, holds, evidence, _records(means.reset_index()))


def _means(rows: pd.DataFrame, by: list[str], aligners: list[str]) -> pd.DataFrame:
    """Mean SIR improvements, a column per aligner, over the scenes that all of them finished."""
    if "sir_improvement" not in rows or not set(aligners) <= set(rows.aligner):
        return pd.DataFrame()
    scenes = rows.groupby([*by, "combination", "aligner"], dropna=False).sir_improvement.mean()
    return scenes.unstack()[aligners].dropna().groupby(by, dropna=False).mean().reset_index()


def _records(table: pd.DataFrame) -> list[dict]:
    return json.loads(table.to_json(orient="records", double_precision=5))
