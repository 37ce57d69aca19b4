"""Posterior's answer, revised against wider neighbourhoods than (14) looks at.

The centroids of (12) follow whatever most bins do. With wideband speech those lie far above the
voiced harmonics, so a loud low band may match the wrong centroid, and (14) keeps it there because
its bins all agree with each other. The bins within a few hundred hertz outvote such a band.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from .assignment import assign
from .correlation import posterior
from .interface import Bins, permute

REACHES = (250, 20)  # hertz on each side, in turn
ROUNDS = 6


def regional(bins: Bins) -> np.ndarray:
    """Posterior, then each bin matched to the region around it, which mends swapped bands."""
    permutations = posterior(bins)
    sequences = standardised(bins.posteriors)
    for reach in REACHES:
        width = 2 * max(1, int(reach / bins.frequencies[1])) + 1
        for _ in range(ROUNDS):
            aligned = permute(sequences, permutations)
            around = uniform_filter1d(aligned, width, axis=1, mode="constant") * width - aligned
            scores = around.swapaxes(0, 1) @ sequences.transpose(1, 2, 0)
            permutations = assign(scores.transpose(1, 2, 0))
    return permutations


def standardised(sequences: np.ndarray) -> np.ndarray:
    """Zero mean and unit norm along time, which makes rho an inner product."""
    centred = sequences - sequences.mean(axis=-1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-12)
