"""Cholesky factors of Hermitian matrices of lanes, in place, in the lower triangle.

A matrix is dense by default; a banded one is taken row by row, from its `first_column`.
Given `block` and `band`, it is a sum of `band` x `band` squares that
start at every `block`-th place on the diagonal, and time and storage are linear in its size.
A factor's diagonal holds 1 / L_ii.
"""

from .jit import inline
from .lanes import Lanes, abs2, conj, log, maximum, sqrt

DENSE = 1 << 30
LOADING = 3e-5  # of the diagonal: more than single precision can lose


@inline
def first_column(row: int, block: int, band: int) -> int:
    return max(0, row - row % block + block - band)


@inline
def factorise(matrix: Lanes, floor: Lanes) -> None:
    """A <- L, where L L^H = A + floor I."""
    for i in range(len(matrix)):
        factorise_row(matrix, i, 0, floor)


@inline
def factorise_row(matrix: Lanes, i: int, first: int, floor: Lanes) -> None:
    """Row i of `factorise`, once those above it are done. It begins at column `first`."""
    pivot = matrix[i, i].real
    margin = pivot * LOADING + floor
    for j in range(first, i):
        entry = matrix[i, j]
        for k in range(first, j):
            entry -= matrix[i, k] * conj(matrix[j, k])
        entry *= matrix[j, j].real
        matrix[i, j] = entry
        pivot -= abs2(entry)
    matrix[i, i] = 1.0 / sqrt(maximum(pivot, 0.0) + margin)


@inline
def forward_substitute(factor: Lanes, x: Lanes) -> None:
    """x <- L^-1 x."""
    for i in range(len(x)):
        substitute_row(factor, x, i, 0)


@inline
def substitute_row(factor: Lanes, x: Lanes, i: int, first: int) -> None:
    """Row i of `forward_substitute`."""
    entry = x[i]
    for k in range(first, i):
        entry -= factor[i, k] * x[k]
    x[i] = entry * factor[i, i].real


@inline
def back_substitute(factor: Lanes, x: Lanes, block: int = 1, band: int = DENSE) -> None:
    """x <- L^-H x."""
    for i in range(len(x) - 1, -1, -1):
        entry = x[i] * factor[i, i].real
        x[i] = entry
        for k in range(first_column(i, block, band), i):
            x[k] -= conj(factor[i, k]) * entry


@inline
def log_determinant(factor: Lanes) -> Lanes:
    total = 0.0
    for i in range(len(factor)):
        total -= 2.0 * log(factor[i, i].real)
    return total


@inline
def invert(factor: Lanes, column: Lanes, block: int = 1, band: int = DENSE) -> None:
    """L <- the entries of A^-1 within the band, by Takahashi's recurrence. `column` is scratch."""
    for j in range(len(factor) - 1, -1, -1):
        stop = min(len(factor), j - j % block + band)
        scale = factor[j, j].real
        for i in range(j + 1, stop):
            column[i - j] = factor[i, j] * scale
        diagonal = scale * scale
        for i in range(j + 1, stop):
            entry = column[i - j] * -factor[i, i].real
            for k in range(j + 1, i):
                entry -= factor[i, k] * column[k - j]
            for k in range(i + 1, stop):
                entry -= conj(factor[k, i]) * column[k - j]
            factor[i, j] = entry
            diagonal -= (conj(entry) * column[i - j]).real
        factor[j, j] = diagonal
