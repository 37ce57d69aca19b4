"""Means and paired differences, with intervals that respect the reuse of talkers.

The same combinations of talkers are heard in every condition, so rows are not independent. Each
combination is first averaged to one value, and Student's 95% interval is taken over those.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def intervals(rows: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """For each group: its `by` columns, then `mean`, `low`, `high` and `combinations`.

    One combination gives no interval.
    """
    units = rows.groupby([*by, *_unit(rows)], sort=False, dropna=False)[column].mean()
    groups = units.reset_index().groupby(by, sort=False, dropna=False)[column]
    mean, count = groups.mean(), groups.count()
    margin = stdtrit(np.maximum(count - 1, 1), 0.975) * groups.std() / np.sqrt(count)
    columns = {"mean": mean, "low": mean - margin, "high": mean + margin, "combinations": count}
    return pd.DataFrame(columns).reset_index()


def differences(
    rows: pd.DataFrame, column: str, baseline: str, conditions: list[str]
) -> pd.DataFrame:
    """The other systems' rows, with `column` less the baseline's on the same scene."""
    scene = [*conditions, *_unit(rows)]
    base = rows.loc[rows.system == baseline, [*scene, column]].rename(columns={column: "baseline"})
    paired = rows[rows.system != baseline].merge(base, on=scene)
    return paired.assign(**{column: paired[column] - paired.baseline})


def _unit(rows: pd.DataFrame) -> list[str]:
    """Another seed draws other talkers."""
    return [column for column in ("seed", "combination") if column in rows]
