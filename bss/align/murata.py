"""N. Murata, S. Ikeda and A. Ziehe, "An approach to blind source separation based on temporal
structure of speech signals", 2001: bins join one at a time, and no decision is revisited."""

import numpy as np

from ..compiled.jit import kernel
from .assignment import best_permutation, workspace
from .correlation import accumulate, clear, inner, standardise
from .interface import Bins

NEIGHBOUR_WEIGHT = 0.25


def murata(bins: Bins, *, adjacent: int = 3) -> np.ndarray:
    """Match each bin's envelopes to those aligned so far, taking the most distinct bins first.

    Aligned bins within `adjacent` places have an extra say; with 0, only the sum of all counts.
    """
    if adjacent < 0:
        raise ValueError(f"adjacent must be a number of bins, not {adjacent}")
    envelopes = np.array(np.abs(bins.separated()).swapaxes(0, 1), np.float32, order="C")
    envelopes -= envelopes.mean(axis=-1, keepdims=True)
    spreads = np.sqrt(np.vecdot(envelopes, envelopes))
    envelopes /= np.where(spreads, spreads, 1)[..., None]
    summed = envelopes.sum(axis=1)
    similarity = np.vecdot(summed, summed) - np.count_nonzero(spreads, axis=1)  # over all pairs
    n_bins, n_sources, n_frames = envelopes.shape
    permutations = np.full((n_bins, n_sources), -1)
    sums = np.zeros((3, n_sources, n_frames), np.float32)
    scratch = (sums, np.empty((n_sources, n_sources)), *workspace(n_sources))
    _join(envelopes, spreads, similarity.argsort(kind="stable"), adjacent, permutations, scratch)
    return permutations.T


@kernel
def _join(
    envelopes: np.ndarray,
    spreads: np.ndarray,
    order: np.ndarray,
    adjacent: int,
    permutations: np.ndarray,
    scratch: tuple,
) -> None:
    sums, scores, reals, integers = scratch
    joined, target, near = sums[0], sums[1], sums[2]
    for f in order:
        clear(target)
        clear(near)
        for k in range(len(target)):
            for g in range(max(f - adjacent, 0), min(f + adjacent + 1, len(order))):
                i = permutations[g, k]
                if i >= 0:
                    accumulate(near[k], spreads[g, i], envelopes[g, i])
            accumulate(target[k], 1.0, joined[k])
            standardise(target[k])
            standardise(near[k])
            accumulate(target[k], NEIGHBOUR_WEIGHT, near[k])
            for i in range(len(target)):
                scores[k, i] = inner(target[k], envelopes[f, i])
        best_permutation(scores, permutations[f], reals, integers)
        for k in range(len(joined)):
            i = permutations[f, k]
            accumulate(joined[k], spreads[f, i], envelopes[f, i])
