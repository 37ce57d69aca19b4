"""Fit the reverberation model, or apply its Wiener filter, in all bins."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..compiled.groups import NATIVE, from_lanes
from ..compiled.threads import map_threads
from .ranges import RANGES
from .solver import TILE, Bin, Workspace, filter_bin, iterate_bin, workspace
from .variances import LEAST, MOST, update_variances


def fit(
    z: np.ndarray,
    frequencies: np.ndarray,
    variances: np.ndarray,
    covariances: list[np.ndarray],
    n_talkers: int,
    iterations: int,
    learn: bool = True,
) -> tuple[np.ndarray, list[np.ndarray], float]:
    """New variances and covariances, and the mean log-likelihood before the last update.

    Arrays are as in `Parameters` and `Activity`. Without `learn`, only the talkers' variances
    change. The upper ranges stop after their share of the iterations.
    """
    variances = np.array(variances, order="C")
    bins, likelihoods = _Bins(z, covariances, variances), np.full(len(z), np.nan)
    powers, counts = np.empty((2, *variances.shape), np.float32)
    traces = np.empty(variances.shape[1:], np.float32)

    def step(group: slice, known: Bin, work: Workspace) -> None:
        traces[:, group] = np.einsum("niif->nf", known.covariances["real"])[:, : len(z[group])]
        iterate_bin(known, work, learn)
        from_lanes(work.frame_sums[..., 0], powers[..., group], axis=-1)
        from_lanes(work.frame_sums[..., 1], counts[..., group], axis=-1)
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

    def filter_group(group: slice, known: Bin, work: Workspace) -> None:
        filter_bin(known, work, parts := NATIVE.complex(n_talkers, n_outputs, z.shape[-1]))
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

        def convert(place: tuple[int, slice]) -> tuple[slice, Bin]:
            part, own = place
            group = slice(firsts[part] + own.start, firsts[part] + own.stop)
            return group, Bin(
                NATIVE.to_lanes(z[group].T, axis=-1),
                NATIVE.to_lanes(covariances[part][own], axis=0),
                NATIVE.complex(*covariances[part].shape[1:]),
                *heard,
            )

        self._groups = map_threads(convert, self._parts)

    def each(self, work_on: Callable[[slice, Bin, Workspace], None], variances: np.ndarray) -> None:
        """Work on each group of the bins that `variances` covers."""

        def run(pair: tuple[slice, Bin]) -> None:
            group, known = pair
            spare = self._spare[known.covariances.shape]
            try:
                work = spare.pop()
            except IndexError:
                work = workspace(known)
            work.variances["real"][..., : group.stop - group.start] = variances[..., group]
            work_on(group, known, work)
            spare.append(work)

        map_threads(run, [pair for pair in self._groups if pair[0].stop <= variances.shape[-1]])

    def covariances(self) -> list[np.ndarray]:
        learnt = [np.empty(each.shape, np.complex64) for each in self._covariances]
        for (part, own), (_, known) in zip(self._parts, self._groups, strict=True):
            from_lanes(known.covariances, learnt[part][own], axis=0)
        return learnt
