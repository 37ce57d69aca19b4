"""DUET: any number of sources from two channels, each with its own attenuation and delay.

O. Yilmaz and S. Rickard, "Blind separation of speech mixtures via time-frequency masking",
IEEE Trans. Signal Processing 52(7), 2004.

A time-frequency bin that one source has to itself shows that source's parameters, x2 / x1 = a
exp(-i w delay), but the phase gives the delay only up to whole periods. So each time-frequency bin
votes for every delay that it could mean. Votes for a true delay agree across frequency, and the
others scatter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter

from ..acoustics import SPEED_OF_SOUND
from ..compiled.jit import kernel
from ..masks import binary_masks, separate_by_masks
from ..spatial import vertex
from ..task import Separation, Task
from .channels import matched_channels
from .options import check_number, checked_stft

BAND = (100.0, 8000.0)
"""The frequencies that vote."""
MAX_ALPHA, ALPHA_STEP = 4.0, 0.04
"""The histogram's extent and cells in symmetric attenuation: level differences up to 12.5 dB."""
DEFAULT_MAX_DELAY, LONGEST_DELAY, DELAY_STEP = 0.004, 0.05, 5e-6
"""The same in seconds. The default is enough for microphones 1.37 m apart."""
SMOOTHING, REACH = 1.2, 3
"""The standard deviation and radius, in cells, of the Gaussian that smooths the histogram."""
BACKGROUND = 0.7
"""The share of the blurred histogram taken off, so that a low peak outranks a high shoulder."""


@dataclass(frozen=True, kw_only=True)
class Histogram:
    """The smoothed, weighted votes, with the highest cell at 1."""

    heights: np.ndarray
    """(alphas, delays)."""
    alphas: np.ndarray
    """The symmetric attenuation, a - 1 / a, of each row."""
    delays: np.ndarray
    """The delay of each column, in seconds."""


@dataclass(frozen=True, kw_only=True)
class DuetSeparation(Separation):
    """A separation with each source's parameters: the second channel's, relative to the first."""

    attenuations: np.ndarray
    delays: np.ndarray
    """In seconds."""
    histogram: Histogram


class Votes(NamedTuple):
    """One entry per time-frequency bin, in cells of the histogram."""

    rows: np.ndarray
    columns: np.ndarray
    """The first delay that the time-frequency bin could mean."""
    periods: np.ndarray
    """How far apart the others are."""
    weights: np.ndarray


def duet(
    task: Task,
    *,
    peaks: Sequence[Sequence[float]] | None = None,
    max_delay: float | None = None,
    weakest_peak: float = 0.03,
    window: float = 0.064,
    hop: float = 0.032,
) -> DuetSeparation:
    """Separate by the attenuation and delay between the first two working channels.

    `peaks` gives each source's (attenuation, delay in seconds) instead of searching for them.
    `max_delay` bounds the search, by default to what the microphones' spacing allows. A peak must
    stand out at least `weakest_peak` times as much as the highest.
    """
    check_number("weakest_peak", weakest_peak, 0, 1)
    channels = matched_channels(task, "duet")[:2]
    if max_delay is None:
        max_delay = _travel_time(task, channels)
    check_number("max_delay, in seconds,", max_delay, 0, LONGEST_DELAY)
    stft = checked_stft(
        task, window, hop, copies=len(task.mixture) + 2 * task.n_sources, taper="hamming"
    )
    pair, frequencies = stft.forward(task.mixture[channels]), stft.frequencies(task.sample_rate)

    alphas, delays = _grid(MAX_ALPHA, ALPHA_STEP), _grid(max_delay, DELAY_STEP)
    votes = _cast_votes(pair, frequencies, alphas, delays)
    heights = _count(votes, (len(alphas), len(delays)))
    if peaks is None:
        rows, columns = _pick_peaks(votes, heights, task.n_sources, weakest_peak)
        attenuations = _asymmetric(alphas[0] + rows * ALPHA_STEP)
        source_delays = delays[0] + columns * DELAY_STEP
    else:
        attenuations, source_delays = _check_peaks(peaks, task.n_sources)

    masks = _likelihood_masks(pair, frequencies, attenuations, source_delays)
    return DuetSeparation(
        **vars(separate_by_masks(task, stft, masks)),
        attenuations=attenuations,
        delays=source_delays,
        histogram=Histogram(heights=heights / (heights.max() or 1), alphas=alphas, delays=delays),
    )


def symmetric(attenuations: np.ndarray) -> np.ndarray:
    """alpha = a - 1 / a, which only changes sign if the channels are swapped."""
    return attenuations - 1 / attenuations


def _asymmetric(alphas: np.ndarray) -> np.ndarray:
    return (alphas + np.sqrt(alphas**2 + 4)) / 2


def _travel_time(task: Task, channels: list[int]) -> float:
    if task.microphones is None:
        return DEFAULT_MAX_DELAY
    first, second = task.microphones[channels]
    return 1.1 * float(np.linalg.norm(second - first)) / SPEED_OF_SOUND  # a tenth to spare


def _check_peaks(peaks: Sequence[Sequence[float]], n_sources: int) -> np.ndarray:
    pairs = np.array(peaks, object)
    if pairs.shape != (n_sources, 2):
        raise ValueError(f"peaks must be {n_sources} pairs of attenuation and delay, not {peaks!r}")
    for attenuation, delay in pairs:
        check_number("an attenuation in peaks", attenuation, 1e-6, 1e6)
        check_number("a delay in peaks, in seconds,", delay, -LONGEST_DELAY, LONGEST_DELAY)
    return pairs.astype(float).T


