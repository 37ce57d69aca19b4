"""How many talk, what is known of them before any fitting, and which excerpts to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..checks import SOURCES, Signal
from ..compiled.threads import map_threads
from ..sampling import spread
from .arrivals import Arrivals, pursue
from .seats import owners_of
from .solos import SPEECH, Solos, find_solos

EXCERPT_SEGMENTS, N_EXCERPTS = 5, 16  # of 2.4 s; more gain little, and cost time
WHOLE = 26  # excerpts: a recording this short is sooner learnt whole than filtered in a second pass
CONVERSATION = 0.5  # share of the speech in which someone is alone; above it, solos give the count
# A direction is a talker, and not an echo, if it adds this share of the likelihood, or these nats.
SHARE_GAINED, AMPLE_GAIN = 0.1, 0.18
USUAL_LEAD = 0.15  # the gain counts by the direction's lead over this, which few echoes reach
LEAST_GAIN = 0.015  # nats that one more direction gains even in noise
SECOND_TALKER, TESTED_SEGMENTS = 0.25, 10  # the same share, in so many segments of a supposed solo
SAME_DIRECTION = 4e-5  # seconds of delay, or 1.4 cm of path
IN_TURNS = 0.45  # of a group's segments are followed by another of its own
DOUBTFUL = 1.25  # a gain within this factor of that limit could be either
ALIKE_SOLOS, ALIKE_ARRIVALS = 0.7, 0.8  # two talkers more alike than this separate poorly


@dataclass(frozen=True)
class Census:
    owners: np.ndarray
    """(places,): the talker at each. One who changed seats has several."""
    excerpts: np.ndarray
    """(channels, samples): all of a short recording, or parts of a long one joined up."""
    alone: np.ndarray | None
    """(talkers, segments of the excerpts): where each is heard alone, if all of them ever are."""
    segment_length: int
    delays: np.ndarray | None
    """(talkers, distinct channels): their directions, in seconds, if they are seldom alone."""
    doubt: str | None
    """Why the result may be poor, in a sentence."""
    seems_high: bool = False
    """Whether a given count is more than the directions bear out."""

    @property
    def count(self) -> int:
        return int(self.owners.max()) + 1


def take_census(
    mixture: Signal, sample_rate: float, distinct: Sequence[int], count: int | None = None
) -> Census:
    """For a float32 mixture without offset. With no `count`, the talkers are counted."""
    solos = find_solos(mixture, sample_rate, distinct, count or 0)

    def read(segments: Sequence[int] | np.ndarray) -> np.ndarray:
        n_samples = min(len(segments) * solos.length, mixture.shape[1])
        joined, at = np.empty((mixture.shape[0], n_samples), np.float32), 0
        for first in np.multiply(segments, solos.length):
            part = mixture[:, first : first + solos.length]
            joined[:, at : (at := at + part.shape[1])] = part
        return joined[:, :at]

    def direction(purest: np.ndarray) -> np.ndarray | None:
        """None for two who keep talking together, which makes a group too."""
        if not purest.any():
            return None
        sample = read(spread(np.flatnonzero(purest).tolist(), TESTED_SEGMENTS))
        one, two = islice(pursue(sample, sample_rate, distinct), 2)
        is_one = two.likelihood - one.likelihood < max(SECOND_TALKER * two.likelihood, LEAST_GAIN)
        return one.delays if is_one else None

    found = map_threads(direction, solos.purest())
    directions = {k: each for k, each in enumerate(found) if each is not None}
    share_alone = solos.only(list(directions)).share_alone
    solos = solos.only(_without_fragments(solos.alone, directions))
    segments = _choose_segments(solos)
    excerpts, places = read(segments), min(len(solos.likeness), SOURCES[-1])
    doubt = delays = alone = owners = None
    least_margin = np.inf
    if share_alone > CONVERSATION and places > 1:
        is_alike = np.triu(solos.cosines, 1).max() > ALIKE_SOLOS
        count = count or places
        if count <= places:
            alone = solos.purest()[:places, segments]
            alone = alone[alone.any(axis=1) | (np.arange(places) < count)]
        if alone is not None and len(alone) > count and alone.any(axis=1).all():
            owners = owners_of(excerpts, sample_rate, alone, solos.length, count)
        if count != len(solos.likeness):
            doubt = f"talkers were heard at {len(solos.likeness)} places, for {count} outputs"
    else:
        arrivals, margins = _all_talkers(pursue(excerpts, sample_rate, distinct), count)
        if count:
            least_margin = min(margins, default=np.inf)
        elif any(1 / DOUBTFUL < margin < DOUBTFUL for margin in margins):
            doubt = "the count is doubtful; give the number of talkers if you know it"
        count, delays = len(arrivals.delays), arrivals.delays
        is_alike = arrivals.nearest > ALIKE_ARRIVALS
    if is_alike:
        doubt = "two talkers seem to be in nearly one direction, and may not be separated"
    owners = np.arange(count) if owners is None else owners
    alone = None if alone is None else alone[: len(owners)]
    return Census(owners, excerpts, alone, solos.length, delays, doubt, least_margin < 1)


def _without_fragments(alone: np.ndarray, directions: dict[int, np.ndarray]) -> list[int]:
    """In a long recording, one kind of a talker's sounds can make a group of its own.

    It has the talker's direction, and comes in scattered segments and not in turns.
    """
    kept: list[int] = []
    for k, delays in directions.items():
        is_known = any(np.abs(delays - directions[j]).max() < SAME_DIRECTION for j in kept)
        in_runs = (alone[k, 1:] & alone[k, :-1]).sum() / alone[k].sum()
        if in_runs > (IN_TURNS if is_known else 0):
            kept.append(k)
    return kept


def _all_talkers(directions: Iterator[Arrivals], count: int | None) -> tuple[Arrivals, list[float]]:
    """`count` directions, or those before the first that adds too little; and each one's margin."""
    found, margins = next(directions), []
    for more in islice(directions, (count or SOURCES[-1]) - 1):
        needed = max(LEAST_GAIN, min(SHARE_GAINED * more.likelihood, AMPLE_GAIN))
        margin = (more.likelihood - found.likelihood) / needed * more.lead / USUAL_LEAD
        margins.append(margin)
        if margin < 1 and not count:
            break
        found = more
    return found, margins


def _choose_segments(solos: Solos) -> np.ndarray:
    """In rounds: the best excerpt left of each talker alone, and one of any other speech."""
    n_segments, size = len(solos.speech), EXCERPT_SEGMENTS
    wanted = max(N_EXCERPTS, 2 * (len(solos.likeness) + 2))
    if n_segments <= max(WHOLE, wanted + 1) * size:
        return np.arange(n_segments)
    others = ~solos.alone.any(axis=0) & (solos.speech > SPEECH)
    worth = np.vstack([solos.alone, others]) * (0.2 + solos.speech) + 1e-3 * solos.speech
    worth = worth[:, : (n_segments - 1) // size * size].reshape(len(worth), -1, size).sum(axis=-1)
    loudness = solos.speech[: worth.shape[1] * size].reshape(-1, size).sum(axis=-1)
    chosen = [int(loudness.argmin())]  # a pause, for the noise
    for turn in range(wanted - 1):
        worth[:, chosen] = -1
        chosen.append(int(worth[turn % len(worth)].argmax()))
    return (size * np.sort(chosen)[:, None] + np.arange(size)).ravel()
