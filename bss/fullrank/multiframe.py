"""The reverberation model, and its Wiener filter.

What talker n says in frame t reaches the microphones over frames t to t + L - 1. Stacked, those
L x M values are Gaussian with covariance v_n(t) R_n: a variance for each slot, and for each bin one
matrix that holds the talker's direction, reverberation and the frames' overlap. This is the
multi-frame extension (Sawada et al. 2022) of the full-rank model (Duong, Vincent and Gribonval
2010). The covariance S of a whole bin z is then banded, so the likelihood needs no approximation.

With y = S^-1 z, and with y_t and S^-1_t cut to the frames that slot t reaches, the likelihood's
gradient is y_t y_t^H - S^-1_t, taken against R_n for a variance and summed with v_n for a matrix.
Both updates move until what is *observed* (the first term) equals what is *expected* (the second).
A talker whose variances are zero for a while costs nothing there.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..compiled.cholesky import (
    back_substitute,
    factorise,
    factorise_row,
    first_column,
    forward_substitute,
    invert,
    log_determinant,
    substitute_row,
)
from ..compiled.groups import NATIVE, from_lanes
from ..compiled.hermitian import fill
from ..compiled.jit import inline, kernel
from ..compiled.lanes import Lanes, abs2, conj, if_below, maximum
from ..compiled.threads import map_threads
from .ranges import RANGES
from .variances import LEAST, MOST, update_variances

DECAY = 0.3  # of the power from frame to frame, at the start
MOMENTUM = 0.5  # the share of R's last step that its next repeats, which halves the iterations
TAPER = 0.99  # each update shrinks R by this for each frame of lag, or it would fit chance
FLOOR = 1e-6  # on the diagonal of S, where z has unit variance
MAX_GROWTH = 10.0  # a covariance's step is refused past this, as rounding has then ruined its sums
TILE = 16  # frames handled together, so that their sums stay in the first-level cache


class _Bin(NamedTuple):
    """What a kernel knows of one bin."""

    z: Lanes  # (frames, M)
    covariances: Lanes  # (classes, L M, L M)
    velocities: Lanes  # the same shape: the transpose of K - I in each one's last step
    heard: np.ndarray  # (tiles, classes): in each tile of frames, those that sound come first
    n_heard: np.ndarray  # (tiles,)


class _Workspace(NamedTuple):
    variances: Lanes  # (frames, classes)
    band: Lanes  # S, then its factor, then its inverse
    solution: Lanes  # y
    slot_sums: Lanes  # (frames, classes, 2): observed and expected, against R
    matrix_sums: Lanes  # (L M, L M, classes, 2): observed and expected, summed with v
    tile: Lanes
    matrices: Lanes
    column: Lanes
    likelihood: Lanes


def spread(covariances: np.ndarray, span: int) -> np.ndarray:
    """Extend single-frame covariances over `span` frames, with a decaying tail."""
    return np.kron(np.diag(DECAY ** np.arange(span)).astype(np.float32), covariances)


def shortened(covariances: np.ndarray, size: int, n_talkers: int) -> np.ndarray:
    """The first `size` rows. Talkers lose their late echoes, and steady noise keeps its power."""
    kept = covariances[..., :size, :size].copy()
    whole, left = (np.einsum("fnii->fn", each[:, n_talkers:]).real for each in (covariances, kept))
    kept[:, n_talkers:] *= (whole / (left + np.float32(1e-30)))[..., None, None]
    return kept


def fit(
    z: np.ndarray,
    frequencies: np.ndarray,
    variances: np.ndarray,
    covariances: list[np.ndarray],
    n_talkers: int,
    iterations: int,
    learn: bool = True,
) -> tuple[np.ndarray, list[np.ndarray], float]:
    """New variances and covariances, and the log-likelihood per slot before the last update.

    Arrays are as in `Model`. Without `learn`, only the talkers' variances change. The
    upper ranges stop after their share of the iterations.
    """
    variances = np.array(variances, order="C")
    bins, likelihoods = _Bins(z, covariances, variances), np.empty(len(z))
    powers, counts = np.empty((2, *variances.shape), np.float32)
    traces = np.empty(variances.shape[1:], np.float32)

    def step(group: slice, known: _Bin, work: _Workspace) -> None:
        traces[:, group] = np.einsum("niif->nf", known.covariances["real"])[:, : len(z[group])]
        _step(known, work, learn)
        from_lanes(work.slot_sums[..., 0], powers[..., group], axis=-1)
        from_lanes(work.slot_sums[..., 1], counts[..., group], axis=-1)
        from_lanes(work.likelihood, likelihoods[None, group], axis=-1)

    for iteration in range(iterations):
        n_ranges = sum(iteration < each.effort * iterations for each in RANGES)
        n_bins = sum(map(len, covariances[:n_ranges]))
        bins.each(step, variances[..., :n_bins])
        update_variances(variances, traces, powers, counts, frequencies[:n_bins], n_talkers)
        if learn:  # noise is stationary, so it is pooled over all frames
            noise = np.s_[:, n_talkers:, :n_bins]
            power, count = powers[noise].sum(axis=0), counts[noise].sum(axis=0)
            variances[noise] = (power / (count + np.float32(1e-20))).clip(LEAST, MOST)
    return (
        variances,
        bins.covariances() if learn else covariances,
        float(likelihoods.mean()) / z.shape[-1],
    )


def wiener_filter(
    z: np.ndarray,
    variances: np.ndarray,
    covariances: list[np.ndarray],
    n_talkers: int,
    n_outputs: int,
) -> np.ndarray:
    """(talkers, n_outputs, bins, frames): each talker's expected part of z's first rows."""
    images = np.empty((n_talkers, n_outputs, len(z), z.shape[-1]), np.complex64)

    def filter_group(group: slice, known: _Bin, work: _Workspace) -> None:
        _filter(known, work, parts := NATIVE.complex(n_talkers, n_outputs, z.shape[-1]))
        from_lanes(parts, images[:, :, group])

    _Bins(z, covariances, variances).each(filter_group, variances)
    return images


class _Bins:
    """All bins as groups of lanes, and the workspaces that threads take in turn."""

    def __init__(self, z: np.ndarray, covariances: list[np.ndarray], variances: np.ndarray) -> None:
        reach = max(each.shape[-1] for each in covariances) // z.shape[1] - 1
        sounds = np.pad(variances[..., 0] > 0, ((reach, reach + TILE), (0, 0)))
        in_tile = sliding_window_view(sounds, TILE + reach, axis=0)[::TILE].any(axis=-1)
        heard = np.argsort(~in_tile, axis=1, kind="stable"), in_tile.sum(axis=1)
        self._covariances, self._spare = covariances, defaultdict(list)  # type: ignore[var-annotated]
        firsts = np.cumsum([0, *map(len, covariances)]).tolist()
        self._parts = [
            (part, own) for part, each in enumerate(covariances) for own in NATIVE.groups(len(each))
        ]

        def convert(place: tuple[int, slice]) -> tuple[slice, _Bin]:
            part, own = place
            group = slice(firsts[part] + own.start, firsts[part] + own.stop)
            return group, _Bin(
                NATIVE.to_lanes(z[group].T, axis=-1),
                NATIVE.to_lanes(covariances[part][own], axis=0),
                NATIVE.complex(*covariances[part].shape[1:]),
                *heard,
            )

        self._groups = map_threads(convert, self._parts)

    def each(
        self, work_on: Callable[[slice, _Bin, _Workspace], None], variances: np.ndarray
    ) -> None:
        """Work on each group of the bins that `variances` covers."""

        def run(pair: tuple[slice, _Bin]) -> None:
            group, known = pair
            spare = self._spare[known.covariances.shape]
            try:
                work = spare.pop()
            except IndexError:
                work = _workspace(known)
            work.variances["real"][..., : group.stop - group.start] = variances[..., group]
            work_on(group, known, work)
            spare.append(work)

        map_threads(run, [pair for pair in self._groups if pair[0].stop <= variances.shape[-1]])

    def covariances(self) -> list[np.ndarray]:
        found = [np.empty(each.shape, np.complex64) for each in self._covariances]
        for (part, own), (_, known) in zip(self._parts, self._groups, strict=True):
            from_lanes(known.covariances, found[part][own], axis=0)
        return found


def _workspace(known: _Bin) -> _Workspace:
    n_frames, size = known.z.shape
    n_classes, band, _ = known.covariances.shape
    length = (n_frames - 1) * size + band  # z, then the silence that its last slots reach into
    return _Workspace(
        variances=NATIVE.real(n_frames, n_classes),
        band=NATIVE.band_matrix(length, band | 1),  # an odd width spreads it over the cache sets
        solution=NATIVE.complex(length),
        slot_sums=NATIVE.real(n_frames, n_classes, 2),
        matrix_sums=NATIVE.complex(band, band, n_classes, 2),
        tile=NATIVE.complex(TILE + band // size, 2),
        matrices=NATIVE.complex(3, band, band),
        column=NATIVE.complex(band),
        likelihood=NATIVE.real(1),
    )


@kernel
def _step(known: _Bin, work: _Workspace, learn: bool) -> None:
    """Leaves each slot's power and count in `work.slot_sums`, and with `learn` updates each R."""
    solve_bin(known, work)
    work.likelihood[0] = log_likelihood(known.z, work)
    invert(work.band, work.column, known.z.shape[1], len(work.column))
    gather(known, work, known.z.shape[1], learn)
    weigh_evidence(work)
    for n in range(len(known.covariances) if learn else 0):
        set_step(known.velocities[n], n, work)
        update_covariance(known.covariances[n], work, known.z.shape[1])


