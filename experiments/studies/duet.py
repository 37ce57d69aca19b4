"""The `duet` experiment: DUET's histograms and scores, beside those of the lecture slides."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

from ...acoustics import arrival_delays
from ...methods.duet import DuetSeparation, symmetric
from ...metrics import Disjointness, disjointness, ideal_binary_masks
from ...separation import separate
from ..cell import Cell, NotApplicable, Row
from ..presentation import plotting
from ..presentation.exhibits import Plot, Table, Verdict
from ..results import Results
from ..scenes import Scene
from ..trials import trial

ATTENUATION_TOLERANCE, DELAY_TOLERANCE = 0.1, 0.2  # the latter in samples
SCORES = {
    "sir_in": "SIR in",
    "sir_out": "SIR out",
    "wdo": "WDO DUET",
    "wdo_ideal": "WDO 0 dB",
}
SLIDES = {  # a row per source, in the order of SCORES
    "Six artificial sources": [
        (-7.29, 5.92, 0.57, 0.80),
        (-7.29, 5.24, 0.55, 0.78),
        (-5.08, 6.60, 0.62, 0.81),
        (-9.29, 5.35, 0.56, 0.69),
        (-5.03, 7.06, 0.63, 0.81),
        (-9.28, 5.47, 0.55, 0.66),
    ],
    "Three talkers in an anechoic room": [
        (-2.72, 13.67, 0.88, 0.90),
        (-2.05, 7.96, 0.80, 0.93),
        (-4.37, 13.32, 0.84, 0.87),
    ],
    "Five talkers in an anechoic room": [
        (-9.77, 7.97, 0.62, 0.76),
        (-4.30, 7.16, 0.67, 0.86),
        (-3.77, 5.99, 0.68, 0.91),
        (-5.60, 7.05, 0.65, 0.85),
        (-8.59, 8.53, 0.65, 0.82),
    ],
    "Three talkers in a 500 ms room": [
        (-5.20, 5.38, 0.40, 0.81),
        (0.07, 4.33, 0.56, 0.91),
        (-4.48, 6.03, 0.49, 0.87),
    ],
}
SHOWN_ALPHA, SHOWN_DELAY = 1.5, 1.5  # how far a histogram is kept beyond 0, and beyond its peaks


def compute(cell: Cell, scene: Scene) -> list[Row]:
    """A row per source. Energies are summed over both channels, as the slides' SIR in implies."""
    attenuations, delays = _true_peaks(cell, scene)
    blind, _ = trial.run(cell, scene)
    if not isinstance(blind, DuetSeparation):
        raise NotApplicable("this experiment shows DUET's peaks: compare methods with regimes")
    peaks = np.column_stack([attenuations, delays / scene.sample_rate])
    options = cell.settings["method"]["parameters"] | {"peaks": peaks}
    informed = separate(scene.mixture, scene.sample_rate, len(peaks), method="duet", **options)
    assert blind.stft and blind.masks is not None and informed.masks is not None
    sources = np.concatenate(blind.stft.forward(scene.images[:, :2]).swapaxes(0, 1), axis=-1)

    def score(masks: np.ndarray) -> Disjointness:
        return disjointness(sources, np.tile(masks, 2))

    each = [score(np.broadcast_to(mask, blind.masks.shape)).wdo for mask in blind.masks]
    order = linear_sum_assignment(np.transpose(each), maximize=True)[1]
    scores = score(blind.masks[order])
    columns = {
        "source": np.arange(len(peaks)) + 1,
        "attenuation": attenuations,
        "delay": delays,
        "found_attenuation": blind.attenuations[order],
        "found_delay": blind.delays[order] * scene.sample_rate,
        "sir_in": 10 * np.log10(score(np.ones_like(blind.masks)).sir),
        "sir_out": 10 * np.log10(scores.sir),
        "sir_out_true_peaks": 10 * np.log10(score(informed.masks).sir),
        "wdo": scores.wdo,
        "wdo_ideal": disjointness(sources, ideal_binary_masks(sources)).wdo,
    }
    rows = pd.DataFrame(columns).to_dict("records")
    rows[0]["audio"] = blind
    if cell.settings["combination"] == 0:
        reach = np.abs([delays, columns["found_delay"]]).max() + SHOWN_DELAY
        rows[0] |= _histogram(blind, scene.sample_rate, reach)
    return rows


def plots(results: Results) -> Iterator[Plot]:
    """The histograms."""
    if not _first_draws(results).empty:
        caption = "The weighted histogram of each case's first mixture, with true and found peaks."
        yield Plot("histograms", caption, draw_histograms)


def tables(results: Results) -> Iterator[Table]:
    """A summary by case, and the slides' tables."""
    caption = "Means over sources and mixtures. Gains are SIR out less SIR in, in dB."
    yield Table("summary", caption, _summary(results))
    means = results.ok.groupby([*results.conditions, "source"], sort=False, dropna=False)
    table = means[list(SCORES)].mean().reset_index().merge(_slides(), how="left")
    beside = {
        column: name
        for score, title in SCORES.items()
        for column, name in ((score, title), (f"slides_{score}", f"{title}, slides"))
    }
    table = table[[*results.conditions, "source", *beside]].rename(columns=beside)
    yield Table("slides", "Each source's mean scores, beside the slides'. SIR is in dB.", table)


