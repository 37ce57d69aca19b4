"""From classes to talkers. This is the one place that decides whose each class is.

A talker may own several: one for each seat, or for each way of holding the head. A class that the
model can do without belongs to nobody.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..align.regional import standardised
from ..spatial import SPEECH_BAND, bins_in
from .gating import SAME_PLACE, dominance, place_likeness
from .inference import Fit
from .labels import owners_by_overlap
from .parameters import NOBODY
from .segments import Segments

# A class is a talker's if its mean dominance in so many frames, 0.64 s, reaches this.
BEST_FRAMES, DOMINANT = 20, 0.25
# A class holds another's echoes if its dominance is below this, and below this share of that one's,
# and their envelopes correlate so well. In noise, two talkers' do too, but neither is the fainter.
FAINT, FAINTER, ONE_ENVELOPE = 0.1, 1 / 3, 0.45
ONE_PLACE = 0.9  # of `place_likeness`: no two people who can be separated are so alike
# With no count, classes above this `place_likeness` are one person if their voices differ by fewer
# decibels than this. Only 1 pair of people in 50 is so alike, and few in other directions so near.
NEAR_PLACE, SAME_VOICE = 0.5, 3.0
SCATTERED = 0.45  # of `continuity`; someone who talks in turns has about 0.7
# Decibels of difference in voice that being in one place makes up for, and that taking turns adds.
PLACE_WEIGHT, INTERLEAVING_WEIGHT = 20.0, 6.0
VOICE_BANDS = np.geomspace(90, 3900, 25)  # hertz: narrow at the pitch, and wide at the formants


def owners_by_turns(fit: Fit, active: np.ndarray) -> np.ndarray:
    """(classes,): the row of (speakers, frames) `active` in whose turns each class dominates.

    Each speaker gets one class, if there are enough. A class in nobody's turns joins a speaker only
    if it is in their place.
    """
    dominances = dominance(fit.variances, fit.parameters).T
    shares = active / active.sum(axis=0).clip(1)
    owners, speakers = owners_by_overlap(dominances, shares), np.flatnonzero(active.any(axis=1))
    classes, columns = linear_sum_assignment(dominances @ shares[speakers].T, maximize=True)
    owners[classes] = speakers[columns]
    likeness = place_likeness(fit.parameters) * (owners != NOBODY)
    joins = (owners == NOBODY) & (likeness.max(axis=1) > SAME_PLACE)
    return np.where(joins, owners[likeness.argmax(axis=1)], owners)


def owners_by_likeness(
    fit: Fit,
    outputs: np.ndarray,
    groups: Segments | None,
    count: int | None,
    is_needed: Callable[[int], bool],
) -> np.ndarray:
    """(classes,): at most `count` talkers, numbered from 0; or `NOBODY`.

    `outputs` are the classes' (classes, bins, frames). `is_needed` asks the likelihood about one.
    """
    hertz, dominances = fit.parameters.frequencies, dominance(fit.variances, fit.parameters)
    places, voices = place_likeness(fit.parameters), _voice_distances(outputs, hertz)
    owners, speech = np.arange(len(outputs)), outputs[:, bins_in(hertz, SPEECH_BAND)]
    owners[_spare_class(dominances, speech, is_needed)] = NOBODY
    is_talker = owners != NOBODY
    distances = voices - PLACE_WEIGHT * places.clip(0) + _misplacement_costs(outputs)
    distances += INTERLEAVING_WEIGHT * _interleaving(dominances)
    is_one = places > ONE_PLACE
    if groups and not count:
        is_one |= one_person(places, voices, groups.continuity[: len(places)])
    pairs = np.outer(is_talker, is_talker)
    for a, b in np.argwhere(pairs)[np.argsort(distances[pairs], kind="stable")]:  # nearest first
        if is_one[a, b] or len(set(owners[is_talker])) > (count or len(owners)):
            owners[owners == owners[b]] = owners[a]
    owners[is_talker] = np.unique(owners[is_talker], return_inverse=True)[1]
    return owners


def one_person(places: np.ndarray, voices: np.ndarray, continuity: np.ndarray) -> np.ndarray:
    """(classes, classes): whether each belongs with the likest longer class near its place.

    It does if it has that voice. A scattered class may be one kind of a talker's sounds, so its
    voice may differ by as much more as it is nearer. Each joins one at most, or it could link two
    people. Longer classes come first.
    """
    is_near = np.tril(places > NEAR_PLACE, -1)
    is_likest = voices == voices.min(axis=1, where=is_near, initial=np.inf, keepdims=True)
    allowance = PLACE_WEIGHT * (places - NEAR_PLACE) * (continuity[:, None] <= SCATTERED)
    return is_near & is_likest & (voices < SAME_VOICE + allowance)


def _spare_class(
    dominances: np.ndarray, outputs: np.ndarray, is_needed: Callable[[int], bool]
) -> list[int]:
    """The least dominant class, if it only echoes another, or adds little to the likelihood."""
    best = np.sort(dominances, axis=0)[-BEST_FRAMES:].mean(axis=0)
    weakest = int(best.argmin())
    if len(best) == 1 or best[weakest] > DOMINANT or len(dominances) < BEST_FRAMES * len(best):
        return []
    envelopes = standardised(np.linalg.norm(outputs, axis=1) ** 0.5)
    is_fainter = best[weakest] < np.minimum(FAINT, FAINTER * best)
    echoed = is_fainter & (envelopes @ envelopes[weakest] > ONE_ENVELOPE)
    return [weakest] if echoed.any() or not is_needed(weakest) else []


def _voice_distances(outputs: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(classes, classes): decibels by which the shapes of their mean spectra differ."""
    edges = np.searchsorted(frequencies, VOICE_BANDS[frequencies[-1] > VOICE_BANDS])
    spectra = np.abs(outputs[:, : edges[-1]]).sum(axis=-1)
    voices = 20 * np.log10(np.add.reduceat(spectra, edges[:-1], axis=1) + 1e-12)
    return np.asarray((voices[:, None] - voices).std(axis=-1))


def _misplacement_costs(outputs: np.ndarray) -> np.ndarray:
    """(classes, classes): half the fainter one's level in decibels. A faint class spoils little."""
    levels = 10 * np.log10((np.abs(outputs) ** 2).sum(axis=(1, 2)) + 1e-30)
    return np.minimum.outer(levels, levels) / 2


def _interleaving(dominances: np.ndarray) -> np.ndarray:
    """(classes, classes), 0 to 1: how far they take turns. One seat is left before the next."""
    clear = (dominances > dominances.max(axis=0) / 2).T
    so_far = clear.cumsum(axis=1)
    inside = (so_far > 0) & (so_far < so_far[:, -1:])  # between a class's first frame and its last
    shared = (clear / so_far[:, -1:].clip(1)) @ inside.T
    return np.maximum(shared, shared.T)
