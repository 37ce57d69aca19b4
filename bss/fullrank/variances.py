"""The update of the talkers' variances, which is all that the model knows of speech."""

import numpy as np

from ..compiled.jit import kernel
from .pooling import band_size, nearby_bands, pool_frame, pooled

FRAME_WEIGHT, BIN_WEIGHT = 0.12, 0.17  # of each adjacent frame and bin in a variance
LEVEL_FRAME_WEIGHT = 0.2  # the same, in a band's level
# Speech sounds in many bands at once. This shrinks a variance that stands far above the talker's
# power in the bands around it, so that noise and rumble do not go to someone who is silent.
SHRINKAGE, SHRINKAGE_IN_NOISE = 0.33, 2.7  # the second counts by the noise's share of the band
LEAST_DEGREES = 0.09  # floor on the degrees of freedom in the shrinkage
MAX_FALL, MAX_RISE = 0.2, 3.0  # the ratios up to which a variance's step is lengthened
LEAST, MOST = 1e-9, 1e6  # a variance, where z has unit variance; a pure tone can ruin the sums


def bin_powers(z: np.ndarray) -> np.ndarray:
    """(frames, 1, bins): the squared norm of each observation."""
    return np.ascontiguousarray((z.real**2 + z.imag**2).sum(axis=1).T[:, None])


def update_variances(
    variances: np.ndarray,
    traces: np.ndarray,
    powers: np.ndarray,
    counts: np.ndarray,
    frequencies: np.ndarray,
    n_talkers: int,
) -> None:
    """MacKay's fixed point: the power of each estimate, over its degrees of freedom.

    `traces` are those of R, as (classes, bins). The others are (frames, classes, bins). Where a
    talker's variances are zero, they stay so. Only the bins at `frequencies`, the lowest, change.
    """
    size = band_size(frequencies)
    levels = _band_levels(variances, traces, len(frequencies), size)
    levels = levels[:, : n_talkers + 1]  # the rest stand for gaps
    levels[..., 0] = levels[..., :2][..., -1]  # an array hears too little in the lowest band
    nearby = pooled(nearby_bands(levels, levels.shape[-1]), LEVEL_FRAME_WEIGHT, 0)
    noise = levels[:, n_talkers:].sum(1, keepdims=True) / (levels.sum(1, keepdims=True) + LEAST)
    expected = nearby[:, :n_talkers] / (SHRINKAGE + SHRINKAGE_IN_NOISE * noise) ** 4
    weights = np.float32(FRAME_WEIGHT), np.float32(BIN_WEIGHT)
    _divide(
        variances, powers, counts, traces, 1 / (expected + LEAST), len(frequencies), size, *weights
    )


@kernel
def _band_levels(variances: np.ndarray, traces: np.ndarray, n_bins: int, size: int) -> np.ndarray:
    n_frames, n_classes, _ = variances.shape
    levels = np.zeros((n_frames, n_classes, -(-n_bins // size)), np.float32)
    for t in range(n_frames):
        for n in range(n_classes):
            for band in range(levels.shape[-1] if variances[t, n, 0] else 0):
                own, scales = variances[t, n, band * size : n_bins][:size], traces[n, band * size :]
                total = np.float32(0)
                for f in range(len(own)):
                    total += own[f] * scales[f]
                levels[t, n, band] = total / len(own)
    return levels


@kernel
def _divide(
    variances: np.ndarray,
    powers: np.ndarray,
    counts: np.ndarray,
    traces: np.ndarray,
    shrinkages: np.ndarray,
    n_bins: int,
    size: int,
    frame_weight: float,
    bin_weight: float,
) -> None:
    n_frames, n_talkers, n_bands = shrinkages.shape
    tiny, one, least, most = np.float32(1e-20), np.float32(1), np.float32(LEAST), np.float32(MOST)
    power, count = np.empty(n_bins, np.float32), np.empty(n_bins, np.float32)
    row, scales = np.empty(n_bins + 2, np.float32), np.empty(n_bands * size, np.float32)
    for t in range(n_frames):
        for n in range(n_talkers):
            if not variances[t, n, 0]:
                continue
            pool_frame(powers, t, n, frame_weight, bin_weight, row, power)
            pool_frame(counts, t, n, frame_weight, bin_weight, row, count)
            for band in range(n_bands):
                scales[band * size : (band + 1) * size] = shrinkages[t, n, band]
            own, trace = variances[t, n], traces[n]
            for f in range(n_bins):
                free = min(power[f] / (count[f] + tiny), most)
                excess = np.sqrt(free * trace[f] * scales[f]) * (
                    count[f] + np.float32(LEAST_DEGREES)
                )
                target = free / (one + np.sqrt(excess))
                step = min(max(target / own[f], np.float32(MAX_FALL)), np.float32(MAX_RISE))
                own[f] = target * np.sqrt(np.sqrt(step)) + least
