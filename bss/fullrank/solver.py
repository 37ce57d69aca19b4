"""The reverberation model in one frequency bin: its likelihood, gradient and Wiener filter.

What talker n says in frame t reaches the microphones over frames t to t + L - 1. Stacked, those
L x M values are Gaussian with covariance v_n(t) R_n: a variance for each frame, and one matrix
that holds the talker's direction, reverberation and the frames' overlap. This is the
multi-frame extension (Sawada et al. 2022) of the full-rank model (Duong, Vincent and Gribonval
2010). The covariance S of a whole bin z is then banded, so the likelihood needs no approximation.

With y = S^-1 z, and with y_t and S^-1_t cut to the frames that frame t reaches, the likelihood's
gradient is y_t y_t^H - S^-1_t, taken against R_n for a variance and summed with v_n for a matrix.
Both updates move until what is *observed* (the first term) equals what is *expected* (the second).
A talker whose variances are zero for a while costs nothing there.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.cholesky import (
    back_substitute,
    factorise_row,
    first_column,
    invert,
    log_determinant,
    substitute_row,
)
from ..compiled.groups import NATIVE
from ..compiled.hermitian import fill
from ..compiled.jit import inline, kernel
from ..compiled.lanes import Lanes, conj, maximum
from .covariances import set_step, update_covariance

FLOOR = 1e-6  # on the diagonal of S, where z has unit variance
TILE = 16  # frames handled together, so that their sums stay in the first-level cache


class Bin(NamedTuple):
    """What a kernel knows of one bin."""

    z: Lanes  # (frames, M)
    covariances: Lanes  # (classes, L M, L M)
    velocities: Lanes  # the same shape: the transpose of K - I in each one's last step
    heard: np.ndarray  # (tiles, classes): in each tile of frames, those that sound come first
    n_heard: np.ndarray  # (tiles,)


class Workspace(NamedTuple):
    variances: Lanes  # (frames, classes)
    band: Lanes  # S, then its factor, then its inverse
    solution: Lanes  # y
    frame_sums: Lanes  # (frames, classes, 2): observed and expected, against R
    matrix_sums: Lanes  # (L M, L M, classes, 2): observed and expected, summed with v
    tile: Lanes
    matrices: Lanes
    column: Lanes
    likelihood: Lanes


def workspace(known: Bin) -> Workspace:
    n_frames, size = known.z.shape
    n_classes, band, _ = known.covariances.shape
    length = (n_frames - 1) * size + band  # z, then the silence that its last frames reach into
    return Workspace(
        variances=NATIVE.real(n_frames, n_classes),
        band=NATIVE.band_matrix(length, band | 1),  # an odd width spreads it over the cache sets
        solution=NATIVE.complex(length),
        frame_sums=NATIVE.real(n_frames, n_classes, 2),
        matrix_sums=NATIVE.complex(band, band, n_classes, 2),
        tile=NATIVE.complex(TILE + band // size, 2),
        matrices=NATIVE.complex(3, band, band),
        column=NATIVE.complex(band),
        likelihood=NATIVE.real(1),
    )


@kernel
def iterate_bin(known: Bin, work: Workspace, learn: bool) -> None:
    """Leaves powers and degrees of freedom in `work.frame_sums`. With `learn`, updates each R."""
    solve_bin(known, work)
    work.likelihood[0] = log_likelihood(known.z, work)
    invert(work.band, work.column, known.z.shape[1], len(work.column))
    gather(known, work, known.z.shape[1], learn)
    weigh_evidence(work)
    for n in range(len(known.covariances) if learn else 0):
        set_step(known.velocities[n], n, work.matrix_sums, work.matrices)
        update_covariance(known.covariances[n], work.matrices, known.z.shape[1])


@kernel
def filter_bin(known: Bin, work: Workspace, images: Lanes) -> None:
    """Each frame adds v R y_t to its talker's image."""
    solve_bin(known, work)
    (n_frames, size), band = known.z.shape, len(work.column)
    for t in range(n_frames):
        for n in known.heard[t // TILE, : known.n_heard[t // TILE]]:
            for m in range(images.shape[1] if n < len(images) else 0):
                for lag in range(min(band // size, n_frames - t)):
                    row = known.covariances[n, lag * size + m]
                    total = row[0] * work.solution[t * size]
                    for k in range(1, band):
                        total += row[k] * work.solution[t * size + k]
                    images[n, m, t + lag] += work.variances[t, n] * total


@inline
def solve_bin(known: Bin, work: Workspace) -> None:
    """Build S from the model, factorise it, and find y = S^-1 z."""
    z, variances, covariances = known.z, work.variances, known.covariances
    (n_frames, size), band = z.shape, len(work.column)
    n_reached = len(work.solution) // size
    fill(work.solution, 0.0)
    for t in range(n_frames):
        for m in range(size):
            work.solution[t * size + m] = z[t, m]
    for start in range(0, n_reached, TILE):
        heard = known.heard[start // TILE, : known.n_heard[start // TILE]]
        for j in range(size):
            for i in range(j, band):
                for t in range(start, min(start + TILE, n_reached - i // size)):
                    entry = 0.0
                    for lag in range(max(0, t + 1 - n_frames), min(t, (band - 1 - i) // size) + 1):
                        row, column = i + lag * size, j + lag * size
                        for n in heard:
                            entry += variances[t - lag, n] * covariances[n, row, column]
                    work.band[t * size + i, t * size + j] = entry
        for i in range(start * size, min(start + TILE, n_reached) * size):  # while in the cache
            first = first_column(i, size, band)
            factorise_row(work.band, i, first, FLOOR)
            substitute_row(work.band, work.solution, i, first)
    back_substitute(work.band, work.solution, size, band)


@inline
def gather(known: Bin, work: Workspace, size: int, learn: bool) -> None:
    """Sum y_t y_t^H and S^-1_t against each R_n and, to learn, with each v_n."""
    variances, y, tile = work.variances, work.solution, work.tile
    (n_frames, n_classes), band = variances.shape, len(work.column)
    for t in range(n_frames):
        for n in range(n_classes):
            work.frame_sums[t, n, 0], work.frame_sums[t, n, 1] = 0.0, 0.0
    for i in range(band if learn else 0):
        for j in range(i + 1):
            for n in range(n_classes):
                fill(work.matrix_sums[i, j, n], 0.0)
    for start in range(0, n_frames, TILE):
        count = min(TILE, n_frames - start)
        heard = known.heard[start // TILE, : known.n_heard[start // TILE]]
        for j in range(size):
            for i in range(j, band):  # entries of R that lie whole frames on share these values
                n_lags = (band - 1 - i) // size + 1
                for t in range(count + n_lags - 1):
                    row, column = (start + t) * size + i, (start + t) * size + j
                    tile[t, 0], tile[t, 1] = y[row] * conj(y[column]), work.band[row, column]
                for n in heard:
                    for lag in range(n_lags):
                        row, column = i + lag * size, j + lag * size
                        weight = conj(known.covariances[n, row, column]) * (1.0 if i == j else 2.0)
                        observed = expected = 0.0
                        for t in range(count):
                            product, inverse = tile[t + lag, 0], tile[t + lag, 1]
                            work.frame_sums[start + t, n, 0] += (weight * product).real
                            work.frame_sums[start + t, n, 1] += (weight * inverse).real
                            if learn:
                                observed += variances[start + t, n] * product
                                expected += variances[start + t, n] * inverse
                        if learn:
                            work.matrix_sums[row, column, n, 0] += observed
                            work.matrix_sums[row, column, n, 1] += expected


@inline
def log_likelihood(z: Lanes, work: Workspace) -> Lanes:
    """-log det S - z^H S^-1 z, from the factor and y."""
    total = -log_determinant(work.band)
    for t in range(len(z)):
        for m in range(z.shape[1]):
            total -= (conj(z[t, m]) * work.solution[t * z.shape[1] + m]).real
    return total


@inline
def weigh_evidence(work: Workspace) -> None:
    """Turn the sums into the power of each frame's estimate, and its degrees of freedom."""
    for t in range(len(work.variances)):
        for n in range(work.variances.shape[1]):
            variance, sums = work.variances[t, n], work.frame_sums[t, n]
            sums[0] = variance * variance * maximum(sums[0], 0.0)
            sums[1] = variance * maximum(sums[1], 0.0)
