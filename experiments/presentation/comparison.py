"""The figures of any sweep that compares methods or aligners."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas.api.types import is_numeric_dtype

from ..cell import NOT_APPLICABLE
from ..results import SCORES, Results
from . import plotting
from .comparison_tables import INTERVALS, paired_caption, paired_rows, score_label, tables
from .exhibits import Plot
from .statistics import intervals

__all__ = ["plots", "tables"]

MAX_PANELS = 12
BANDS = 32  # of the figure of errors by frequency


def plots(results: Results, name: str = "scores") -> Iterator[Plot]:
    """The score by condition (under this name), paired differences, and aligners' errors."""
    if results.score:
        yield Plot(name, f"{score_label(results)}: means, with {INTERVALS}.", draw_scores)
    if results.score == "image_sdr" and "image_sir" in results.scores:
        caption = f"{SCORES['image_sir']}: means, with {INTERVALS}."
        yield Plot("image_sir", caption, partial(draw_scores, score="image_sir"))
    if paired_rows(results) is not None:
        yield Plot("paired", paired_caption(results), draw_paired)
    for key in _swept_parameters(results):
        caption = f"{score_label(results)} against {key}: means over all scenes, with {INTERVALS}."
        yield Plot(re.sub(r"\W", "_", key), caption, partial(draw_parameter, key=key))
    if not _diagnosed(results).empty:
        caption = "The share of classes that each aligner places otherwise than Optimal does."
        yield Plot("permutation_errors", caption, draw_errors)


def draw_scores(results: Results, score: str | None = None) -> Figure:
    """A line per system against the first condition, and a panel for each value of the others."""
    score = score or results.score
    assert score
    rows = results.table[results.table.status != NOT_APPLICABLE].assign(all="")
    rows["missing"] = ~np.isfinite(rows[score])
    across, others = _layout(results)
    groups = list(rows.groupby(others or ["all"], sort=False, dropna=False))
    figure, axes = plotting.panels(len(groups), sharey=True)
    looks = plotting.styles(results, [s for s in results.systems if s in set(rows.system)])
    places = _places(rows[across])
    if not is_numeric_dtype(rows[across]):  # nothing lies between two cases
        looks = {system: look | {"linestyle": ""} for system, look in looks.items()}
    for axis, (values, panel) in zip(axes, groups, strict=True):
        placed = panel.assign(x=panel[across].map(str).map(places))
        _draw_lines(axis, placed, score, looks, places)
        axis.set_title(plotting.condition_title(dict(zip(others, values, strict=False))))
        _label_places(axis, across, rows[across], places)
        if axis.get_subplotspec().is_first_col():
            axis.set_ylabel(plotting.plain(SCORES.get(score, score)))
    handles = {
        plotting.title(results, system): Line2D([], [], **look) for system, look in looks.items()
    }
    if rows.missing.any():
        handles["cells missing"] = Line2D([], [], color="grey", marker="x", linestyle="")
    plotting.legend(figure, handles)
    return figure


def draw_paired(results: Results) -> Figure:
    """Each system's mean difference from the baseline."""
    paired, score = paired_rows(results), results.score
    assert paired is not None and score
    means, looks = intervals(paired, score, ["system"]), plotting.styles(results, results.systems)
    figure, (axis,) = plotting.panels(1, height=0.5 + 0.22 * len(means))
    for y, row in enumerate(means.itertuples()):
        axis.errorbar(row.mean, y, xerr=row.high - row.mean, capsize=2, **looks[row.system])
    axis.axvline(0, color="grey", linewidth=0.8)
    axis.set_yticks(range(len(means)), [plotting.title(results, s) for s in means.system])
    axis.set_ylim(len(means) - 0.5, -0.5)
    axis.set_xlabel(
        f"{score_label(results)}\nrelative to {plotting.title(results, str(results.baseline))}"
    )
    axis.grid(axis="x")
    return figure


def draw_parameter(results: Results, key: str) -> Figure:
    """A line for each system that takes the parameter, and a level for each that does not."""
    rows, score = results.ok, str(results.score)
    families = rows.system.map(lambda name: results.system(name).family(key))
    looks, places = plotting.styles(results, list(families.unique())), _places(rows[key].dropna())
    figure, (axis,) = plotting.panels(1)
    swept = rows.assign(system=families, missing=False)[rows[key].notna()]
    _draw_lines(axis, swept.assign(x=swept[key].map(str).map(places)), score, looks, places)
    for system, level in rows[rows[key].isna()].groupby("system")[score].mean().items():
        axis.plot(axis.get_xlim(), [level] * 2, clip_on=False, **looks[system])
    _label_places(axis, key, swept[key], places)
    axis.set_ylabel(plotting.plain(score_label(results)))
    plotting.legend(figure, {plotting.title(results, s): Line2D([], [], **looks[s]) for s in looks})
    return figure


