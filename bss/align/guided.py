"""Alignment against a second, better opinion of who is heard in each time-frequency bin.

The paper's classifier often splits a loud talker or merges two, and then no class correlates well
with any source. What matters is where each class's energy belongs. So this aligner does what the
optimal one does, with a blind estimate of the sources' activity in place of the truth.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..classification import classify
from .assignment import assign
from .correlation import align_sequences
from .interface import Bins, permute

ITERATIONS = 15
ROUNDS = 4
FRAME_SHARE = 0.3  # of the prior comes from the whole frame, and the rest from adjacent bins
PRIOR_FLOOR = 1e-3
FRAMES_AT_ONCE = 100  # few enough to stay in the cache


def guided(bins: Bins, *, adjacent: int = 4, trust: float = 0.3) -> np.ndarray:
    """Give each class's energy to the source that a whitened, smoothed classification finds there.

    A time-frequency bin's own evidence counts to the power `trust`, against `adjacent` bins on each
    side.
    """
    if adjacent < 0 or not trust > 0:
        raise ValueError(f"need adjacent >= 0 and trust > 0, not {adjacent} and {trust}")
    activity = classify(
        bins.spectrogram, len(bins.posteriors), whitened=True, iterations=ITERATIONS, seed=bins.seed
    ).posteriors
    activity = permute(activity, align_sequences(activity))
    powers = np.abs(bins.separated()) ** 2
    energies = np.zeros((powers.shape[1], len(powers), len(powers)))  # (bins, sources, classes)
    for start in range(0, powers.shape[-1], FRAMES_AT_ONCE):
        frames = np.s_[..., start : start + FRAMES_AT_ONCE]
        shares = _smoothed(activity[frames], adjacent, trust)
        energies += shares.swapaxes(0, 1) @ powers[frames].transpose(1, 2, 0)
    return assign(energies.transpose(1, 2, 0))


def _smoothed(activity: np.ndarray, adjacent: int, trust: float) -> np.ndarray:
    """Posteriors under a prior that the other bins of each frame provide."""
    evidence = activity**trust
    for _ in range(ROUNDS):
        prior = uniform_filter1d(activity, 2 * adjacent + 1, axis=1) * (1 - FRAME_SHARE)
        prior += activity.mean(axis=1, keepdims=True) * FRAME_SHARE + PRIOR_FLOOR
        activity = evidence * prior
        activity /= activity.sum(axis=0)
    return activity
