"""Means and paired differences, with intervals that respect the reuse of talkers.

The same combinations of talkers are heard in every condition and from every random start, so each
combination is first averaged to one value. talker_effects.py then allows for the talkers that
combinations have in common.
"""

import numpy as np
import pandas as pd

from .talker_effects import estimate

LEVEL = 0.95


def intervals(rows: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """For each group: its `by` columns, then `mean`, `low`, `high` and `combinations`.

    One combination gives no interval.
    """
    return _estimates(rows, column, by).drop(columns="p")


def tested(rows: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """The `intervals` of differences, with their `p` against zero, and Holm's `p_holm`."""
    table = _estimates(rows, column, by)
    rising = table.p.dropna().sort_values()
    return table.assign(p_holm=(rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1))


def differences(
    rows: pd.DataFrame, column: str, baseline: str, conditions: list[str]
) -> pd.DataFrame:
    """The other systems' rows, with `column` less the baseline's on the same scene."""
    scene = scene_columns(rows, conditions)
    base = rows[rows.system == baseline].groupby(scene, dropna=False)[column].mean()
    paired = rows[rows.system != baseline].merge(base.rename("baseline").reset_index(), on=scene)
    return paired.assign(**{column: paired[column] - paired.baseline})


def units(rows: pd.DataFrame) -> list[str]:
    """The columns that tell combinations apart. Another seed or corpus has other talkers."""
    return [column for column in ("corpus.path", "seed", "combination") if column in rows]


def scene_columns(rows: pd.DataFrame, conditions: list[str]) -> list[str]:
    """Those in which two rows must agree to be paired."""
    known = rows.columns.intersection(["scene_id", "talkers"])
    return list(dict.fromkeys([*conditions, *units(rows), *known]))


def _estimates(rows: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    numbered = {"sort": False, "dropna": False}
    groups = rows.groupby(by, **numbered).ngroup().to_numpy()
    combinations = rows.groupby(units(rows), **numbered).ngroup().to_numpy()
    scores = rows[column].to_numpy(float)
    talkers = rows.reindex(columns=["talkers"]).talkers.to_numpy()
    _, firsts = np.unique(groups, return_index=True)
    lines = []
    for group in groups[firsts]:
        own = np.flatnonzero((groups == group) & ~np.isnan(scores))
        parts = [own[combinations[own] == number] for number in np.unique(combinations[own])]
        heard = tuple(_names(talkers[part]) or frozenset([f"#{part[0]}"]) for part in parts)
        found = estimate(np.array([scores[part].mean() for part in parts]), heard, LEVEL)
        ends = found.mean - found.margin, found.mean + found.margin
        lines.append((found.mean, *ends, len(parts), found.p))
    table = pd.DataFrame(lines, columns=["mean", "low", "high", "combinations", "p"])
    return pd.concat([rows[by].iloc[firsts].reset_index(drop=True), table], axis=1)


def _names(labels: np.ndarray) -> frozenset[str]:
    """Of everyone in these values of the column `talkers`."""
    return frozenset(
        name for label in set(labels) if isinstance(label, str) for name in label.split(" + ")
    )
