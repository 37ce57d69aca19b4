"""Stage two: alignment by correlation (section 4 of Sawada, Araki and Makino 2007)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..compiled.jit import inline, kernel
from .assignment import best_permutation, workspace
from .interface import Bins

MAX_SWEEPS = 100  # R(f) is not symmetric, so (14) is not certain to settle


class _Sequences(NamedTuple):
    """They are standardised as they are read, since a copy would double a long run's memory."""

    values: np.ndarray  # (sources, bins, frames)
    means: np.ndarray  # (sources, bins)
    scales: np.ndarray  # (sources, bins): to unit norm, once the mean is gone


def posterior(bins: Bins, *, adjacent: int = 3, harmonic: bool = True) -> np.ndarray:
    """The paper's proposal: correlate the posterior probability sequences."""
    return align_sequences(bins.posteriors, adjacent=adjacent, harmonic=harmonic)


def envelope(bins: Bins, *, adjacent: int = 3, harmonic: bool = True) -> np.ndarray:
    """Correlate the envelopes |y_i| of the bin-wise separated signals."""
    return align_sequences(np.abs(bins.separated()), adjacent=adjacent, harmonic=harmonic)


def align_sequences(
    sequences: np.ndarray, *, adjacent: int = 3, harmonic: bool = True
) -> np.ndarray:
    """Align (sources, bins, frames) activity sequences: globally by (11)-(13), then by (14).

    R(f) holds the `adjacent` bins on each side of f and, if `harmonic`, f/2 and 2f, each +-1.
    """
    n_sources, n_bins, n_frames = sequences.shape
    values = np.ascontiguousarray(sequences, np.float32).view()
    values.flags.writeable = False  # as a user's may be: one compilation serves both
    standard = _Sequences(values, *np.empty((2, n_sources, n_bins), np.float32))
    permutations = np.tile(np.arange(n_sources), (n_bins, 1))
    scratch = (
        np.empty((n_sources, n_frames), np.float32),
        np.empty((n_sources, n_sources)),
        np.empty(n_sources, np.int64),
        *workspace(n_sources),
    )
    related = related_bins(n_bins, adjacent, harmonic)
    _align(standard, related, permutations, np.zeros((2, n_bins), np.int64), scratch)
    return np.ascontiguousarray(permutations.T)