def verdicts(results: Results) -> Iterator[Verdict]:
    """Whether picking peaks automatically loses anything."""
    summary = _summary(results)
    cases = summary[summary.case.str.contains("artificial")]
    share = (cases["all peaks found"] / cases.mixtures).min()
    loss = (cases["gain, true peaks"] - cases.gain).max()
    yield Verdict(
        "DUET finds the peaks of the artificial mixtures by itself.",
        f"In 9 of 10 mixtures of each case, every attenuation is within {ATTENUATION_TOLERANCE} and"
        f" every delay within {DELAY_TOLERANCE} samples; and the mean gain is within 0.5 dB of that"
        " of the true peaks.",
        None if cases.empty else bool(share >= 0.9 and loss <= 0.5),
        "No artificial case was run."
        if cases.empty
        else f"At worst, {share:.0%} of a case's mixtures, and a loss of {loss:.2f} dB.",
    )


def draw_histograms(results: Results) -> Figure:
    """A panel per case."""
    draws = list(_first_draws(results).groupby(results.conditions, sort=False, dropna=False))
    figure, axes = plotting.panels(len(draws), height=2.0, sharey=True)
    for axis, (values, rows) in zip(axes, draws, strict=True):
        heights, alphas, delays = (
            results.array(rows.index[0], name) for name in ("heights", "alphas", "delays")
        )
        mesh = axis.pcolormesh(
            delays, alphas, heights, norm=PowerNorm(0.5, 0, 1), cmap="Blues", rasterized=True
        )
        (true,) = axis.plot(rows.delay, symmetric(rows.attenuation), "C1+", markersize=6)
        (found,) = axis.plot(
            rows.found_delay, symmetric(rows.found_attenuation), "ko", mfc="none", ms=9, mew=0.7
        )
        title = plotting.condition_title(dict(zip(results.conditions, values, strict=True)))
        axis.set_title(textwrap.fill(title.replace(" ms", "\N{NO-BREAK SPACE}ms"), 24))
        axis.set_xlabel("Delay (samples)")
        if axis.get_subplotspec().is_first_col():
            axis.set_ylabel("Symmetric attenuation")
    figure.colorbar(mesh, ax=axes, label="Weighted votes", shrink=0.6, aspect=30)
    plotting.legend(figure, {"true": true, "found": found})
    return figure


def _true_peaks(cell: Cell, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Attenuations, and delays in samples. In a room they are those of a plane wave."""
    room = cell.settings["room"]
    if room.get("attenuations"):
        return np.array(room["attenuations"], float), np.array(room["delays"], float)
    if scene.microphones is None or scene.directions is None:
        raise NotApplicable("the true peaks are known only in room=anechoic and room=shoebox")
    delays = arrival_delays(scene.microphones, scene.directions)[1]
    return np.ones_like(delays), delays * scene.sample_rate


def _histogram(separation: DuetSeparation, sample_rate: float, reach: float) -> Row:
    histogram = separation.histogram
    alphas, delays = histogram.alphas, histogram.delays * sample_rate
    rows, columns = np.abs(alphas) <= SHOWN_ALPHA, np.abs(delays) <= reach
    heights = histogram.heights[np.ix_(rows, columns)]
    return {"heights": heights, "alphas": alphas[rows], "delays": delays[columns]}


def _first_draws(results: Results) -> pd.DataFrame:
    rows = results.ok[results.ok.combination == 0]
    return rows[rows.cell == rows.groupby(results.conditions, dropna=False).cell.transform("first")]


def _slides() -> pd.DataFrame:
    rows = [(case, k + 1, *row) for case, table in SLIDES.items() for k, row in enumerate(table)]
    return pd.DataFrame(rows, columns=["case", "source", *(f"slides_{name}" for name in SCORES)])


def _summary(results: Results) -> pd.DataFrame:
    """A mixture that failed counts as one whose peaks were not found."""
    rows = results.table.merge(_slides(), how="left")
    close = ((rows.found_attenuation - rows.attenuation).abs() <= ATTENUATION_TOLERANCE) & (
        (rows.found_delay - rows.delay).abs() <= DELAY_TOLERANCE
    )
    means = {
        "gain": rows.sir_out - rows.sir_in,
        "gain, true peaks": rows.sir_out_true_peaks - rows.sir_in,
        "gain, slides": rows.slides_sir_out - rows.slides_sir_in,
        "WDO": rows.wdo,
        "WDO, slides": rows.slides_wdo,
    }
    rows = rows.assign(**means, missed=rows.cell.where(~close))
    cases = rows.groupby(results.conditions, sort=False, dropna=False)
    mixtures = cases.cell.nunique()
    counts = {"mixtures": mixtures, "all peaks found": mixtures - cases.missed.nunique()}
    return pd.DataFrame(counts).join(cases[list(means)].mean()).reset_index()
