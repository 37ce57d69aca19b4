"""Speaker counting: how many classes are fitted, and what is known of them beforehand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..checks import SOURCES
from ..compiled.threads import map_threads
from ..sampling import spread
from ..spatial import SPEECH_BAND, bins_in, coarse_stft
from .calibration import Calibrated
from .directions import Directions, pursue
from .excerpts import Excerpts
from .labels import Labels
from .segments import Segments, find_segments
from .subspace import coherence_of, covariance_of

MOSTLY_ALONE = 0.5  # share of the speech; above it, the single-talker segments give the count
# A direction is a talker, and not an echo, if it adds this share of the likelihood, or these nats.
SHARE_GAINED, AMPLE_GAIN = 0.1, 0.18
USUAL_DOMINANCE = 0.15  # the gain counts by the direction's dominance over this, as few echoes have
LEAST_GAIN = 0.015  # nats that one more direction gains even in noise
SECOND_TALKER, TESTED_SEGMENTS = 0.25, 10  # the same share, in so many segments of one group
DOUBTFUL = 1.25  # a gain within this factor of that limit could be either
ALIKE_GROUPS, ALIKE_DIRECTIONS = 0.7, 0.8  # two talkers more alike than this separate poorly
ONE_ROOM = 0.01  # coherence: phones across a room have over 0.1, and a call about 0.001
ONE_DIRECTION = "two talkers seem to be in nearly one direction, and may not be separated"


@dataclass(frozen=True)
class Count:
    n_classes: int
    labels: Labels | None = None
    """Where each is heard, if that is known."""
    directions: Directions | None = None
    """If those were counted."""
    doubt: str | None = None
    """Why the result may be poor, in a sentence."""
    groups: Segments | None = None
    """If the classes stand for those, in their order."""

    def doubt_about(self, n_outputs: int) -> str | None:
        if not self.groups or (places := len(self.groups.likeness)) == n_outputs:
            return self.doubt
        return f"talkers were heard at {places} places, for {n_outputs} outputs"


def single_talker_segments(signal: Calibrated, wanted: int) -> Segments:
    """Without the groups that hold two directions, as when two keep talking together."""
    segments = find_segments(signal, wanted)

    def has_one_direction(members: np.ndarray) -> bool:
        tested = np.array(spread(np.flatnonzero(members).tolist(), TESTED_SEGMENTS))
        samples = Excerpts(tested, segments.length).read(signal)
        one, two = islice(pursue(samples, signal.sample_rate), 2)
        return two.likelihood - one.likelihood < max(SECOND_TALKER * two.likelihood, LEAST_GAIN)

    kept = np.flatnonzero(map_threads(has_one_direction, segments.purest()))
    return replace(
        segments, likeness=segments.likeness[kept], cosines=segments.cosines[kept][:, kept]
    )


def count_classes(
    signal: Calibrated, segments: Segments, excerpts: Excerpts, count: int | None
) -> Count:
    """At least `count`; or without one, as many as there are separate lines."""
    least = count or _count_lines(excerpts.read(signal), signal.sample_rate)
    if segments.share_alone > MOSTLY_ALONE and len(segments.likeness) > 1:
        return _by_groups(segments, least)
    return _by_directions(pursue(excerpts.read(signal), signal.sample_rate), count, least)


def _count_lines(samples: np.ndarray, sample_rate: float) -> int:
    """Sets of channels that share no sound, as a call's do. Each has a talker, however brief."""
    stft = coarse_stft(sample_rate)
    band = bins_in(stft.frequencies(sample_rate), SPEECH_BAND)
    coherence = coherence_of(covariance_of(stft.forward(samples, band.stop))[band])
    return min(SOURCES[-1], connected_components(coherence > ONE_ROOM, directed=False)[0])


def _by_groups(segments: Segments, least: int) -> Count:
    """A class for each. Any more that `least` needs are never alone, but may be elsewhere."""
    active = segments.purest()[: SOURCES[-1]]
    if (missing := least - len(active)) > 0:
        active = np.pad(active, ((0, missing), (0, 0))) | ~segments.alone.any(axis=0)
    doubt = ONE_DIRECTION if np.triu(segments.cosines, 1).max() > ALIKE_GROUPS else None
    return Count(len(active), Labels(active, segments.length), doubt=doubt, groups=segments)


def _by_directions(directions: Iterator[Directions], count: int | None, least: int) -> Count:
    """`count` of them, or those before the first that adds too little."""
    kept, doubt = next(directions), None
    for more in islice(directions, (count or SOURCES[-1]) - 1):
        needed = max(LEAST_GAIN, min(SHARE_GAINED * more.likelihood, AMPLE_GAIN))
        margin = (more.likelihood - kept.likelihood) / needed * more.dominance / USUAL_DOMINANCE
        if not count and 1 / DOUBTFUL < margin < DOUBTFUL:
            doubt = "the count is doubtful; give the number of talkers if you know it"
        if len(kept.delays) >= least and margin < 1:
            break
        kept = more
    doubt = ONE_DIRECTION if kept.nearest > ALIKE_DIRECTIONS else doubt
    return Count(len(kept.delays), directions=kept, doubt=doubt)
