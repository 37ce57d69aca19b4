"""The update of the talkers' variances, which is all that the model knows of speech."""

import numpy as np

from ..compiled.jit import kernel
from .pooling import band_means, band_size, nearby_bands, pooled

FRAME_WEIGHT, BIN_WEIGHT = 0.2, 0.15  # of each adjacent slot in a variance
# Speech sounds in many bands at once. This holds back a variance that stands far above the talker's
# power in the bands around it, so that noise and rumble do not go to someone who is silent.
RESTRAINT, RESTRAINT_IN_NOISE = 0.1, 1.1  # the second counts by the noise's share of the band
LEAST, MOST = 1e-9, 1e6  # a variance, where z has unit variance; a pure tone can ruin the sums


def updated_variances(
    variances: np.ndarray,
    traces: np.ndarray,
    powers: np.ndarray,
    counts: np.ndarray,
    frequencies: np.ndarray,
    n_talkers: int,
) -> np.ndarray:
    """MacKay's fixed point: the power of a slot's estimate, over the dimensions that it rests on.

    `traces` are those of R, as (classes, bins). The others are (frames, classes, bins).
    """
    levels = band_means(variances * traces, frequencies)
    levels[..., 0] = levels[..., :2][..., -1]  # an array hears too little in the lowest band
    nearby = pooled(nearby_bands(levels, levels.shape[-1]), FRAME_WEIGHT, 0)
    heard = levels[:, : n_talkers + 1]  # any further classes stand for gaps
    noise = heard[:, n_talkers:].sum(1, keepdims=True) / (heard.sum(1, keepdims=True) + LEAST)
    expected = nearby / (RESTRAINT + RESTRAINT_IN_NOISE * noise) ** 2
    power, count = (pooled(each, FRAME_WEIGHT, BIN_WEIGHT) for each in (powers, counts))
    _divide(power, count, traces, expected, band_size(frequencies))
    return power


@kernel
def _divide(
    power: np.ndarray, count: np.ndarray, traces: np.ndarray, expected: np.ndarray, size: int
) -> None:
    tiny, one = np.float32(1e-20), np.float32(1)
    scales = np.empty(expected.shape[-1] * size, np.float32)
    for t in range(power.shape[0]):
        for n in range(power.shape[1]):
            for band in range(expected.shape[-1]):
                scales[band * size : (band + 1) * size] = one / (
                    expected[t, n, band] + np.float32(LEAST)
                )
            for f in range(power.shape[2]):
                free = min(power[t, n, f] / (count[t, n, f] + tiny), np.float32(MOST))
                power[t, n, f] = free / (
                    one + np.sqrt(free * traces[n, f] * scales[f])
                ) + np.float32(LEAST)
