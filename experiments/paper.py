"""The figures of the 2007 paper, under its own numbers. Figure 1 is a block diagram."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from . import comparison
from .claims import verdicts
from .comparison import tables
from .exhibits import Plot
from .plotting import COLUMN, PAGE
from .results import Results
from .scenes.geometry import microphone_offsets, ring, talker_angles

__all__ = ["plots", "tables", "verdicts"]


def plots(results: Results) -> Iterator[Plot]:
    """Figure 6 and the comparisons first, then Figures 2 to 5."""
    yield from comparison.plots(results, "figure6")
    if results.example:
        yield Plot(
            "figure2",
            "Spectrograms of (a) the sources, (b) the mixtures and (e) the separated signals, over"
            " 60 dB; and the class of each slot (c) before and (d) after alignment by Posterior.",
            draw_spectrograms,
        )
        for name, kind in (("figure3", "envelopes"), ("figure4", "posteriors")):
            caption = (
                f"The {kind} of the separated signals in two bins f and g, and their correlation"
                " coefficients. The bins are the pair nearest to the median."
            )
            yield Plot(name, caption, partial(draw_sequences, kind=kind))
    if results.settings["room"]["model"] == "shoebox":
        yield Plot("figure5", "The simulated set-up, from above.", draw_setup)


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
    figure = Figure(figsize=(PAGE, 6.6), layout="none")
    grid = figure.add_gridspec(4, 1, left=0.06, right=0.99, bottom=0.06, top=0.965, hspace=0.36)
    for place, row in zip(grid, rows, strict=True):
        axes = place.subgridspec(1, len(row), wspace=0.06).subplots(sharey=True)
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
    figure = Figure(figsize=(PAGE, 2.5), layout="none")
    axes = figure.subplot_mosaic(
        [["f", "matrix"], ["g", "matrix"]],
        width_ratios=[3, 1],
        gridspec_kw={"left": 0.07, "right": 0.99, "bottom": 0.16, "top": 0.91, "hspace": 0.4},
    )
    for name, frequency, lines in zip("fg", hertz, sequences.swapaxes(0, 1), strict=True):
        axis = axes[name]
        axis.plot(times, lines.T / (lines.max() if kind == "envelopes" else 1), linewidth=0.8)
        axis.set(xlim=times[[0, -1]], ylim=(-0.03, 1.03), yticks=[0, 1])
        axis.set_title(f"{name} = {frequency:.0f} Hz", loc="left", y=1, pad=4)
        axis.set_ylabel("Envelope" if kind == "envelopes" else "Posterior")
    axes["f"].tick_params(labelbottom=False)
    axes["g"].set_xlabel("Time (s)")
    count = len(sequences)
    _draw_matrix(axes["matrix"], np.corrcoef(sequences[:, 0], sequences[:, 1])[:count, count:])
    return figure


def draw_setup(results: Results) -> Figure:
    """Figure 5, from the settings of the first scene and the distances swept."""
    settings = results.settings
    (width, depth, height), centre = settings["room"]["size"], np.array(settings["room"]["centre"])
    distances = np.sort(results.table.distance.dropna().unique())
    angles, offsets = talker_angles(settings), microphone_offsets(settings)
    figure = Figure(figsize=(COLUMN, 0.85 + COLUMN * min(0.85 * depth / width, 2)))
    axis = figure.subplots()
    axis.add_patch(Rectangle((0, 0), width, depth, fill=False, linewidth=2, clip_on=False))
    for distance in distances:
        axis.add_patch(Circle(centre[:2], distance, fill=False, color="grey", linestyle=":"))
        (talkers,) = axis.plot(
            *(centre + ring(distance, angles)).T[:2], "o", color="C1", markersize=5
        )
        axis.annotate(f"{100 * distance:g} cm", centre[:2] + [distance, 0], ha="center", size=7,
                      bbox={"color": "white", "pad": 0})  # fmt: skip
    for angle, place in zip(angles, centre + ring(distances[-1] + width / 16, angles), strict=True):
        axis.text(*place[:2], f"{angle:g}°", ha="center", va="center")
    (microphones,) = axis.plot(*(centre + offsets).T[:2], ".", color="C0", markersize=3)
    axis.set(xlim=(0, width), ylim=(0, depth), aspect="equal", xlabel="x (m)", ylabel="y (m)")
    times = "-".join(f"{1000 * t:g}" for t in np.unique(results.table.rt60.agg(["min", "max"])))
    axis.set_title(f"{width:g} x {depth:g} x {height:g} m, reverberation time {times} ms")
    spacing = 100 * settings["array"]["spacing"]
    names = [
        f"{len(offsets)} microphones, {spacing:g} cm apart",
        f"Talkers, as high as the array ({centre[2]:g} m)",
    ]
    figure.legend([microphones, talkers], names, loc="outside lower center")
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
