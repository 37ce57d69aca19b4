"""First guesses at talkers who are seldom alone, from two witnesses: the 2007 method and onsets.

A guess is (talkers, channels, bins) *paths*: how each one's direct sound reaches the microphones.
"""

from collections.abc import Iterator

import numpy as np

from ..align import Bins, permute, posterior, tdoa
from ..classification import classify
from ..vectors import unit
from .direct_path import fit_direct_paths

ITERATIONS = 20
COMPARED = 500, 4000  # hertz: where two paths are compared. Lower down, all are alike.
SAME_PATH = 0.7  # the squared cosine of their phases


def guesses(
    spectrogram: np.ndarray,
    audible: np.ndarray,
    frequencies: np.ndarray,
    n_talkers: int,
    seed: int,
    delays: np.ndarray | None,
) -> list[np.ndarray]:
    """One guess if the 2007 method confirms the onsets' `delays`, and else all that there are.

    Onsets give the better delays, as they precede the echoes, and the 2007 method the better gains.
    The spectrogram may hold only the lowest of the frequencies.
    """
    runs = two_stage_centroids(spectrogram, audible, frequencies, n_talkers, seed)
    fitted = (fit_direct_paths(centroids, frequencies) for centroids in runs)
    if delays is None:
        return list(fitted)
    phases, found = np.exp(-2j * np.pi * delays[..., None] * frequencies), []
    for paths in fitted:
        partners, agreed = _partners(paths, phases, frequencies)
        found.append(np.where(agreed[:, None, None], np.abs(paths) * phases[partners], paths))
        if agreed.all():
            return found[-1:]
    gains = np.linalg.norm(spectrogram, axis=-1)
    gains = np.pad(gains, ((0, 0), (0, len(frequencies) - gains.shape[1])), "edge")
    return [*found, gains * phases]


def _partners(
    paths: np.ndarray, others: np.ndarray, frequencies: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each path: the nearest of the others, and whether the two are the same talker."""
    band = slice(*np.searchsorted(frequencies, COMPARED))
    first, second = (unit(np.sign(each[..., band]), 1) for each in (paths, others))
    likeness = (np.abs(np.einsum("imf,jmf->ijf", first.conj(), second)) ** 2).mean(axis=-1)
    partners = likeness.argmax(axis=1)
    is_mutual = likeness.argmax(axis=0)[partners] == np.arange(len(paths))
    return partners, is_mutual & (likeness.max(axis=1) > SAME_PATH)


def two_stage_centroids(
    spectrogram: np.ndarray, audible: np.ndarray, frequencies: np.ndarray, n_talkers: int, seed: int
) -> Iterator[np.ndarray]:
    """The 2007 method, whitened: on the audible slots and, in case the rest is speech, on all.

    Each is aligned twice: Posterior usually does best, but in loud noise TDOA.
    """
    for slots in [audible] if audible.mean() > 0.98 else [audible, np.ones_like(audible)]:
        heard = spectrogram * slots
        classes = classify(heard, n_talkers, whitened=True, iterations=ITERATIONS, seed=seed)
        bins = Bins(
            posteriors=classes.posteriors,
            centroids=classes.centroids,
            spectrogram=heard,
            frequencies=frequencies[: len(slots)],
        )
        evidence = np.sqrt(slots.mean(axis=-1) + 0.003)
        for aligner in posterior, tdoa:
            yield permute(bins.centroids.swapaxes(1, 2), aligner(bins)).swapaxes(1, 2) * evidence
