"""The start: the 2007 method, whitened, run in a few ways of which the best is kept."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..align import Bins, permute, posterior, tdoa
from ..align.regional import standardised
from ..classification import classify
from ..compiled.groups import groups
from ..compiled.threads import map_threads
from .direct_path import fit_direct_paths
from .refinement import band_priors

ITERATIONS = 20
DIRECTION_WEIGHT = 0.4  # against activity, in judging an alignment


@dataclass(frozen=True)
class Start:
    centroids: np.ndarray
    """(sources, channels, bins), shorter in bins that hold mostly noise."""
    activity: np.ndarray
    """(groups, frames, sources): the mean posteriors in each group of bins."""
    agreement: float
    """How well the bins agree on when each source speaks, and from where."""


def find_start(
    spectrogram: np.ndarray, audible: np.ndarray, frequencies: np.ndarray, n_sources: int, seed: int
) -> Start:
    """Classify the `audible` slots and, in case what was left out is dense speech, all of them."""
    choices = [audible] if audible.mean() > 0.98 else [audible, np.ones_like(audible)]
    starts = [_starts(spectrogram, slots, frequencies, n_sources, seed) for slots in choices]
    return max(chain(*starts), key=lambda start: start.agreement)


def _starts(
    spectrogram: np.ndarray, audible: np.ndarray, frequencies: np.ndarray, n_sources: int, seed: int
) -> list[Start]:
    """One classification, aligned twice: Posterior usually does best, but in loud noise TDOA."""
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
    bands = groups(len(frequencies))

    def judge(permutations: np.ndarray) -> Start:
        centroids = permute(classes.centroids.swapaxes(1, 2), permutations).swapaxes(1, 2)
        weighted = centroids * evidence
        paths = fit_direct_paths(weighted, len(frequencies))
        paths /= np.linalg.norm(paths, axis=1, keepdims=True) + 1e-12
        direction = (np.abs(np.vecdot(paths.mT, centroids.mT)) ** 2 * evidence).mean()
        activity, shapes = (
            np.array([aligned[:, band].mean(axis=1).T for band in bands])
            for aligned in (permute(each, permutations) for each in (classes.posteriors, sequences))
        )
        nearby = standardised(band_priors(shapes, len(bands)).mT)
        timing = np.vecdot(nearby, shapes.mT).mean()
        return Start(weighted, activity, timing + DIRECTION_WEIGHT * direction)

    return map_threads(lambda aligner: judge(aligner(bins)), [posterior, tdoa])