@kernel
def _filter(known: _Bin, work: _Workspace, images: Lanes) -> None:
    """Each slot adds v R y_t to its talker's image."""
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
def solve_bin(known: _Bin, work: _Workspace) -> None:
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
def gather(known: _Bin, work: _Workspace, size: int, learn: bool) -> None:
    """Sum y_t y_t^H and S^-1_t against each R_n and, to learn, with each v_n."""
    variances, y, tile = work.variances, work.solution, work.tile
    (n_frames, n_classes), band = variances.shape, len(work.column)
    for t in range(n_frames):
        for n in range(n_classes):
            work.slot_sums[t, n, 0], work.slot_sums[t, n, 1] = 0.0, 0.0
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
                            work.slot_sums[start + t, n, 0] += (weight * product).real
                            work.slot_sums[start + t, n, 1] += (weight * inverse).real
                            if learn:
                                observed += variances[start + t, n] * product
                                expected += variances[start + t, n] * inverse
                        if learn:
                            work.matrix_sums[row, column, n, 0] += observed
                            work.matrix_sums[row, column, n, 1] += expected


@inline
def log_likelihood(z: Lanes, work: _Workspace) -> Lanes:
    """-log det S - z^H S^-1 z, from the factor and y."""
    total = -log_determinant(work.band)
    for t in range(len(z)):
        for m in range(z.shape[1]):
            total -= (conj(z[t, m]) * work.solution[t * z.shape[1] + m]).real
    return total


