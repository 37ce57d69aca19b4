"""From classes to talkers. This is the one place that decides whose each class is.

A talker may own several: one for each seat, or for each way of holding the head. A class that the
model can do without belongs to nobody.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..align.regional import standardised
from ..spatial import DIRECTION_BAND, SPEECH_BAND, bins_in, packed
from ..vectors import unit
from .gating import dominance
from .inference import Fit
from .parameters import NOBODY, Parameters

# A class is a talker's if its mean dominance in so many frames, 0.64 s, reaches this.
BEST_FRAMES, DOMINANT = 20, 0.25
IN_STEP = 0.45  # correlation of envelopes. Different talkers stay under 0.35.
# Two classes are one person, even with no count, above this cosine and below these decibels. Two
# people in one direction can pass the first test, and two of one sex the second.
SAME_PLACE, SAME_VOICE = 0.75, 2.0
# Decibels of difference in voice that being in one place makes up for, and that taking turns adds.
PLACE_WEIGHT, INTERLEAVING_WEIGHT = 20.0, 6.0
VOICE_BANDS = np.geomspace(90, 3900, 25)  # hertz: narrow at the pitch, and wide at the formants


def owners_by_turns(fit: Fit, active: np.ndarray) -> np.ndarray:
    """(classes,): the row of (speakers, frames) `active` in whose turns each class dominates.

    Every speaker gets one class. One that dominates mostly between all turns belongs to nobody.
    """
    shares = np.vstack([active / active.sum(axis=0).clip(1), ~active.any(axis=0)])
    agreement = (shares @ dominance(fit.variances, fit.parameters)).T
    owners = np.append(np.arange(len(active)), NOBODY)[agreement.argmax(axis=1)]
    speakers = np.flatnonzero(active.any(axis=1))
    classes, columns = linear_sum_assignment(agreement[:, speakers], maximize=True)
    owners[classes] = speakers[columns]
    return owners


def owners_by_likeness(
    fit: Fit, outputs: np.ndarray, count: int | None, is_needed: Callable[[int], bool]
) -> np.ndarray:
    """(classes,): at most `count` talkers, numbered from 0; or `NOBODY`.

    `outputs` are the classes' (classes, bins, frames). `is_needed` asks the likelihood about one.
    """
    hertz, dominances = fit.parameters.frequencies, dominance(fit.variances, fit.parameters)
    owners = np.arange(len(outputs))
    owners[_spare_class(dominances, outputs[:, bins_in(hertz, SPEECH_BAND)], is_needed)] = NOBODY
    is_talker = owners != NOBODY
    places, voices = _place_likeness(fit.parameters), _voice_distances(outputs, hertz)
    distances = voices + INTERLEAVING_WEIGHT * _interleaving(dominances) - PLACE_WEIGHT * places
    levels = 10 * np.log10((np.abs(outputs) ** 2).sum(axis=(1, 2)) + 1e-30)
    distances += np.minimum.outer(levels, levels) / 2  # to misplace a faint class costs little
    allowed = np.outer(is_talker, is_talker)
    if count is None:
        allowed &= (places > SAME_PLACE) & (voices < SAME_VOICE)
    for kept, merged in np.argwhere(allowed)[np.argsort(distances[allowed], kind="stable")]:
        if len(set(owners[is_talker])) > (count or 1):  # the nearest pairs first
            owners[owners == owners[merged]] = owners[kept]
    owners[is_talker] = np.unique(owners[is_talker], return_inverse=True)[1]
    return owners


def _spare_class(
    dominances: np.ndarray, outputs: np.ndarray, is_needed: Callable[[int], bool]
) -> list[int]:
    """The least dominant class, if it only echoes another, or adds little to the likelihood."""
    best = np.sort(dominances, axis=0)[-BEST_FRAMES:].mean(axis=0)
    weakest = int(best.argmin())
    if len(best) == 1 or best[weakest] > DOMINANT or len(dominances) < BEST_FRAMES * len(best):
        return []
    envelopes = standardised(np.sqrt(np.abs(outputs))).reshape(len(outputs), -1)
    correlations = np.delete(envelopes @ envelopes[weakest], weakest) / outputs.shape[1]
    is_echo = correlations.max() > IN_STEP and best[weakest] < DOMINANT / 2
    return [weakest] if is_echo or not is_needed(weakest) else []


def _place_likeness(parameters: Parameters) -> np.ndarray:
    """(classes, classes), 0 to 1: cosines of the early sound's covariances, less the diffuse."""
    size, count = parameters.subspace.whitening.shape[1], parameters.n_classes
    early = np.vstack([part[:, :count, :size, :size] for part in parameters.covariances])
    early = early[bins_in(parameters.frequencies, DIRECTION_BAND)]
    shapes = packed(early) / (np.einsum("fnii->fn", early).real[..., None, None] + 1e-30)
    shapes = unit((shapes - np.eye(size) / size).swapaxes(0, 1).reshape(count, -1))
    return (shapes @ shapes.T).clip(0)


def _voice_distances(outputs: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(classes, classes): decibels by which the shapes of their mean spectra differ."""
    edges = np.searchsorted(frequencies, VOICE_BANDS[frequencies[-1] > VOICE_BANDS])
    spectra = np.abs(outputs[:, : edges[-1]]).sum(axis=-1)
    voices = 20 * np.log10(np.add.reduceat(spectra, edges[:-1], axis=1) + 1e-12)
    return np.asarray((voices[:, None] - voices).std(axis=-1))


def _interleaving(dominances: np.ndarray) -> np.ndarray:
    """(classes, classes), 0 to 1: how far they take turns. One seat is left before the next."""
    clear = (dominances > dominances.max(axis=0) / 2).T
    so_far = clear.cumsum(axis=1)
    inside = (so_far > 0) & (so_far < so_far[:, -1:])  # between a class's first frame and its last
    shared = (clear / so_far[:, -1:].clip(1)) @ inside.T
    return np.maximum(shared, shared.T)
