"""First guesses at talkers who are seldom alone. Each suits some recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..align import Bins, permute, posterior, tdoa
from ..align.regional import standardised
from ..classification import classify
from ..compiled.threads import map_threads
from ..vectors import unit
from .direct_path import fit_direct_paths, starting_covariances
from .pooling import band_means, nearby_bands
from .subspace import Subspace, adjoint

TOP = 4000  # hertz: the two-stage method looks no higher
ITERATIONS = 20
DIRECTION_WEIGHT = 0.4  # against activity, in judging an alignment


@dataclass(frozen=True)
class Start:
    covariances: np.ndarray
    """(bins, talkers, dimensions, dimensions), of the whitened observations."""
    activity: np.ndarray
    """(frames, talkers, bands): each talker's share of the lowest bands, or of all."""


def shape_of(z: np.ndarray) -> np.ndarray:
    """(bins, dimensions, dimensions) at unit trace: where observations of one talker come from."""
    units = unit(z, 1)
    scatters = units @ adjoint(units) + np.eye(z.shape[1], dtype=np.float32)
    return scatters / np.einsum("fii->f", scatters).real[:, None, None]


def from_delays(
    delays: np.ndarray,
    frequencies: np.ndarray,
    subspace: Subspace,
    distinct: Sequence[int],
    n_frames: int,
) -> Start:
    """From (talkers, distinct channels) delays, with each microphone's average gain."""
    gains = np.sqrt(np.einsum("fii->if", subspace.covariance).real[list(distinct)])
    paths = gains * np.exp(-2j * np.pi * delays[..., None] * frequencies)
    activity = np.full((n_frames, len(delays), 1), 1 / len(delays), np.float32)
    return Start(starting_covariances(paths, subspace, distinct), activity)


def from_two_stages(
    spectrogram: np.ndarray,
    audible: np.ndarray,
    frequencies: np.ndarray,
    subspace: Subspace,
    distinct: Sequence[int],
    n_talkers: int,
    seed: int,
    delays: bool,
) -> Iterator[Start]:
    """The 2007 method, whitened: on the audible slots and, in case the rest is speech, on all."""
    low = slice(np.searchsorted(frequencies, TOP - 1) if delays else None)
    x, audible = spectrogram[list(distinct), low], audible[low]
    for slots in [audible] if audible.mean() > 0.98 else [audible, np.ones_like(audible)]:
        runs = _runs(x, slots, frequencies[low], n_talkers, seed)
        _, centroids, activity = max(runs, key=lambda run: run[0])
        paths = fit_direct_paths(centroids, frequencies) if delays else centroids
        yield Start(starting_covariances(paths, subspace, distinct), activity)


def _runs(
    spectrogram: np.ndarray, audible: np.ndarray, frequencies: np.ndarray, n_sources: int, seed: int
) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """One classification, aligned twice: Posterior usually does best, but in loud noise TDOA.

    Each run is how well its bins agree on timing and direction, its centroids and its activity.
    """
    spectrogram = spectrogram * audible
    classes = classify(spectrogram, n_sources, whitened=True, iterations=ITERATIONS, seed=seed)
    bins = Bins(
        posteriors=classes.posteriors,
        centroids=classes.centroids,
        spectrogram=spectrogram,
        frequencies=frequencies,
    )
    evidence = np.sqrt(audible.mean(axis=-1) + 0.003)
    sequences = standardised(classes.posteriors)

    def judge(permutations: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        centroids = permute(classes.centroids.swapaxes(1, 2), permutations).swapaxes(1, 2)
        weighted = centroids * evidence
        paths = fit_direct_paths(weighted, frequencies)
        paths /= np.linalg.norm(paths, axis=1, keepdims=True) + 1e-12
        direction = (np.abs(np.vecdot(paths.mT, centroids.mT)) ** 2 * evidence).mean()
        activity, shapes = (
            band_means(permute(each, permutations).transpose(2, 0, 1), frequencies)
            for each in (classes.posteriors, sequences)
        )
        nearby = standardised(nearby_bands(shapes, shapes.shape[-1]).T)
        return np.vecdot(nearby, shapes.T).mean() + DIRECTION_WEIGHT * direction, weighted, activity

    return iter(map_threads(lambda aligner: judge(aligner(bins)), [posterior, tdoa]))
