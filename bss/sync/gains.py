"""How the gain of one track moves against another's, once they are on one clock.

The ratio of their levels also depends on who talks, and that must be left alone. Phase differences
tell who talks, whatever the gain. So frames are grouped by them, each group gets its own ratio in
every bin, and what all bins then have in common is the gain.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import uniform_filter1d

from ..compiled.threads import map_threads
from ..sampling import spread
from ..scan import SILENCE
from ..spatial import coarse_stft, noise_floor, phase_transform, smoothed, spherical_kmeans
from ..stft import Stft
from ..vectors import unit
from .evidence import is_better_undone
from .tracks import Curve, Track, frame_blocks

WINDOW = 0.064  # seconds. In longer ones, a change of talker passes for one of gain.
BAND_EDGES = 100, 600, 1400, 3000  # hertz. A gain moves all three bands, and movement does not.
LEARNT_BLOCKS = 12
MIN_GROUPS, MAX_GROUPS, GROUP_FRAMES = 3, 12, 40  # with fewer groups, talkers pass for gains
# A bin counts fully from so many nats of power over the noise floor, and never less than this.
OVER_NOISE, NOISE_WEIGHT = 3.0, 0.1
CONCENTRATION = 1.5  # of a bin's weight, about its group's phase difference
LEAST_SPREAD = 0.03  # nats: no bin's ratio is surer than this
# Nats from frame to frame that the smoothing allows for: at first, and once it looks automatic.
LEAST_CHANGE, AUTOMATIC_CHANGE = 0.002, 0.02
LEAST_GAIN = 0.027  # nats of deviation, as from a step of 0.5 dB; less does little harm
MOST_GAIN = 4.0  # nats from lowest to highest. Past 35 dB, it is a loose plug.
AGREEMENT = 0.7  # each band must follow at least this share of the gain
LASTING = 0.04  # correlation of phase differences a window apart; an array has 0.08 to 0.3
TESTED_FRAMES, TESTED_BIN_STEP = 1000, 4  # the sample on which a gain must prove itself


@dataclass(frozen=True)
class _Bins:
    """Each is (frames, bins)."""

    ratios: np.ndarray
    """Nats of amplitude."""
    phases: np.ndarray
    levels: np.ndarray
    """Nats of power; minus infinity where either track is silent."""


@dataclass(frozen=True)
class _Groups:
    floors: np.ndarray
    """(bins,): the level of the noise."""
    usual: np.ndarray
    """(bins,): the mean phase factor, which tells no talker from another."""
    centres: np.ndarray
    """(groups, bins), as are the rest."""
    phases: np.ndarray
    ratios: np.ndarray
    variances: np.ndarray

    def classify(self, bins: _Bins) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's group, and each bin's weight."""
        weights = _above(bins.levels, self.floors)
        labels = (_marks(bins.phases, weights, self.usual) @ self.centres.T).argmax(axis=1)
        fit = (bins.phases * self.phases[labels].conj()).real
        return labels, weights * np.exp(np.float32(CONCENTRATION) * (fit - 1))


class Gain(NamedTuple):
    curve: Curve
    """Nats by which one track is louder than usual, against the other."""
    is_proven: bool
    """Whether the two are better explained with it undone. Else it may be the talkers' doing."""


