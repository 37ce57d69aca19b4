"""Proposals for the model's start. None is trusted: selection.py lets the likelihood choose."""

from collections.abc import Iterator

import numpy as np

from ..align import Bins, find_aligner, find_permutations, permute
from ..classification import classify
from ..spatial import steering
from ..vectors import adjoint, unit
from .direct_path import fit_direct_paths, starting_covariances
from .directions import Directions
from .observations import Observations
from .options import Options
from .refinement import Start

ITERATIONS = 20  # of the 2007 method's classification
# Nats per time-frequency bin. Starts that end closer than this have found the same classes, but may
# have swapped them in some bins, which the likelihood hardly sees. That risk is greatest for the
# bin-wise start and least for the onsets, so starts have handicaps of about this size.
TIE = 0.05


def from_labels(data: Observations, active: np.ndarray) -> Start:
    """From (classes, frames) booleans: single-talker segments, or given turns."""
    shares = (active / active.sum(axis=0).clip(1)).astype(np.float32)
    units = unit(data.z * data.audible[:, None], 1)
    heard = (units[..., row > 0] * row[row > 0] ** 2 for row in shares)
    scatters = np.stack([each @ adjoint(each) for each in heard], axis=1)
    activity = shares + np.float32(0.2 / len(active))  # labels may be wrong
    identity = np.eye(units.shape[1], dtype=np.float32)
    return Start(scatters + identity, activity.T[..., None], allowed=active.T)


def from_directions(data: Observations, directions: Directions) -> Start:
    """From the direct paths that the onsets show."""
    paths = directions.gains[..., None] * steering(directions.delays, data.frequencies)
    return _from_paths(data, paths)


def from_two_stages(data: Observations, count: int, options: Options, seed: int) -> Iterator[Start]:
    """The 2007 method's classes, whitened: bin by bin as they are, and reduced to direct paths.

    Posterior usually aligns them best, but in loud noise TDOA does.
    """
    n_bins = data.n_speech_bins
    heard = data.spectrogram * data.audible[:n_bins]
    classes = classify(heard, count, whitened=True, iterations=ITERATIONS, seed=seed)
    bins = Bins(
        posteriors=classes.posteriors,
        centroids=classes.centroids,
        spectrogram=heard,
        frequencies=data.frequencies[:n_bins],
        seed=seed,
    )
    evidence = np.sqrt(data.audible[:n_bins].mean(axis=-1) + 0.003)
    for place, aligner in enumerate(
        [options.aligner] if options.aligner else ["posterior", "tdoa"]
    ):
        permutations = find_permutations(find_aligner(aligner), bins)
        centroids = permute(bins.centroids.swapaxes(1, 2), permutations).swapaxes(1, 2)
        paths = fit_direct_paths(centroids * evidence, data.frequencies)
        if place == 0:
            yield _from_paths(
                data, np.concatenate([centroids, paths[..., n_bins:]], axis=-1), 2 * TIE
            )
        if options.delays:
            yield _from_paths(data, paths, TIE / 2)


def _from_paths(data: Observations, paths: np.ndarray, handicap: float = 0.0) -> Start:
    even = np.full((data.z.shape[-1], len(paths), 1), 1 / len(paths), np.float32)
    return Start(starting_covariances(paths, data.subspace), even, handicap=handicap)
