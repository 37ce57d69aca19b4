"""A two-stage method's analysis of one scene, which all aligners share."""

import time
from dataclasses import replace

import numpy as np

from ...align import Aligner, find_permutations, optimal, permute
from ...align.assignment import assign
from ...align.diagnostics import class_energies, permutation_errors
from ...align.regional import standardised
from ...methods.two_stage import Analysis
from ...task import Separation
from ..cell import Row

PICKED_BINS = 64  # evenly spaced; their 2000 pairs give the rate within a per cent


class FirstStage:
    """The analysis, which took `seconds`, with what only the true sources can tell about it."""

    def __init__(self, analysis: Analysis, seconds: float, references: np.ndarray) -> None:
        self.stft, self._synthesise, self._seconds = analysis.stft, analysis.synthesise, seconds
        self.bins = bins = replace(analysis.bins, truth=self.stft.forward(references))
        self.correlations: Row = {}
        self._is_counted_right = len(bins.posteriors) == len(references)
        if not self._is_counted_right:  # no permutation is the right one
            return
        self.optimal, self.energies = find_permutations(optimal, bins), class_energies(bins)
        for name, values in ("envelope", np.abs(bins.separated())), ("posterior", bins.posteriors):
            aligned = permute(values, self.optimal)
            same, other = mean_correlations(aligned)
            self.correlations |= {f"{name}_correlation": same, f"{name}_cross_correlation": other}
            self.correlations[f"{name}_pick_rate"] = pick_rate(
                aligned[:, :: -(-aligned.shape[1] // PICKED_BINS)]
            )

    def continue_with(self, aligner: Aligner) -> tuple[Separation, Row]:
        """What the method returns with this aligner, and how the aligner did."""
        start = time.perf_counter()
        permutations = find_permutations(aligner, self.bins)
        aligned = time.perf_counter()
        separation = self._synthesise(permutations)
        seconds = self._seconds + time.perf_counter() - start
        if not self._is_counted_right:
            return separation, {"seconds": seconds}
        errors = permutation_errors(permutations, self.optimal, self.energies)
        return separation, {
            "permutation_error_rate": errors.rate,
            "weighted_error_rate": errors.weighted_rate,
            "permutation_errors": errors.wrong,
            "highest_frequency": self.bins.frequencies[-1],
            **self.correlations,
            "aligner_seconds": aligned - start,
            "seconds": seconds,
        }


def mean_correlations(sequences: np.ndarray) -> tuple[float, float]:
    """Section 4's matrix over all pairs of different bins: its mean on the diagonal, and off it."""
    n_sources, n_bins, _ = sequences.shape
    standard = standardised(sequences)
    sums, flat = standard.sum(axis=1), standard.reshape(n_sources, -1)
    matrix = (sums @ sums.T - flat @ flat.T) / (n_bins * (n_bins - 1))
    return float(matrix.diagonal().mean()), float(matrix[~np.eye(n_sources, dtype=bool)].mean())


def pick_rate(sequences: np.ndarray) -> float:
    """The share of pairs of aligned bins whose correlations alone choose the right permutation."""
    n_sources, n_bins, _ = sequences.shape
    flat = standardised(sequences).reshape(n_sources * n_bins, -1)
    rho = (flat @ flat.T).reshape(n_sources, n_bins, n_sources, n_bins).swapaxes(1, 2)
    picked = assign(rho[:, :, *np.triu_indices(n_bins, 1)])
    return float((np.arange(n_sources) == picked.T).all(axis=1).mean())
