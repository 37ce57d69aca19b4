"""The reverberation model, and its Wiener filter.

What talker n says in frame t reaches the microphones over frames t to t + L - 1. Stacked, those
L x M values are Gaussian with covariance v_n(t) R_n: a variance for each slot, and for each bin one
matrix that holds the talker's direction, reverberation and the frames' overlap. This is the
multi-frame extension (Sawada et al. 2022) of the full-rank model (Duong, Vincent and Gribonval
2010). The covariance S of a whole bin z is then banded, so the likelihood needs no approximation.

With y = S^-1 z, and with y_t and S^-1_t cut to the frames that slot t reaches, the likelihood's
gradient is y_t y_t^H - S^-1_t, taken against R_n for a variance and summed with v_n for a matrix.
Both updates move until what is *observed* (the first term) equals what is *expected* (the second).
"""

from typing import NamedTuple

from ..compiled.cholesky import factorise, invert, solve
from ..compiled.groups import band_matrix, complex_lanes, real_lanes
from ..compiled.hermitian import fill
from ..compiled.jit import inline, kernel
from ..compiled.lanes import Lanes, abs2, conj, if_below, maximum, neighbours

FRAME_SMOOTHING = 0.2  # the weight of each adjacent frame in a variance
BIN_SMOOTHING = 0.15  # and of each adjacent bin
DECAY = 0.35  # of the power from frame to frame, at the start
FLOOR = 1e-6  # on the diagonal of S, where z has unit variance
# Rounding can ruin the sums of a degenerate bin, such as one that holds a pure tone.
MAX_GROWTH = 10.0  # a covariance's step is then refused
MAX_VARIANCE = 1e6  # and a variance is held below this
TILE = 12  # frames handled together, so that their sums stay in the first-level cache


class Model(NamedTuple):
    """The parameters of one bin. Classes past the talkers are stationary noise."""

    variances: Lanes  # (frames, classes)
    covariances: Lanes  # (classes, L M, L M)
    n_talkers: int


class _Workspace(NamedTuple):
    band: Lanes  # S, then its factor, then its inverse
    solution: Lanes  # y
    slot_sums: Lanes  # (frames, classes, 2): observed and expected, against R
    matrix_sums: Lanes  # (L M, L M, classes, 2): observed and expected, summed with v
    tile: Lanes
    matrices: Lanes
    column: Lanes


def spread(covariances: Lanes, span: int) -> Lanes:
    """Extend single-frame covariances over `span` frames, with a decaying tail."""
    n_classes, size, _ = covariances.shape
    extended = complex_lanes(n_classes, span * size, span * size)
    for lag in range(span):
        block = slice(lag * size, (lag + 1) * size)
        for part in ("real", "imag"):
            extended[part][:, block, block] = DECAY**lag * covariances[part]
    return extended


def fit(z: Lanes, model: Model, iterations: int, learn: bool = True) -> None:
    """Update the model for (frames, M) observations; without `learn`, only talkers' variances."""
    _fit(z, model, _workspace(z, model), iterations, learn)


def wiener_filter(z: Lanes, model: Model, n_outputs: int) -> Lanes:
    """(talkers, n_outputs, frames): each talker's expected part of z's first `n_outputs` rows."""
    images = complex_lanes(model.n_talkers, n_outputs, len(z))
    _filter(z, model, _workspace(z, model), images)
    return images


def _workspace(z: Lanes, model: Model) -> _Workspace:
    n_frames, size = z.shape
    n_classes, band, _ = model.covariances.shape
    length = (n_frames - 1) * size + band  # z, then the silence that its last slots reach into
    return _Workspace(
        band=band_matrix(length, band),
        solution=complex_lanes(length),
        slot_sums=real_lanes(n_frames, n_classes, 2),
        matrix_sums=complex_lanes(band, band, n_classes, 2),
        tile=complex_lanes(TILE, 2),
        matrices=complex_lanes(3, band, band),
        column=complex_lanes(band),
    )


