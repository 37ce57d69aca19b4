"""Conversations: is the count right, how good is the separation, and who spoke when?"""

from collections.abc import Iterator

from ..presentation import comparison
from ..presentation.comparison import plots
from ..presentation.exhibits import Table
from ..results import SCORES, Results

__all__ = ["plots", "tables"]


def tables(results: Results) -> Iterator[Table]:
    """The count's accuracy, the score and the diarisation error rate; then any comparison."""
    rows = results.ok
    shares = {"counted_right": "Counted right (%)", "diarisation_error_rate": "DER (%)"}
    wanted = dict.fromkeys(["counted_right", results.score, "diarisation_error_rate"])
    groups = rows.groupby(["system", *results.conditions], sort=False, dropna=False)
    means = groups[[column for column in wanted if column in rows]].mean().reset_index()
    readable = means.assign(**{name: 100 * means[name] for name in shares if name in means})
    headers = SCORES | shares | {"system": "System", "talkers.count": "Talkers"}
    caption = "Means over talker combinations. DER is the diarisation error rate, with no collar."
    yield Table("summary", caption, means, readable.rename(columns=headers))
    yield from (table for table in comparison.tables(results) if "paired" in table.name)
