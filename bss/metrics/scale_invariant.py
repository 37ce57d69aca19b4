"""The scale-invariant SDR of Le Roux, Wisdom, Erdogan and Hershey (2019)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .common import as_estimates, as_references, best_pairs, decibels, energies, inner_products


@dataclass(frozen=True)
class SiSdr:
    """One value per reference, in dB. A silent estimate scores NaN."""

    si_sdr: np.ndarray
    matching: np.ndarray
    """`matching[k]` is the estimate that belongs to reference `k`."""


def si_sdr(references: ArrayLike, estimates: ArrayLike, *, match: bool = True) -> SiSdr:
    """Score (sources, samples) or (sources, channels, samples) estimates, forgiving one gain each.

    The matching has the highest mean score; with `match=False`, estimates are taken in order.
    Means are not removed.
    """
    references = as_references(references)
    estimates = as_estimates(estimates, references)
    target = inner_products(references, estimates) ** 2 / energies(references).sum(axis=1)[:, None]
    scores = decibels(target, energies(estimates).sum(axis=1) - target)
    pairs = best_pairs(scores, match)
    return SiSdr(scores[pairs], pairs[1])