@kernel
def _fit(z: Lanes, model: Model, work: _Workspace, iterations: int, learn: bool) -> None:
    for _ in range(iterations):
        solve_bin(z, model, work)
        invert(work.band, work.column, z.shape[1], len(work.column))
        gather(model, work, z.shape[1], learn)
        update_talker_variances(model, work)
        if learn:
            update_noise_variances(model, work)
            for n in range(len(model.covariances)):
                update_covariance(model.covariances[n], n, work)


@kernel
def _filter(z: Lanes, model: Model, work: _Workspace, images: Lanes) -> None:
    """Each slot adds v R y_t to its talker's image."""
    solve_bin(z, model, work)
    (n_frames, size), band = z.shape, len(work.column)
    for n in range(len(images)):
        for m in range(images.shape[1]):
            for lag in range(band // size):
                row = model.covariances[n, lag * size + m]
                for t in range(n_frames - lag):
                    total = row[0] * work.solution[t * size]
                    for k in range(1, band):
                        total += row[k] * work.solution[t * size + k]
                    images[n, m, t + lag] += model.variances[t, n] * total


@inline
def solve_bin(z: Lanes, model: Model, work: _Workspace) -> None:
    """Build S from the model, factorise it, and find y = S^-1 z."""
    (n_frames, size), band = z.shape, len(work.column)
    variances, covariances = model.variances, model.covariances
    n_reached = len(work.solution) // size
    for start in range(0, n_reached, TILE):
        for j in range(size):
            for i in range(j, band):
                for t in range(start, min(start + TILE, n_reached - i // size)):
                    entry = 0.0
                    for lag in range(max(0, t + 1 - n_frames), min(t, (band - 1 - i) // size) + 1):
                        row, column = i + lag * size, j + lag * size
                        for n in range(len(covariances)):
                            entry += variances[t - lag, n] * covariances[n, row, column]
                    work.band[t * size + i, t * size + j] = entry
    fill(work.solution, 0.0)
    for t in range(n_frames):
        for m in range(size):
            work.solution[t * size + m] = z[t, m]
    factorise(work.band, FLOOR, size, band)
    solve(work.band, work.solution, size, band)


@inline
def gather(model: Model, work: _Workspace, size: int, learn: bool) -> None:
    """Sum y_t y_t^H and S^-1_t against each R_n and, to learn, with each v_n."""
    variances, y, tile = model.variances, work.solution, work.tile
    n_frames, n_classes = variances.shape
    for t in range(n_frames):
        for n in range(n_classes):
            work.slot_sums[t, n, 0], work.slot_sums[t, n, 1] = 0.0, 0.0
    for start in range(0, n_frames, TILE):
        count = min(TILE, n_frames - start)
        for i in range(len(work.column)):
            for j in range(i + 1):
                for t in range(count):
                    row, column = (start + t) * size + i, (start + t) * size + j
                    tile[t, 0], tile[t, 1] = y[row] * conj(y[column]), work.band[row, column]
                for n in range(n_classes):
                    weight = conj(model.covariances[n, i, j]) * (1.0 if i == j else 2.0)
                    sums = work.matrix_sums[i, j, n]
                    observed, expected = sums[0], sums[1]
                    if start == 0:
                        observed, expected = 0.0, 0.0
                    for t in range(count):
                        product, inverse = tile[t, 0], tile[t, 1]
                        work.slot_sums[start + t, n, 0] += (weight * product).real
                        work.slot_sums[start + t, n, 1] += (weight * inverse).real
                        if learn:
                            observed += variances[start + t, n] * product
                            expected += variances[start + t, n] * inverse
                    sums[0], sums[1] = observed, expected


@inline
def evidence(model: Model, work: _Workspace, t: int, n: int) -> tuple[Lanes, Lanes]:
    """The power of a slot's estimate, and the number of dimensions that it rests on."""
    variance = model.variances[t, n]
    power = variance * variance * maximum(work.slot_sums[t, n, 0], 0.0)
    return power, variance * maximum(work.slot_sums[t, n, 1], 0.0)


@inline
def update_talker_variances(model: Model, work: _Workspace) -> None:
    """Power per dimension (MacKay's fixed point), each pooled over the adjacent slots."""
    n_frames = len(model.variances)
    for n in range(model.n_talkers):
        before = now = evidence(model, work, 0, n)
        for t in range(n_frames):
            after = evidence(model, work, min(t + 1, n_frames - 1), n)
            power, count = pool(before[0], now[0], after[0]), pool(before[1], now[1], after[1])
            model.variances[t, n] = bounded_ratio(power, count)
            before, now = now, after


@inline
def bounded_ratio(power: Lanes, count: Lanes) -> Lanes:
    return power / maximum(power * (1 / MAX_VARIANCE), count + 1e-20) + 1e-9


@inline
def pool(before: Lanes, now: Lanes, after: Lanes) -> Lanes:
    mean = (1 - 2 * FRAME_SMOOTHING) * now + FRAME_SMOOTHING * (before + after)
    return (1 - 2 * BIN_SMOOTHING) * mean + BIN_SMOOTHING * neighbours(mean)


@inline
def update_noise_variances(model: Model, work: _Workspace) -> None:
    """The same ratio, pooled over all frames."""
    n_frames, n_classes = model.variances.shape
    for n in range(model.n_talkers, n_classes):
        total_power, total_count = 0.0, 0.0
        for t in range(n_frames):
            power, count = evidence(model, work, t, n)
            total_power += power
            total_count += count
        for t in range(n_frames):
            model.variances[t, n] = bounded_ratio(total_power, total_count)


@inline
def update_covariance(covariance: Lanes, n: int, work: _Workspace) -> None:
    """R <- K R K^H, with K = 2 (observed + expected)^-1 observed.

    K is the identity where the gradient vanishes, and its eigenvalues lie between 0 and 2. The
    step needs far fewer iterations than EM. Taken as (K L)(K L)^H with L L^H = R, it keeps R
    positive whatever the rounding.
    """
    factor, step, root = work.matrices[0], work.matrices[1], work.matrices[2]
    size = len(covariance)
    set_step(n, work)
    old_level, new_level = 0.0, 1e-20
    for i in range(size):
        old_level += covariance[i, i].real
        for j in range(i + 1):
            factor[i, j] = covariance[i, j]
    factorise(factor, old_level * 1e-7 + 1e-20)
    for j in range(size):
        factor[j, j] = 1.0 / factor[j, j].real
        for i in range(size):
            entry = step[j, i] * factor[j, j]
            for k in range(j + 1, size):
                entry += step[k, i] * factor[k, j]
            root[i, j] = entry
            new_level += abs2(entry)
    for i in range(size):
        for j in range(i + 1):
            entry = root[i, 0] * conj(root[j, 0])
            for k in range(1, size):
                entry += root[i, k] * conj(root[j, k])
            entry = if_below(new_level, MAX_GROWTH * old_level, entry, covariance[i, j])
            covariance[j, i], covariance[i, j] = conj(entry), entry


@inline
def set_step(n: int, work: _Workspace) -> None:
    """The transpose of K, in `work.matrices[1]`."""
    total, step = work.matrices[0], work.matrices[1]
    level = 1e-20
    for i in range(len(step)):
        for j in range(i + 1):
            observed, expected = work.matrix_sums[i, j, n, 0], work.matrix_sums[i, j, n, 1]
            total[i, j] = observed + expected
            step[j, i], step[i, j] = observed - expected, conj(observed - expected)
        level += total[i, i].real
    factorise(total, level * 1e-7)
    for i in range(len(step)):
        solve(total, step[i])
        step[i, i] += 1.0
