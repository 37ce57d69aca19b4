"""Posterior's answer, revised against wider neighbourhoods than (14) looks at.

The centroids of (12) assume that a talker is active at the same times in all bins, but vowels and
fricatives take turns. So a whole band may match the wrong centroid, and (14) keeps it there because
its bins agree with each other. A narrow band is outvoted by the bins around it; a wide one shows
as a seam, across which the sources correlate better in another order.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from .assignment import assign
from .correlation import posterior
from .interface import Bins, permute

WIDE, NARROW = 250, 20  # hertz on each side
ROUNDS = 6


def regional(bins: Bins) -> np.ndarray:
    """Posterior, and then swapped bands are mended from the region around them."""
    permutations = posterior(bins)
    sequences = standardised(bins.posteriors)
    wide, narrow = (max(1, int(hertz / bins.frequencies[1])) for hertz in (WIDE, NARROW))
    for reach in [wide] * ROUNDS + [narrow] * ROUNDS:
        aligned, width = permute(sequences, permutations), 2 * reach + 1
        around = uniform_filter1d(aligned, width, axis=1, mode="constant") * width - aligned
        permutations = assign(_correlations(around, sequences))
    for _ in range(ROUNDS):
        if not _mend_seam(permutations, permute(sequences, permutations), wide):
            break
    return permutations


def _mend_seam(permutations: np.ndarray, aligned: np.ndarray, reach: int) -> bool:
    """Reorder all bins above the worst seam, if there is one. The lowest bins are too unalike."""
    totals = aligned.cumsum(axis=1)
    regions = (totals[:, reach:] - totals[:, :-reach])[:, reach:]  # the first ends at 2 * reach
    if regions.shape[1] <= reach:
        return False
    scores = _correlations(regions[:, :-reach], regions[:, reach:])
    orders = assign(scores)
    gains = (np.take_along_axis(scores, orders[:, None], 1)[:, 0] - scores.diagonal().T).sum(axis=0)
    worst = gains.argmax()
    above = permutations[:, 2 * reach + worst + 1 :]
    if gains[worst] > 0:
        above[:] = above[orders[:, worst]]
    return gains[worst] > 0


def _correlations(targets: np.ndarray, sequences: np.ndarray) -> np.ndarray:
    """(targets, sequences, bins), from two (sources, bins, frames) arrays."""
    return (targets.swapaxes(0, 1) @ sequences.transpose(1, 2, 0)).transpose(1, 2, 0)


def standardised(sequences: np.ndarray) -> np.ndarray:
    """Zero mean and unit norm along time, which makes rho an inner product."""
    centred = sequences - sequences.mean(axis=-1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-12)