@lru_cache(maxsize=16)
def related_bins(n_bins: int, adjacent: int, harmonic: bool) -> np.ndarray:
    """R(f) for every f, as rows in which -1 marks an empty place."""
    if adjacent < 0:
        raise ValueError(f"adjacent must be a number of bins, not {adjacent}")
    f = np.arange(n_bins)[:, None]
    reach, around = min(adjacent, n_bins), np.arange(-1, 2)
    harmonics = [f // 2 + around, 2 * f + around] if harmonic else []
    related = np.sort(np.hstack([f + np.arange(-reach, reach + 1), *harmonics]))
    repeated = np.diff(related, prepend=-1) == 0
    return np.where(repeated | (related == f) | (related < 0) | (related >= n_bins), -1, related)


@kernel
def _align(
    sequences: _Sequences,
    related: np.ndarray,
    permutations: np.ndarray,
    clocks: np.ndarray,
    scratch: tuple,
) -> None:
    for i in range(len(sequences.values)):
        for f in range(len(permutations)):
            sequences.means[i, f], sequences.scales[i, f] = moments(sequences.values[i, f])
    global_optimisation(sequences, permutations, scratch)
    local_optimisation(sequences, related, permutations, clocks, scratch)


@inline
def global_optimisation(sequences: _Sequences, permutations: np.ndarray, scratch: tuple) -> None:
    """Maximise (11) by alternating the centroids (12) and the permutations (13).

    The paper leaves the start open. Here each bin is first matched to the sum of those below it.
    """
    centroids = scratch[0]
    clear(centroids)
    for f in range(len(permutations)):
        improve(sequences, f, permutations[f], scratch)
        for k in range(len(centroids)):
            add_standardised(centroids[k], sequences, permutations[f, k], f)
    for _ in range(MAX_SWEEPS):
        clear(centroids)
        for f in range(len(permutations)):
            for k in range(len(centroids)):
                i = permutations[f, k]
                accumulate(centroids[k], 1.0, sequences.values[i, f], sequences.means[i, f])
        for k in range(len(centroids)):
            standardise(centroids[k])
        changed = False
        for f in range(len(permutations)):
            changed |= improve(sequences, f, permutations[f], scratch)
        if not changed:
            break


@inline
def local_optimisation(
    sequences: _Sequences,
    related: np.ndarray,
    permutations: np.ndarray,
    clocks: np.ndarray,
    scratch: tuple,
) -> None:
    """Equation (14), bin by bin until none improves. Bins whose R(f) is as it was are skipped."""
    neighbours = scratch[0]
    visited_at, changed_at = clocks[0], clocks[1]
    for sweep in range(1, MAX_SWEEPS):
        changed = False
        for f in range(len(permutations)):
            stale = False
            for g in related[f]:
                stale |= g >= 0 and changed_at[g] >= visited_at[f]
            if not stale:
                continue
            clear(neighbours)
            for g in related[f]:
                for k in range(len(neighbours) if g >= 0 else 0):
                    add_standardised(neighbours[k], sequences, permutations[g, k], g)
            visited_at[f] = sweep * len(permutations) + f
            if improve(sequences, f, permutations[f], scratch):
                changed_at[f], changed = visited_at[f], True
        if not changed:
            break


@inline
def improve(sequences: _Sequences, f: int, permutation: np.ndarray, scratch: tuple) -> bool:
    """Move one bin to the permutation that correlates best with the targets, if that gains."""
    targets, scores, candidate, reals, integers = scratch
    n_sources = len(targets)
    beaten = False
    for k in range(n_sources):
        for i in range(n_sources):
            centred = inner(targets[k], sequences.values[i, f], sequences.means[i, f])
            scores[k, i] = centred * sequences.scales[i, f]
        for i in range(n_sources):
            beaten |= scores[k, i] > scores[k, permutation[k]]
    if not beaten:
        return False
    best_permutation(scores, candidate, reals, integers)
    gain = 0.0
    for k in range(n_sources):
        gain += scores[k, candidate[k]] - scores[k, permutation[k]]
    if not gain > 1e-6:
        return False
    for k in range(n_sources):
        permutation[k] = candidate[k]
    return True


@inline
def moments(sequence: np.ndarray) -> tuple[np.float32, np.float32]:
    """The mean, and the scale that then gives unit norm. That makes rho an inner product."""
    total, energy = 0.0, np.float32(0)
    for t in range(len(sequence)):
        total += sequence[t]
    mean = np.float32(total / len(sequence))
    for t in range(len(sequence)):
        energy += (sequence[t] - mean) * (sequence[t] - mean)
    return mean, np.float32(energy**-0.5 if energy > 1e-36 else 0)


@inline
def standardise(sequence: np.ndarray) -> None:
    mean, scale = moments(sequence)
    for t in range(len(sequence)):
        sequence[t] = (sequence[t] - mean) * scale


@inline
def add_standardised(total: np.ndarray, sequences: _Sequences, i: int, f: int) -> None:
    accumulate(total, sequences.scales[i, f], sequences.values[i, f], sequences.means[i, f])


@inline
def inner(a: np.ndarray, b: np.ndarray, mean_of_b: float = 0.0) -> np.float32:
    total = np.float32(0)
    for t in range(len(a)):
        total += a[t] * (b[t] - np.float32(mean_of_b))
    return total


@inline
def accumulate(total: np.ndarray, weight: float, sequence: np.ndarray, mean: float = 0.0) -> None:
    for t in range(len(total)):
        total[t] += np.float32(weight) * (sequence[t] - np.float32(mean))


@inline
def clear(sequences: np.ndarray) -> None:
    for k in range(len(sequences)):
        for t in range(sequences.shape[1]):
            sequences[k, t] = 0
