"""Where, and how badly, an aligner differs from the optimal permutations."""

from dataclasses import dataclass

import numpy as np

from .assignment import assign
from .interface import Bins, permute


@dataclass(frozen=True)
class PermutationErrors:
    """Classes that went to the wrong source, under the most favourable order of the outputs."""

    wrong: np.ndarray
    """(sources, bins) booleans: the true source `k` did not get its class of bin `f`."""
    energies: np.ndarray
    """(sources, bins): the energy of that class."""
    matching: np.ndarray
    """`matching[k]` is the aligner's output that stands for the true source `k`."""

    @property
    def by_frequency(self) -> np.ndarray:
        """(bins,): the share of each bin's classes that are misplaced."""
        return self.wrong.mean(axis=0)

    @property
    def rate(self) -> float:
        """The share of all classes that are misplaced."""
        return float(self.wrong.mean())

    @property
    def weighted_rate(self) -> float:
        """The share of the energy that lies in misplaced classes."""
        return float(self.energies[self.wrong].sum() / (self.energies.sum() or 1))


def class_energies(bins: Bins) -> np.ndarray:
    """(sources, bins): the energy of each bin-wise separated signal."""
    separated = bins.separated()
    return np.vecdot(separated, separated).real.astype(np.float64)


def permutation_errors(
    permutations: np.ndarray, optimal: np.ndarray, energies: np.ndarray
) -> PermutationErrors:
    """Compare two aligners' answers, given the `class_energies`. All are (sources, bins).

    A blind aligner cannot know the sources' order, so its outputs are first put in the one order,
    common to all bins, that misplaces the least energy.
    """
    if not permutations.shape == optimal.shape == energies.shape:
        raise ValueError(
            "permutations, optimal and energies must all be (sources, bins), not"
            f" {permutations.shape}, {optimal.shape} and {energies.shape}"
        )
    energies = permute(energies, optimal)
    agree = optimal[:, None] == permutations
    matching = assign((agree * energies[:, None]).sum(axis=-1, keepdims=True))[:, 0]
    return PermutationErrors(permutations[matching] != optimal, energies, matching)
