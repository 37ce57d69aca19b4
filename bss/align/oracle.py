"""The paper's upper bound: permutations chosen with knowledge of the sources."""

import numpy as np

from .assignment import assign
from .interface import Bins


def optimal(bins: Bins) -> np.ndarray:
    """In each bin, the permutation whose outputs are nearest to the true sources."""
    if bins.truth is None:
        raise ValueError("the optimal aligner needs the true sources; use it in `bss sweep`")
    overlaps = bins.truth.swapaxes(0, 1) @ bins.separated().conj().transpose(1, 2, 0)
    return assign(overlaps.real.transpose(1, 2, 0))


optimal.oracle = True  # type: ignore[attr-defined]
