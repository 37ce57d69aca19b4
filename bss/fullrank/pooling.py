"""Averages over adjacent frames and bins of (frames, ..., bins) arrays, and over bands in hertz."""

import numpy as np

from ..compiled.jit import inline, kernel

BAND = 1000 / 3  # hertz: a few harmonics, within which one talker tends to prevail
BAND_REACH = 3.0  # bands, so about a kilohertz
BROADBAND_SHARE = 0.25


def pooled(values: np.ndarray, frame_weight: float, bin_weight: float) -> np.ndarray:
    """A weighted mean over 3 frames by 3 bins of a (frames, classes, bins) array. Edges repeat."""
    out = np.empty(values.shape, np.float32)
    _pool(values, np.float32(frame_weight), np.float32(bin_weight), out)
    return out


@kernel
def _pool(values: np.ndarray, frame_weight: float, bin_weight: float, out: np.ndarray) -> None:
    row = np.empty(values.shape[-1] + 2, np.float32)
    for t in range(values.shape[0]):
        for n in range(values.shape[1]):
            pool_frame(values, t, n, frame_weight, bin_weight, row, out[t, n])


@inline
def pool_frame(
    values: np.ndarray,
    t: int,
    n: int,
    frame_weight: float,
    bin_weight: float,
    row: np.ndarray,
    out: np.ndarray,
) -> None:
    """One frame of one class. `row` is scratch, two longer than the bins."""
    before, now = values[max(t - 1, 0), n], values[t, n]
    after = values[min(t + 1, len(values) - 1), n]
    for f in range(len(out)):
        row[f + 1] = now[f] + frame_weight * (before[f] + after[f] - now[f] - now[f])
    row[0], row[len(out) + 1] = row[1], row[len(out)]
    for f in range(len(out)):
        out[f] = row[f + 1] + bin_weight * (row[f] + row[f + 2] - row[f + 1] - row[f + 1])


def band_size(frequencies: np.ndarray) -> int:
    """In bins."""
    return max(1, round(BAND / (frequencies[1] - frequencies[0])))


def band_means(values: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(..., bins) to (..., bands)."""
    starts = np.arange(0, len(frequencies), band_size(frequencies))
    sizes = np.diff([*starts, len(frequencies)]).astype(np.float32)
    return np.add.reduceat(values, starts, axis=-1) / sizes


def nearby_bands(activity: np.ndarray, n_bands: int) -> np.ndarray:
    """(..., bands), each averaged with those nearby and with all. The highest may be missing."""
    known = np.arange(activity.shape[-1])
    distance = np.abs(np.minimum(np.arange(n_bands), known[-1])[:, None] - known)
    nearby = np.maximum(0, 1 - distance / BAND_REACH)
    nearby /= nearby.sum(axis=1, keepdims=True)
    weights = (1 - BROADBAND_SHARE) * nearby + BROADBAND_SHARE / len(known)
    return np.tensordot(activity, weights.T.astype(np.float32), 1)
