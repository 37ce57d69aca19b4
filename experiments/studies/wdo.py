"""The `wdo` experiment: how nearly W-disjoint orthogonal is speech?"""

from collections.abc import Iterator

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...metrics import disjointness, ideal_binary_masks
from ...stft import Stft
from ..cell import Cell, Row
from ..presentation import plotting
from ..presentation.exhibits import Plot, Table, Verdict
from ..presentation.statistics import intervals
from ..results import Results
from ..scenes import Scene
from ..support.settings import Settings, number

PUBLISHED = {2: 0.94, 3: 0.88, 4: 0.83, 5: 0.80, 6: 0.76, 7: 0.73, 8: 0.70}
"""By number of talkers, at 0 dB and 64 ms. Read off Figure 8.4 of S. Rickard, "The DUET blind
source separation algorithm", 2007, which is for TIMIT at 16 kHz."""
PUBLISHED_WINDOW = 0.064
TOLERANCE = 0.04


def compute(cell: Cell, scene: Scene) -> list[Row]:
    """A row for each window and threshold, with the means over the talkers; and the 0 dB sound."""
    usual = number(cell.settings, "window", 0.001, 4, "seconds")
    thresholds = _values(cell.settings, "thresholds", -100, 100)
    rows = []
    for window in sorted({usual, *_values(cell.settings, "windows", 0.001, 4)}):
        stft = Stft.from_seconds(scene.sample_rate, window, window / 2, "hamming")
        sources = stft.forward(scene.references)
        for threshold in sorted({0, *thresholds}) if window == usual else [0]:
            scores = disjointness(sources, ideal_binary_masks(sources, threshold))
            rows.append(
                {
                    "sources": scene.n_sources,
                    "window_ms": 1000 * window,
                    "threshold_db": threshold,
                    "wdo": scores.wdo.mean(),
                    "psr": scores.psr.mean(),
                }
            )
        if window == usual and cell.listen:
            masked = ideal_binary_masks(sources) * stft.forward(scene.mixture[scene.reference])
            rows[-1]["audio"] = stft.inverse(masked, scene.mixture.shape[1])
    return rows


def plots(results: Results) -> Iterator[Plot]:
    """One figure, with a panel for thresholds and one for windows."""
    caption = (
        "WDO of the ideal binary mask, by threshold and by the length of the Hamming window:"
        " means, with 95% intervals over talker combinations."
    )
    yield Plot("wdo", caption, draw)


def tables(results: Results) -> Iterator[Table]:
    """The numbers behind the two panels."""
    by_threshold = _wide(_usual_window(results), "threshold_db", "dB")
    by_threshold.insert(1, "published, 0 dB", by_threshold.sources.map(PUBLISHED))
    yield Table("thresholds", "WDO of the ideal binary mask, by threshold.", by_threshold)
    by_window = _wide(_zero_threshold(results), "window_ms", "ms")
    yield Table("windows", "WDO of the 0 dB mask, by window length.", by_window)


def verdicts(results: Results) -> Iterator[Verdict]:
    """Whether the published curve is reproduced."""
    rows = _zero_threshold(results)
    ours = rows[rows.window_ms == 1000 * PUBLISHED_WINDOW].groupby("sources").wdo.mean()
    curves = ours.reset_index().assign(published=lambda table: table.sources.map(PUBLISHED))
    gap = (curves.wdo - curves.published).abs().max()
    yield Verdict(
        "The WDO of this speech follows the published curve.",
        f"At 0 dB and 64 ms, the mean WDO is within {TOLERANCE} of Rickard's (2007) curve.",
        None if curves.empty else bool(gap <= TOLERANCE),
        "No row has that window." if curves.empty else f"The largest difference is {gap:.3f}.",
        curves.to_dict("records"),
    )


def draw(results: Results) -> Figure:
    """WDO against the number of sources, and against the window's length."""
    figure, (left, right) = plotting.panels(2, sharey=True)
    _draw_curves(left, _usual_window(results), "sources", "threshold_db", "{:g} dB")
    left.plot(PUBLISHED.keys(), PUBLISHED.values(), "k+--", label="published, 0 dB")
    window = 1000 * results.settings["window"]
    left.set(xlabel="Sources", ylabel="WDO", title=f"By threshold, at {window:g} ms", ylim=(0, 1))
    rows = _zero_threshold(results)
    _draw_curves(right, rows, "window_ms", "sources", "{:g} sources")
    right.set(xscale="log", xlabel="Window (ms)", title="By window, at 0 dB")
    right.set_xticks(windows := rows.window_ms.unique(), [f"{each:g}" for each in windows])
    right.minorticks_off()
    for axis in (left, right):
        axis.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=4, columnspacing=1, fontsize=7
        )
    return figure


def _draw_curves(axis: Axes, rows: pd.DataFrame, x: str, each: str, label: str) -> None:
    curves = intervals(rows, "wdo", [each, x]).sort_values(x).groupby(each)
    for index, (value, curve) in enumerate(curves):
        colour = colormaps["viridis"](0.9 * index / max(len(curves) - 1, 1))
        axis.plot(curve[x], curve["mean"], "o-", color=colour, ms=3, label=label.format(value))
        axis.fill_between(curve[x], curve.low, curve.high, color=colour, alpha=0.2, linewidth=0)
    axis.grid(axis="y")


def _values(settings: Settings, key: str, low: float, high: float) -> list[float]:
    values = settings[key] if isinstance(settings[key], list) else [settings[key]]
    return [number({key: value}, key, low, high) for value in values]


def _usual_window(results: Results) -> pd.DataFrame:
    return results.ok[(results.ok.window_ms - 1000 * results.settings["window"]).abs() < 1e-3]


def _zero_threshold(results: Results) -> pd.DataFrame:
    return results.ok[results.ok.threshold_db == 0]


def _wide(rows: pd.DataFrame, column: str, unit: str) -> pd.DataFrame:
    table = rows.pivot_table("wdo", "sources", column)
    return table.rename(columns=lambda value: f"{value:g} {unit}").reset_index()