def _swept_parameters(results: Results) -> list[str]:
    keys = [key for key in results.ok if re.match(r"(method|classifier|aligner)\.", key)]
    return [key for key in keys if results.score and results.ok[key].nunique() > 1]


def draw_errors(results: Results) -> Figure:
    """Permutation errors by frequency, averaged over all scenes."""
    rows, looks = _diagnosed(results), plotting.styles(results, results.systems)
    edges = np.linspace(0, rows.highest_frequency.max(), BANDS + 1)
    figure, (axis,) = plotting.panels(1, height=2.3)
    handles = {}
    for system, group in rows.groupby("system", sort=False):
        errors = [results.array(row, "permutation_errors").mean(axis=0) for row in group.index]
        tops = group.highest_frequency
        hertz = np.concatenate(
            [np.linspace(0, top, len(e)) for top, e in zip(tops, errors, strict=True)]
        )
        wrong = np.histogram(hertz, edges, weights=np.concatenate(errors))[0]
        rates = 100 * wrong / np.where(counts := np.histogram(hertz, edges)[0], counts, np.nan)
        centres = (edges[1:] + edges[:-1]) / 2000
        (handles[plotting.title(results, system)],) = axis.plot(
            centres, rates, markersize=3, **looks[system]
        )
    axis.set(xlabel="Frequency (kHz)", ylabel="Misplaced classes (%)", xlim=(0, edges[-1] / 1000))
    axis.set_ylim(bottom=0)
    axis.grid(axis="y")
    plotting.legend(figure, handles)
    return figure


def _draw_lines(
    axis: Axes, rows: pd.DataFrame, score: str, looks: dict[str, Any], places: dict[str, float]
) -> None:
    """Systems stand slightly apart, so that their intervals do not hide one another."""
    ordered = sorted(places.values())
    gap = min(np.diff(ordered), default=1.0)
    is_joined = any(look["linestyle"] for look in looks.values())
    spacing = gap * min(0.05 if len(places) > 1 and is_joined else 0.14, 0.5 / len(looks))
    for number, (system, look) in enumerate(looks.items()):
        own = rows[rows.system == system]
        if own.empty:
            continue
        shift = spacing * (number - (len(looks) - 1) / 2)
        means = intervals(
            own.assign(**{score: own[score].mask(own.missing)}), score, ["x"]
        ).sort_values("x")
        margin = means.high - means["mean"]
        axis.errorbar(means.x + shift, means["mean"], margin, elinewidth=0.7, capsize=1.5, **look)
        missing = own.x[own.missing].unique() + shift
        floor = axis.get_xaxis_transform()
        axis.plot(missing, 0 * missing + 0.03, "x", color=look["color"], transform=floor)
    axis.set_xlim(ordered[0] - 0.4 * gap, ordered[-1] + 0.4 * gap)
    axis.grid(axis="y")


def _layout(results: Results) -> tuple[str, list[str]]:
    """The condition along x, and those that get panels. Any others are averaged over."""
    table = results.table
    numeric = [
        c for c in results.conditions if is_numeric_dtype(table[c]) and table[c].notna().all()
    ]
    fixed = ["rt60"] if "rt60" in table and not results.conditions else ["all"]
    across = "rt60" if "rt60" in numeric else [*numeric, *results.conditions, *fixed][0]
    others = [condition for condition in results.conditions if condition != across]
    while others and len(table[others].drop_duplicates()) > MAX_PANELS:
        others.pop()
    if "distance" in table and table.distance.nunique(dropna=False) == 1:
        others.append("distance")
    return across, others


def _places(values: pd.Series) -> dict[str, float]:
    """Where each value stands on the x axis: at itself if all are numbers, or else in turn."""
    if is_numeric_dtype(values) and values.notna().all():
        return {str(value): float(value) for value in values.unique()}
    return {str(value): float(n) for n, value in enumerate(values.unique())}


def _label_places(axis: Axes, across: str, values: pd.Series, places: dict[str, float]) -> None:
    scale = plotting.UNITS.get(across, (1,))[0] if is_numeric_dtype(values) else 1
    labels = [plotting.plain(plotting.shown(value * scale)) for value in values.unique()]
    step = 1 + len(labels) // 12 if is_numeric_dtype(values) else 1
    slant: Any = (
        {"rotation": 25, "ha": "right"}
        if sum(map(len, labels[::step])) > min(45, 9 * rcParams["figure.figsize"][0])
        else {}
    )
    axis.set_xticks(list(places.values())[::step], labels[::step], **slant)
    axis.set_xlabel(
        ""
        if across in ("all", "case")
        else plotting.AXES.get(across, across)
        if scale > 1 or across not in plotting.UNITS
        else across
    )


def _diagnosed(results: Results) -> pd.DataFrame:
    rows = results.ok
    if "aligner_seconds" not in rows:
        return rows[:0]
    return rows[rows.aligner_seconds.notna() & (rows.aligner != "optimal")]
