"""The `regimes` experiment: the usual comparison of methods, and the beamformers' patterns."""

from collections.abc import Iterator

import numpy as np
from matplotlib.colors import Normalize, TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...methods.beamforming import LOADING, delay_and_sum_weights, mvdr_weights, steering_vectors
from ...stft import Stft
from ..cell import FAILED, Cell, NotApplicable, Row
from ..presentation import comparison, plotting
from ..presentation.exhibits import Plot, Table
from ..results import SCORES, Results
from ..scenes import Scene

BEAMFORMERS = {"delay_and_sum": "Delay-and-sum", "mvdr": "MVDR"}
FLOOR = -30  # dB


def beam_patterns(cell: Cell, scene: Scene) -> Row:
    """The (bins, azimuths) gain of each beamformer, steered at the first talker."""
    if scene.microphones is None or scene.directions is None:
        raise NotApplicable("beam patterns need the positions of the microphones and talkers")
    stft = Stft.from_seconds(scene.sample_rate, 0.032, 0.008)
    frequencies, azimuths = stft.frequencies(scene.sample_rate), np.arange(361)
    look = steering_vectors(scene.microphones, scene.directions[:1], frequencies)
    waves = steering_vectors(scene.microphones, azimuths, frequencies)
    weights = {
        "delay_and_sum": delay_and_sum_weights(look),
        "mvdr": mvdr_weights(look, stft.forward(scene.mixture), LOADING),
    }
    gains = {name: np.abs(rows @ waves)[:, 0].astype(np.float16) for name, rows in weights.items()}
    return gains | {
        "frequencies": frequencies,
        "azimuths": azimuths,
        "directions": scene.directions,
    }


def plots(results: Results) -> Iterator[Plot]:
    """Scores by regime and reverberation time, and the beam patterns."""
    if results.score:
        score = SCORES.get(results.score, results.score)
        caption = f"Mean {score}. Bold: the best without seeing the sources."
        if not results.failed.empty:
            caption += " A star marks a mean that lacks failed cells."
        yield Plot("scores", caption, draw_scores)
    if results.example:
        caption = "Gain for a plane wave, with the beam on the first talker of the first scene."
        yield Plot("beam_patterns", caption, draw_beam_patterns)


def tables(results: Results) -> Iterator[Table]:
    """Only those by condition: a mean over regimes would favour methods that skip the hard one."""
    return (table for table in comparison.tables(results) if "condition" in table.name)


def draw_scores(results: Results) -> Figure:
    """A grid of methods against reverberation times for each regime. Lines would be too many."""
    rows, score = results.table, str(results.score)
    others = [condition for condition in results.conditions if condition != "rt60"]
    rows = rows.assign(rt60=rows.get("rt60", np.nan))
    panels = list(rows.groupby(others, sort=False, dropna=False))
    systems = results.systems
    figure, axes = plotting.panels(len(panels), height=0.6 + 0.2 * len(systems), sharey=True)
    norm = Normalize(0, 20)
    for axis, (values, panel) in zip(axes, panels, strict=True):
        means = panel.groupby(["system", "rt60"], dropna=False)[score].mean().unstack("rt60")
        means = means.reindex(systems)
        failed = {
            (systems.index(row.system), row.rt60)
            for row in panel[panel.status == FAILED].itertuples()
        }
        best = means.drop([name for name in systems if results.system(name).oracle]).max()
        image = axis.imshow(means, norm=norm, cmap="Blues", origin="upper")
        for (y, x), mean in np.ndenumerate(means):
            axis.text(
                x,
                y,
                ("n/a" if np.isnan(mean) else f"{mean:z.1f}")
                + "*" * ((y, means.columns[x]) in failed),
                color="grey" if np.isnan(mean) else "white" if norm(mean) > 0.6 else "black",
                weight="bold" if mean == best.iloc[x] else "normal",
                ha="center",
                va="center_baseline",
            )
        title = plotting.condition_title(dict(zip(others, values, strict=True)))
        axis.set(title=title.replace(": ", "\n"), xlabel=plotting.AXES["rt60"])
        axis.set_xticks(range(means.shape[1]), [f"{1000 * rt60:g}" for rt60 in means])
        axis.set_yticks(
            range(len(systems)), [plotting.title(results, system) for system in systems]
        )
        axis.tick_params(length=0)
        axis.spines[:].set_visible(False)
    figure.colorbar(
        image,
        ax=axes,
        label=SCORES.get(score, score),
        extend="both",
        aspect=30,
        ticks=range(0, 21, 5),
    )
    return figure


def draw_beam_patterns(results: Results) -> Figure:
    """Gain by direction and frequency."""
    example = results.example
    target, *others = directions = example["directions"] % 360
    figure, axes = plotting.panels(len(BEAMFORMERS), height=2.3, sharey=True)
    norm = TwoSlopeNorm(0, FLOOR, 10)
    for axis, (name, title) in zip(axes, BEAMFORMERS.items(), strict=True):
        decibels = 20 * np.log10(np.maximum(example[name].astype(float), 10 ** (FLOOR / 20)))
        kilohertz = example["frequencies"] / 1000
        mesh = axis.pcolormesh(
            example["azimuths"], kilohertz, decibels, norm=norm, cmap="RdBu_r", rasterized=True
        )
        axis.axvline(target, color="black")
        for direction in others:
            axis.axvline(direction, color="C1", linestyle="--")
        widest = 180 if directions.max() <= 180 else 360
        axis.set(title=title, xlabel="Azimuth (degrees)", xlim=(0, widest))
        axis.set_xticks(np.linspace(0, widest, 5))
    axes[0].set_ylabel("Frequency (kHz)")
    figure.colorbar(mesh, ax=axes, label="Gain (dB)", ticks=[FLOOR, -20, -10, 0, 5, 10])
    lines = {
        "target": Line2D([], [], color="black"),
        "other talker": Line2D([], [], c="C1", ls="--"),
    }
    plotting.legend(figure, lines)
    return figure
