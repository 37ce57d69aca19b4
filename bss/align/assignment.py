"""The best of the N! permutations, in O(N^3) steps."""

import numpy as np

from ..compiled.jit import inline, kernel


def assign(scores: np.ndarray) -> np.ndarray:
    """The best permutation of every bin.

    `scores[k, i, f]` is the worth of giving class `i` of bin `f` to source `k`. The result is
    (sources, bins), as from an aligner.
    """
    if not np.isfinite(scores).all():
        raise ValueError("the scores hold NaN or infinite values")
    by_bin = np.array(scores.transpose(2, 0, 1), np.float64, order="C")
    permutations = np.empty(by_bin.shape[:2], np.int64)
    _assign_each(by_bin, permutations, *workspace(len(scores)))
    return np.ascontiguousarray(permutations.T)


def workspace(n_sources: int) -> tuple[np.ndarray, np.ndarray]:
    """The scratch arrays of `best_permutation`."""
    return np.empty((3, n_sources + 1)), np.empty((3, n_sources + 1), np.int64)


@kernel
def _assign_each(
    scores: np.ndarray, permutations: np.ndarray, reals: np.ndarray, integers: np.ndarray
) -> None:
    for f in range(len(scores)):
        best_permutation(scores[f], permutations[f], reals, integers)


@inline
def best_permutation(
    scores: np.ndarray, permutation: np.ndarray, reals: np.ndarray, integers: np.ndarray
) -> None:
    """Maximise the sum of `scores[k, permutation[k]]` by the Hungarian method."""
    n = len(scores)  # column n is where each row's search starts
    row_price, column_price, slack = reals[0], reals[1], reals[2]
    owner, came_from, visited = integers[0], integers[1], integers[2]
    for j in range(n + 1):
        row_price[j], column_price[j], owner[j] = 0.0, 0.0, -1
    for row in range(n):
        for j in range(n + 1):
            slack[j], visited[j] = np.inf, 0
        column, owner[n] = n, row
        while owner[column] >= 0:  # grow the shortest path until it meets a free column
            visited[column], k, nearest = 1, owner[column], -1
            for j in range(n):
                if not visited[j]:
                    cost = -scores[k, j] - row_price[k] - column_price[j]
                    if not cost >= slack[j]:
                        slack[j], came_from[j] = cost, column
                    if nearest < 0 or slack[j] < slack[nearest]:
                        nearest = j
            step = slack[nearest]
            for j in range(n + 1):
                if visited[j]:
                    row_price[owner[j]] += step
                    column_price[j] -= step
                else:
                    slack[j] -= step
            column = nearest
        while column != n:  # shift each owner along the path
            owner[column] = owner[came_from[column]]
            column = came_from[column]
    for j in range(n):
        permutation[owner[j]] = j