def _grid(limit: float, step: float) -> np.ndarray:
    half = np.ceil(limit / step + REACH)  # room for a whole peak at the limit
    return np.arange(-half, half + 1) * step


def _cast_votes(
    pair: np.ndarray, frequencies: np.ndarray, alphas: np.ndarray, delays: np.ndarray
) -> Votes:
    """Attenuations and delays, weighted by |x1 x2|^p w^q with p = 0.5 and q = -0.2.

    With the usual p = 1 and q = 0, a few loud harmonics outvote a quiet talker.
    """
    band = slice(*np.searchsorted(frequencies, BAND))
    first, second = pair[:, band]
    weights = np.sqrt(np.abs(first * second)) * frequencies[band, None].astype(np.float32) ** -0.2
    loud = weights > 0.1 * weights.mean()
    ratios = second[loud] / first[loud]
    periods = np.repeat(1 / frequencies[band], loud.sum(axis=1))
    rows = np.rint((symmetric(np.abs(ratios)) - alphas[0]) / ALPHA_STEP)
    earliest = (-np.angle(ratios) / (2 * np.pi) * periods - delays[0]) % periods
    inside = (rows >= 0) & (rows < len(alphas))
    return Votes(
        rows=rows[inside].astype(np.intp),
        columns=earliest[inside] / DELAY_STEP,
        periods=periods[inside] / DELAY_STEP,
        weights=weights[loud][inside],
    )


def _count(votes: Votes, shape: tuple[int, ...]) -> np.ndarray:
    counts = np.zeros(shape, np.float32)
    if len(votes.rows):
        _add_votes(*votes, counts)
        reached = counts[max(votes.rows.min() - REACH, 0) : votes.rows.max() + REACH + 1]
        gaussian_filter(reached, SMOOTHING, output=reached, mode="constant", radius=REACH)
    return counts


@kernel
def _add_votes(
    rows: np.ndarray,
    columns: np.ndarray,
    periods: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
) -> None:
    for point in range(len(rows)):
        row, weight, period = counts[rows[point]], weights[point], periods[point]
        column = columns[point] + 0.5
        while column < len(row):
            row[int(column)] += weight
            column += period


def _pick_peaks(votes: Votes, heights: np.ndarray, n_sources: int, weakest: float) -> np.ndarray:
    """The rows and columns of the peaks, between cells, in order of delay.

    Peaks are taken from the highest down. The time-frequency bins that voted for one withdraw all
    their votes, so that neither its shoulders nor its wrapped copies are taken for another source.
    """
    profile = heights[:, heights.max(axis=0).argmax()]
    width = np.count_nonzero(profile > profile.max() / 2) / 2  # in rows; reverberation widens it
    background = gaussian_filter(heights[::2, ::2], width, mode="nearest", truncate=2.5)
    rows, columns = np.nonzero((heights == maximum_filter(heights, 3)) & (heights > 0))
    scores = heights[rows, columns] - BACKGROUND * background[rows // 2, columns // 2]
    lowest = weakest * scores.max(initial=0) if weakest else -np.inf
    found: list[tuple[float, float]] = []
    while len(found) < n_sources:
        if not (scores > lowest).any():
            raise ValueError(
                f"duet found only {len(found)} of {n_sources} peaks: the sources may be fewer, or"
                " the room too reverberant; lower the option weakest_peak, or use fullrank"
            )
        best = scores.argmax()
        row, column = rows[best], columns[best]
        found.append((_summit(heights[:, column], row), _summit(heights[row], column)))
        owned = _voters(votes, row, column, width)
        scores -= _count(Votes(*(each[owned] for each in votes)), heights.shape)[rows, columns]
        scores[best] = -np.inf
        votes.weights[owned] = 0
    return np.transpose(sorted(found, key=lambda cell: cell[1]))


def _voters(votes: Votes, row: int, column: int, width: float) -> np.ndarray:
    """Those with a vote near a cell. An error in x2 / x1 moves alpha twice as far as phase."""
    near = np.flatnonzero(np.abs(votes.rows - row) <= 1.5 * width)
    periods = votes.periods[near]
    turns = (votes.columns[near] - column) / periods
    phase_error = 0.7 * width * ALPHA_STEP / 2
    return near[np.abs(turns - np.rint(turns)) <= phase_error / (2 * np.pi) + 2 / periods]


def _summit(heights: np.ndarray, index: int) -> float:
    """The top of the parabola through a local maximum and its neighbours."""
    return index + float(vertex(*np.pad(heights, 1, mode="reflect")[index : index + 3]))


def _likelihood_masks(
    pair: np.ndarray, frequencies: np.ndarray, attenuations: np.ndarray, delays: np.ndarray
) -> np.ndarray:
    """Masks for the source with the least |a exp(-i w delay) x1 - x2|^2 / (1 + a^2)."""
    ratios = attenuations[:, None] * np.exp(-2j * np.pi * np.outer(delays, frequencies))
    misfits = np.stack(
        [np.abs(ratio[:, None] * pair[0] - pair[1]) for ratio in ratios.astype(pair.dtype)]
    )
    misfits /= np.hypot(1, attenuations).astype(misfits.dtype)[:, None, None]
    return binary_masks(-misfits)