@inline
def weigh_evidence(work: _Workspace) -> None:
    """Turn the sums into the power of each slot's estimate, and the dimensions that it rests on."""
    for t in range(len(work.variances)):
        for n in range(work.variances.shape[1]):
            variance, sums = work.variances[t, n], work.slot_sums[t, n]
            sums[0] = variance * variance * maximum(sums[0], 0.0)
            sums[1] = variance * maximum(sums[1], 0.0)


@inline
def update_covariance(covariance: Lanes, work: _Workspace, n_rows: int) -> None:
    """R <- K R K^H, with K from `set_step`. A frame has `n_rows` rows.

    Taken as (K L)(K L)^H with L L^H = R, the step keeps R positive whatever the rounding.
    """
    factor, step, root = work.matrices[0], work.matrices[1], work.matrices[2]
    size = len(covariance)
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
            entry *= TAPER ** (i // n_rows - j // n_rows)
            entry = if_below(new_level, MAX_GROWTH * old_level, entry, covariance[i, j])
            covariance[j, i], covariance[i, j] = conj(entry), entry


@inline
def set_step(velocity: Lanes, n: int, work: _Workspace) -> None:
    """K = 2 (observed + expected)^-1 observed, with momentum; transposed, in `work.matrices[1]`.

    K is the identity where the gradient vanishes. It needs far fewer iterations than EM.
    """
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
        forward_substitute(total, step[i])
        back_substitute(total, step[i])
        for j in range(len(step)):
            velocity[i, j] = step[i, j] = step[i, j] + MOMENTUM * velocity[i, j]
        step[i, i] += 1.0