def find_gain(reference: Track, other: Track, agreement: float = AGREEMENT) -> Gain | None:
    """That of `other`, or None if it does not clearly change."""
    stft = coarse_stft(reference.sample_rate, WINDOW)
    edges = np.searchsorted(stft.frequencies(reference.sample_rate)[:-1], BAND_EDGES)
    n_frames = reference.n_samples // stft.hop + 1
    blocks = list(frame_blocks(n_frames, stft))

    def read(block: int) -> _Bins:
        start, count = blocks[block]
        return _compare(
            reference, other, stft, start - stft.length // 2, count, slice(edges[0], edges[-1])
        )

    learnt = spread(range(len(blocks)), LEARNT_BLOCKS)
    sample = dict(zip(learnt, map_threads(read, learnt), strict=True))
    joined = _Bins(*map(np.vstack, zip(*(vars(s).values() for s in sample.values()), strict=True)))
    if np.isfinite(joined.levels[:, 0]).sum() < MIN_GROUPS * GROUP_FRAMES:
        return None
    if _is_panned(joined):
        return None
    groups = _learn(joined)

    def measure(block: int) -> tuple[np.ndarray, ...]:
        bins = sample[block] if block in sample else read(block)
        labels, weights = groups.classify(bins)
        weights /= groups.variances[labels]
        excess = weights * (bins.ratios - groups.ratios[labels])
        return labels, *(np.add.reduceat(e, edges[:-1] - edges[0], 1) for e in (excess, weights))

    parts = zip(*map_threads(measure, range(len(blocks))), strict=True)
    labels, sums, weights = map(np.concatenate, parts)
    weights = weights.astype(float) + 1e-9
    excess = sums / weights
    gain = _smoothed(excess, weights, labels, LEAST_CHANGE)
    size, followed = _evidence(gain, excess, weights, labels)
    if size < LEAST_GAIN or followed.min() < agreement or np.ptp(gain) > MOST_GAIN:
        return None
    if not is_step(gain):
        gain = _smoothed(excess, weights, labels, AUTOMATIC_CHANGE)
    frames = np.concatenate([blocks[k][0] // stft.hop + np.arange(blocks[k][1]) for k in learnt])
    rows = spread(np.flatnonzero(np.isfinite(joined.levels[:, 0])).tolist(), TESTED_FRAMES)
    ratios, phases = (each[rows, ::TESTED_BIN_STEP].T for each in (joined.ratios, joined.phases))
    change, frames = np.abs(np.diff(gain)).sum() / (weights.max(axis=1) > 1e-6).sum(), frames[rows]
    curve = Curve(np.arange(n_frames) * stft.hop / reference.sample_rate, gain)
    return Gain(curve, is_better_undone(ratios, phases, labels[frames], gain[frames], change))


def is_step(gain: np.ndarray) -> bool:
    """Whether it nearly always has one of two values, as from a knob. Automatic gain does not."""
    low, high = np.quantile(gain, [0.01, 0.99])
    return bool((np.minimum(gain - low, high - gain) < 0.15 * (high - low)).mean() > 0.9)


def _is_panned(bins: _Bins) -> bool:
    """Whether no phase difference lasts. Then levels alone tell the talkers apart."""
    sines = bins.phases.imag * np.isfinite(bins.levels)
    return bool((sines[2:] * sines[:-2]).sum() <= LASTING * (sines**2).sum())


def _compare(
    reference: Track, other: Track, stft: Stft, start: int, n_frames: int, bins: slice
) -> _Bins:
    (ours, our_peak), (theirs, their_peak) = (
        track.scaled_spectra(stft, start, n_frames, bins) for track in (reference, other)
    )
    tiny = np.float32(1e-15)
    our_size, their_size = np.abs(ours) + tiny, np.abs(theirs) + tiny
    our_log = np.log(our_size) + np.float32(np.log(our_peak))
    their_log = np.log(their_size) + np.float32(np.log(their_peak))
    levels = our_log + their_log
    silent = np.minimum(our_size.max(axis=1), their_size.max(axis=1)) ** 2 < SILENCE * stft.length
    ends = start + stft.hop * np.arange(n_frames) + np.array([[0], [stft.length]])
    ends = ends.clip(0, reference.n_samples - 1)
    silent |= (reference.ran(ends) != other.ran(ends)).any(axis=0)  # or in part of the frame
    levels[np.convolve(silent, np.ones(5))[2:-2] > 0] = -np.inf
    return _Bins(their_log - our_log, phase_transform(theirs * ours.conj()), levels)


def _above(levels: np.ndarray, floors: np.ndarray) -> np.ndarray:
    return np.clip((levels - floors) / np.float32(OVER_NOISE), NOISE_WEIGHT, 1) * (levels > -np.inf)


def _marks(phases: np.ndarray, weights: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """(frames, 2 bins) real numbers, which are alike in the frames of one talker."""
    return uniform_filter1d(((phases - usual) * weights).view(np.float32), 3, axis=0)


def _learn(bins: _Bins) -> _Groups:
    heard = np.flatnonzero(np.isfinite(bins.levels[:, 0]))
    floors = noise_floor(smoothed(bins.levels[heard].T))
    weights = _above(bins.levels, floors)
    usual = (bins.phases * weights).sum(axis=0) / weights.sum(axis=0)
    marks = _marks(bins.phases, weights, usual)
    centres = marks[spread(heard.tolist(), min(MAX_GROUPS, len(heard) // GROUP_FRAMES))]
    centres, members = spherical_kmeans(marks, unit(centres), iterations=5)
    one_hot, members = np.eye(len(centres), dtype=np.float32), members.astype(np.float32)
    phases = (members @ (bins.phases * weights).view(np.float32)).view(np.complex64)
    phases = phase_transform(phases)
    groups = _Groups(floors, usual, centres, phases, centres, centres)
    labels, weights = groups.classify(bins)
    members, gain = one_hot[:, labels], np.zeros((len(labels), 1), np.float32)

    def means(values: np.ndarray) -> np.ndarray:
        """For each group and bin, drawn a little towards that of all groups."""
        sums, counts = members @ (weights * values), members @ weights
        return (sums + sums.sum(axis=0) / counts.sum(axis=0)) / (counts + 1)

    for _ in range(3):  # the ratios and the gain, in turn
        ratios = means(bins.ratios - gain)
        excess = bins.ratios - ratios[labels]
        variances = means((excess - gain) ** 2) + np.float32(LEAST_SPREAD**2)
        sure = weights / variances[labels]
        gain = (np.vecdot(sure, excess) / (sure.sum(axis=1) + np.float32(1e-9)))[:, None]
    return _Groups(floors, usual, centres, phases, ratios, variances)


def _smoothed(
    excess: np.ndarray, weights: np.ndarray, labels: np.ndarray, change: float
) -> np.ndarray:
    """Fit (frames, bands) as a gain of small total variation, plus a constant for each group."""
    total = weights.sum(axis=1)
    measured = np.vecdot(excess, weights) / total
    disagreement = np.vecdot((excess - measured[:, None]) ** 2, weights) / (excess.shape[1] - 1)
    total = total / max(1, np.median(disagreement[total > 1e-6]))
    columns = np.column_stack([measured, labels[:, None] == np.unique(labels)])
    ties = np.full(len(total) - 1, np.median(total[total > 1e-6]))
    for _ in range(10):
        bands = np.array([np.append(0, -ties), total + np.append(0, ties) + np.append(ties, 0)])
        smooth = solveh_banded(bands, columns * total[:, None], check_finite=False)
        rough = (columns * total[:, None]).T @ (columns - smooth)
        ridge = 1e-6 * rough.diagonal().max() * np.eye(len(rough) - 1) + 1e-12
        gain = smooth[:, 0] - smooth[:, 1:] @ np.linalg.solve(rough[1:, 1:] + ridge, rough[1:, 0])
        changes = np.abs(np.diff(gain))
        ties = 1 / (max(changes.mean(), change) * (changes + 1e-4))
    return gain - np.average(gain, weights=total)


def _evidence(
    gain: np.ndarray, excess: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> tuple[float, np.ndarray]:
    """Within the groups: the gain's deviation, and how much of it each band follows."""
    members = labels == np.unique(labels)[:, None]
    means = members @ (weights * gain[:, None]) / (members @ weights)
    moves = gain[:, None] - members.T @ means
    variances = (weights * moves**2).sum(axis=0) + 1e-12
    followed = (weights * moves * excess).sum(axis=0) / variances
    return float(np.sqrt(variances.sum() / weights.sum())), followed
