"""What a recorder's offset, drift and gain step cost, with and without `bss.synchronise`."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from ..presentation import plotting
from ..presentation.comparison_tables import INTERVALS, score_label, tables
from ..presentation.exhibits import Plot
from ..presentation.statistics import intervals
from ..results import Results

__all__ = ["plots", "tables"]

FAULTS = {"offset": "Offset (s)", "drift": "Drift (ppm)", "gain_step": "Gain step (dB)"}


def plots(results: Results) -> Iterator[Plot]:
    if results.score:
        yield Plot("faults", f"{score_label(results)}: means, with {INTERVALS}.", draw_faults)


def draw_faults(results: Results) -> Figure:
    """A panel for each fault, over the rows that have no other."""
    rows, score, handles = results.ok, str(results.score), {}
    sizes = rows.reindex(columns=list(FAULTS)).fillna(0)
    figure, axes = plotting.panels(len(FAULTS), sharey=True)
    for axis, (fault, label) in zip(axes, FAULTS.items(), strict=True):
        alone = (sizes.drop(columns=fault) == 0).all(axis=1)
        values = sorted(set(sizes[fault][alone]))
        placed = rows[alone].assign(x=sizes[fault][alone].map(values.index))
        for system, look in plotting.styles(results, results.systems).items():
            means = intervals(placed[placed.system == system], score, ["x"]).sort_values("x")
            handles[plotting.title(results, system)] = axis.errorbar(
                means.x, means["mean"], means.high - means["mean"], capsize=1.5, **look
            )
        axis.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        axis.set_xlabel(label)
        axis.grid(axis="y")
    axes[0].set_ylabel(plotting.plain(score_label(results)))
    plotting.legend(figure, handles)
    return figure
