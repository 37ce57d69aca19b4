"""Means and paired differences, with intervals that respect the reuse of talkers.

The same combinations of talkers are heard in every condition, so rows are not independent. Each
combination is first averaged to one value, and Student's 95% interval is taken over those.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from statsmodels.stats.multitest import multipletests

LEVEL = 0.95


def intervals(rows: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """For each group: its `by` columns, then `mean`, `low`, `high` and `combinations`.

    One combination gives no interval.
    """
    means = rows.groupby([*by, *units(rows)], sort=False, dropna=False)[column].mean()
    groups = means.reset_index().groupby(by, sort=False, dropna=False)[column]
    mean, count = groups.mean(), groups.count()
    margin = stdtrit(np.maximum(count - 1, 1), (1 + LEVEL) / 2) * groups.std() / np.sqrt(count)
    columns = {"mean": mean, "low": mean - margin, "high": mean + margin, "combinations": count}
    return pd.DataFrame(columns).reset_index()


def tested(rows: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """The `intervals` of differences, with the paired t-test's `p`, and Holm's `p_holm`."""
    table = intervals(rows, column, by)
    freedom = np.maximum(table.combinations - 1, 1)
    error = (table.high - table["mean"]) / stdtrit(freedom, (1 + LEVEL) / 2)
    ratio = (table["mean"].abs() / error).mask((error == 0) & (table["mean"] == 0), 0)
    table["p"], table["p_holm"] = 2 * stdtr(freedom, -ratio), np.nan
    if (known := table.p.notna()).any():
        table.loc[known, "p_holm"] = multipletests(table.p[known], method="holm")[1]
    return table


def differences(
    rows: pd.DataFrame, column: str, baseline: str, conditions: list[str]
) -> pd.DataFrame:
    """The other systems' rows, with `column` less the baseline's on the same scene."""
    scene = [*conditions, *units(rows)]
    base = rows.loc[rows.system == baseline, [*scene, column]].rename(columns={column: "baseline"})
    paired = rows[rows.system != baseline].merge(base, on=scene)
    return paired.assign(**{column: paired[column] - paired.baseline})


def units(rows: pd.DataFrame) -> list[str]:
    """Another seed draws other talkers."""
    return [column for column in ("seed", "combination") if column in rows]
