"""The `ica` experiment: a mixture is more Gaussian than its sources, and ICA undoes that."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from ..cell import Cell, NotApplicable, Row
from ..presentation import comparison, plotting
from ..presentation.exhibits import Plot, Table
from ..results import Results
from ..scenes import Scene
from ..trials import scoring, trial

POINTS = 4000  # in each scatter plot
REACH = 5  # standard deviations that the plots show
SIGNALS = {"sources": "s", "mixtures": "x", "outputs": "y"}


def samples(cell: Cell, scene: Scene) -> Row:
    """Pairs of simultaneous samples, and the kurtosis along each direction of the whitened mix."""
    if scene.images.shape[:2] != (2, 2):
        raise NotApplicable("the picture needs two talkers and two microphones")
    outputs = scoring.matched(scene, trial.run(cell, scene)[0])
    sources, mixtures, outputs = map(_standardised, (scene.references, scene.mixture, outputs))
    powers, axes = np.linalg.eigh(np.cov(mixtures, bias=True))
    white = (axes / np.sqrt(powers)) @ axes.T @ mixtures
    degrees = np.arange(181)
    along = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    step = -(-mixtures.shape[1] // POINTS)

    def directions(signals: np.ndarray) -> np.ndarray:
        """Of the w for which each is w'z."""
        x, y = white @ signals.T
        return np.degrees(np.arctan2(y, x)) % 180

    return {
        "sources": sources[:, ::step].astype(np.float16),
        "mixtures": mixtures[:, ::step].astype(np.float16),
        "outputs": outputs[:, ::step].astype(np.float16),
        "kurtosis": np.array([np.mean((w @ white) ** 4) - 3 for w in along]),
        "true": directions(sources),
        "found": directions(outputs),
    }


def plots(results: Results) -> Iterator[Plot]:
    if results.example:
        caption = (
            "Simultaneous samples of two talkers, of two mixtures of them and of the outputs, each"
            " at unit variance. Below, the excess kurtosis of the whitened mixtures along each"
            " direction w. It is 0 for a Gaussian, and peaks where one talker is heard alone."
        )
        yield Plot("ica", caption, draw)


def tables(results: Results) -> Iterator[Table]:
    """The SIR before and after, and then any comparison of methods."""
    headers = {"input_sir": "Input SIR (dB)", "output_sir": "Output SIR (dB)"}
    if set(headers) <= set(results.ok):
        groups = results.ok.groupby([*results.conditions, "system"], sort=False, dropna=False)
        means = groups[list(headers)].mean().reset_index()
        readable = means.rename(columns=headers | {"case": "Case", "system": "System"})
        yield Table("sir", "Means over random mixing matrices and talkers.", means, readable)
    yield from comparison.tables(results)


def draw(results: Results) -> Figure:
    example = results.example
    figure = Figure(figsize=(plotting.PAGE, 4.3))
    axes = figure.subplot_mosaic([list(SIGNALS), ["kurtosis"] * 3], height_ratios=[3, 2])
    for name, letter in SIGNALS.items():
        axes[name].plot(*example[name], ".", markersize=1.2, alpha=0.5, rasterized=True)
        axes[name].set(xlabel=f"${letter}_1$", ylabel=f"${letter}_2$", title=name.capitalize())
        axes[name].set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), aspect="equal")
        axes[name].locator_params(steps=[2])
    axis, kurtosis = axes["kurtosis"], example["kurtosis"]
    axis.plot(kurtosis)
    true = [axis.axvline(degrees, color="grey", linestyle=":") for degrees in example["true"]]
    heights = np.interp(example["found"], range(len(kurtosis)), kurtosis)
    (found,) = axis.plot(example["found"], heights, "o", color="C1")
    axis.set(xlabel="Direction of $w$ (degrees)", ylabel="Excess kurtosis", xlim=(0, 180))
    axis.set(ylim=(0, 1.15 * kurtosis.max()), xticks=range(0, 181, 30))
    axis.legend([true[0], found], ["a talker alone", "found"], loc="lower left")
    return figure


def _standardised(signals: np.ndarray) -> np.ndarray:
    centred = signals - signals.mean(axis=1, keepdims=True, dtype=float)
    return centred / centred.std(axis=1, keepdims=True)
