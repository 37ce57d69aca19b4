"""The figures of the 2007 paper, under its own numbers. Figure 1 is a block diagram."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from ..presentation import comparison
from ..presentation.comparison import tables
from ..presentation.exhibits import Plot
from ..presentation.plotting import PAGE
from ..results import Results
from ..scenes.geometry import microphone_offsets, ring, talker_angles
from .paper_claims import verdicts

__all__ = ["plots", "tables", "verdicts"]


def plots(results: Results) -> Iterator[Plot]:
    """Figure 6 and the comparisons first, then Figures 2 to 5."""
    yield from comparison.plots(results, "figure6")
    if "pair" in results.example:
        yield Plot(
            "figure2",
            "Spectrograms of (a) the sources, (b) the mixtures and (e) the separated signals, over"
            " 70 dB; and the class of each slot (c) before and (d) after alignment by Posterior.",
            draw_spectrograms,
        )
        for name, kind in (("figure3", "envelopes"), ("figure4", "posteriors")):
            caption = (
                f"The {kind} of the separated signals in two bins, f upwards and g downwards, and"
                f" their correlation coefficients. {_choice_of_bins(results.example)}"
            )
            yield Plot(name, caption, partial(draw_sequences, kind=kind))
    room, talkers = results.settings["room"], results.settings.get("talkers", {})
    is_fixed = "random" not in (room.get("size"), room.get("centre"), talkers.get("angles"))
    if (
        room["model"] == "shoebox"
        and is_fixed
        and {"rt60", "distance"} <= set(results.table.select_dtypes("number"))
    ):
        yield Plot("figure5", "The simulated set-up, from above.", draw_setup)


def _choice_of_bins(example: dict[str, np.ndarray]) -> str:
    if "medians" not in example:  # results of release 0.1.0
        return "The bins are a typical pair, not the best."
    return (
        "Of all pairs from 500 to 2000 Hz and 400 Hz apart, this one is nearest the paper's two"
        f" matrices. It is not typical: the posteriors of {example['rarity'][0]:.1%} of the pairs"
        " correlate as well, and the median coefficient within a source is"
        f" {example['medians'][0]:.2f} for envelopes and {example['medians'][1]:.2f} for"
        " posteriors."
    )


def draw_spectrograms(results: Results) -> Figure:
    """Figure 2."""
    example = results.example
    sources, mixtures, classes = example["sources"], example["mixtures"], example["classes"]
    aligned = np.take_along_axis(example["permutations"].argsort(axis=0).T, classes, axis=1)
    n_sources = len(sources)
    levels = {"cmap": "Greys", "vmin": 0, "vmax": mixtures.max()}
    palette = ListedColormap([f"C{k}" for k in range(n_sources)])
    labels = {"cmap": palette, "vmin": -0.5, "vmax": n_sources - 0.5}
    rows = [
        [(f"(a) Source {k + 1}", source, levels) for k, source in enumerate(sources)],
        [(f"(b) Mixture {j + 1}", mixture, levels) for j, mixture in enumerate(mixtures)],
        [("(c) Classes, bin by bin", classes, labels), ("(d) Classes, aligned", aligned, labels)],
        [(f"(e) Output {k + 1}", mixtures[0] * (aligned == k), levels) for k in range(n_sources)],
    ]
    extent = (*example["times"][[0, -1]], 0, example["frequencies"][-1] / 1000)
    figure = _figure_without_layout(6.6)
    grid = figure.add_gridspec(4, 1, left=0.06, right=0.99, bottom=0.06, top=0.965, hspace=0.36)
    for number, row in enumerate(rows):
        axes = (
            grid[number]
            .subgridspec(1, len(row), wspace=0.06)
            .subplots(sharey=True, squeeze=False)[0]
        )
        for axis, (title, values, look) in zip(axes, row, strict=True):
            axis.imshow(values, extent=extent, interpolation="none", **look)
            axis.set_title(title, y=1, pad=4)
        axes[0].set_ylabel("Frequency (kHz)")
    for axis in axes:
        axis.set_xlabel("Time (s)")
    return figure


def draw_sequences(results: Results, kind: str) -> Figure:
    """Figure 3 or 4, beside the matrix that section 4 gives for it."""
    sequences, times = results.example[kind], results.example["times"]
    hertz = results.example["frequencies"][results.example["pair"]]
    count = len(sequences)
    figure = _figure_without_layout(1 + 0.6 * count)
    axes = figure.subplot_mosaic(
        [[k, "matrix"] for k in range(count)],
        width_ratios=[3, 1],
        gridspec_kw={"left": 0.06, "right": 0.99, "bottom": 0.15, "top": 0.91, "hspace": 0.15},
    )
    heights = sequences / sequences.max(axis=(0, 2), keepdims=True)
    for k, (upper, lower) in enumerate(heights):
        axes[k].fill_between(times, upper, color=f"C{k}", linewidth=0)
        axes[k].fill_between(times, -lower, color=f"C{k}", linewidth=0, alpha=0.55)
        axes[k].set(xlim=times[[0, -1]], ylim=(-1, 1), ylabel=f"Source {k + 1}")
        axes[k].set_yticks([-0.5, 0.5], ["g", "f"])
        axes[k].tick_params(left=False, labelbottom=k == count - 1)
    axes[0].set_title(f"{kind.capitalize()} at f = {hertz[0]:.0f} Hz and g = {hertz[1]:.0f} Hz")
    axes[count - 1].set_xlabel("Time (s)")
    _draw_matrix(axes["matrix"], np.corrcoef(sequences[:, 0], sequences[:, 1])[:count, count:])
    return figure


def draw_setup(results: Results) -> Figure:
    """Figure 5, from the settings of the first scene and the rooms swept."""
    settings = results.settings
    (width, depth, height), centre = settings["room"]["size"], np.array(settings["room"]["centre"])
    distances = np.sort(results.table.distance.dropna().unique())
    angles, offsets = talker_angles(settings), microphone_offsets(settings)
    figure = Figure(figsize=(0.8 * PAGE, 3.5))
    room, array = figure.subplots(1, 2, width_ratios=[2.4, 1])

    room.add_patch(Rectangle((0, 0), width, depth, fill=False, linewidth=2, clip_on=False))
    for distance in distances:
        room.add_patch(Circle(tuple(centre[:2]), distance, fill=False, color="grey", linestyle=":"))
        room.plot(*(centre + ring(distance, angles)).T[:2], "o", color="C1", markersize=5)
        label = {"ha": "center", "size": 7, "bbox": {"color": "white", "pad": 0}}
        room.text(centre[0] + distance, centre[1], f"{100 * distance:g} cm", **label)
    for angle, place in zip(angles, centre + ring(distances[-1] + width / 16, angles), strict=True):
        room.text(*place[:2], f"{angle:g}°", ha="center", va="center")
    room.plot(*(centre + offsets).T[:2], ".", color="C0", markersize=3)
    room.set(xlim=(0, width), ylim=(0, depth), aspect="equal", xlabel="x (m)", ylabel="y (m)")
    times = " to ".join(f"{1000 * t:g}" for t in np.unique(results.table.rt60.agg(["min", "max"])))
    room.set_title(
        f"Room of {width:g} x {depth:g} x {height:g} m, reverberation time {times} ms\n"
        f"Talkers and microphones at a height of {centre[2]:g} m"
    )

    reach = 160 * np.abs(offsets).max()
    array.plot(*(100 * offsets).T[:2], "o", color="C0")
    for channel, place in enumerate(100 * offsets, 1):
        array.annotate(str(channel), place[:2], (0, 4), textcoords="offset points", ha="center")
    array.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    array.set(xlabel="x (cm)", ylabel="y (cm)")
    array.set_title(f"Microphones,\n{100 * np.linalg.norm(offsets[1] - offsets[0]):.3g} cm apart")
    return figure


def _figure_without_layout(height: float) -> Figure:
    """Placing many axes by hand spares drawing them twice."""
    figure = Figure(figsize=(PAGE, height))
    figure.set_layout_engine("none")
    return figure


def _draw_matrix(axis: Axes, matrix: np.ndarray) -> None:
    axis.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, origin="upper", aspect="equal")
    for (i, j), rho in np.ndenumerate(matrix):
        colour = "white" if abs(rho) > 0.65 else "black"
        axis.text(j, i, f"{rho:z.2f}", ha="center", va="center", color=colour)
    numbers = range(1, len(matrix) + 1)
    axis.set_xticks(range(len(matrix)), map(str, numbers))
    axis.set_yticks(range(len(matrix)), map(str, numbers))
    for labels in (axis.get_xticklabels(), axis.get_yticklabels()):
        for k, label in enumerate(labels):
            label.set(color=f"C{k}", weight="bold")
    axis.set(xlabel="Source in bin g", ylabel="Source in bin f", title="Correlation")
    axis.spines[:].set_visible(False)
    axis.tick_params(length=0)
