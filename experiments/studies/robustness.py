"""Do the paper's four aligners keep their order outside its set-up?"""

from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from ..presentation import comparison
from ..presentation.comparison import plots
from ..presentation.exhibits import Table, Verdict
from ..presentation.statistics import differences, intervals, scene_columns
from ..results import Results
from .paper_claims import as_published, by_aligner, posterior_is_best

__all__ = ["plots", "tables", "verdicts"]

CLAIM = (
    "Posterior is the best blind aligner in each case of this sweep.",
    "Supported if it leads both TDOA and Envelope in every case; contradicted if it trails either"
    " in any.",
)


def tables(results: Results) -> Iterator[Table]:
    """The order in each case, and then the usual comparison."""
    if (score := results.score) and results.conditions:
        groups = results.ok.groupby(results.conditions, sort=False, dropna=False)
        orders = groups[["system", score, *scene_columns(results.ok, [])]]
        table = orders.apply(lambda rows: _order(results, rows, score)).reset_index(name="order")
        caption = "From best to worst. > marks a lead whose paired 95% interval is above zero."
        yield Table("order", caption, table)
    yield from comparison.tables(results)


def verdicts(results: Results) -> Iterator[Verdict]:
    """Our own claim: the paper's first, carried beyond its set-up."""
    by = results.conditions
    if (scores := by_aligner(as_published(results), by, ["posterior", "tdoa", "envelope"])).empty:
        yield Verdict(*CLAIM, None, "It needs Posterior, TDOA and Envelope at their defaults.")
    else:
        yield posterior_is_best(scores, by, CLAIM)


def _order(results: Results, rows: pd.DataFrame, score: str) -> str:
    ranked = list(rows.groupby("system")[score].mean().sort_values(ascending=False).index)
    words = [results.title_of(ranked[0])]
    for better, worse in pairwise(ranked):
        leads = intervals(differences(rows, score, worse, []), score, ["system"]).set_index(
            "system"
        )
        words += [">" if leads.low[better] > 0 else "~", results.title_of(worse)]
    return " ".join(words)
