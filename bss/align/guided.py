"""Alignment against a second, better opinion of who is heard in each slot.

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


def guided(bins: Bins, *, adjacent: int = 4, trust: float = 0.3) -> np.ndarray:
    """Give each class's energy to the source that a whitened, smoothed classification finds there.

    A slot's own evidence counts to the power `trust`, against `adjacent` bins on each side.
    """
    if adjacent < 0 or not trust > 0:
        raise ValueError(f"need adjacent >= 0 and trust > 0, not {adjacent} and {trust}")
    activity = classify(
        bins.spectrogram, len(bins.posteriors), whitened=True, iterations=ITERATIONS, seed=bins.seed
    ).posteriors
    activity = permute(activity, align_sequences(activity))
    evidence = activity**trust
    for _ in range(ROUNDS):
        prior = uniform_filter1d(activity, 2 * adjacent + 1, axis=1) * (1 - FRAME_SHARE)
        prior += activity.mean(axis=1, keepdims=True) * FRAME_SHARE + PRIOR_FLOOR
        activity = evidence * prior
        activity /= activity.sum(axis=0)
    powers = np.abs(bins.separated()) ** 2
    return assign((activity.swapaxes(0, 1) @ powers.transpose(1, 2, 0)).transpose(1, 2, 0))
