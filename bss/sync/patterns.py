"""The *pattern* of half a second: the coherence of two tracks, in each frequency bin.

Each place in a room has its own pattern, and a lag between the clocks only turns its phase. So two
segments in which the same person talks, a *link*, tell how the lag changed between them. Comparing
different talkers would mistake their places for a lag.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..compiled.threads import map_threads
from ..spatial import (
    SPEECH_BAND,
    bins_in,
    coarse_stft,
    correlation,
    peak,
    steering,
)
from ..vectors import unit
from .tracks import Curve, Track

# Seconds, and frames in a segment. With less, the sound that distant phones share is missed.
WINDOW, FRAMES = 0.128, 8
BLOCK = 8  # segments that are read at one lag
PARTNERS = 16  # segments tried for each link
MIN_LIKENESS = 0.25  # cosine of linked patterns; chance gives 0.04
SURE = 1e-6  # seconds: the best links are about this exact


@dataclass(frozen=True)
class Links:
    first: np.ndarray
    second: np.ndarray
    delay: np.ndarray
    """Seconds by which the lag grew from the first segment to the second."""
    likeness: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Links]) -> Links:
        none = cls(*np.zeros((2, 0), int), *np.zeros((2, 0)))
        return cls(
            *map(np.concatenate, zip(*(vars(p).values() for p in [none, *parts]), strict=True))
        )

    @property
    def weights(self) -> np.ndarray:
        return self.likeness**4

    def errors(self, lags: np.ndarray) -> np.ndarray:
        return self.delay - (lags[self.second] - lags[self.first])

    def trust(self, lags: np.ndarray) -> np.ndarray:
        """From 1 for a link that these lags explain, towards 0 for one unusually far off."""
        errors = np.abs(self.errors(lags))
        return 1 / (1 + (errors / (np.median(errors) + SURE)) ** 2) if len(errors) else errors

    def among(self, segments: np.ndarray) -> np.ndarray:
        """Those of these segments that are linked, or all if none is."""
        linked = np.intersect1d(segments, [self.first, self.second])
        return linked if len(linked) else segments

    def breaks(self, count: int) -> list[int]:
        """Of so many segments, the middle of each stretch between linked ones that none crosses."""
        begun, ended = (np.bincount(e + 1, minlength=count + 1) for e in (self.first, self.second))
        linked = np.union1d(self.first, self.second)
        is_open = np.cumsum(begun - ended)[linked[1:]] == 0
        return ((linked[:-1] + linked[1:] + 1)[is_open] // 2).tolist()

    def kept(self, lags: np.ndarray) -> Links:
        """Those that are surely one talker at one lag."""
        sure = (self.trust(lags) > 0.1) & (self.likeness > 0.7 * np.median([0, *self.likeness]))
        return Links(*(each[sure] for each in vars(self).values()))


@dataclass(frozen=True)
class Patterns:
    values: np.ndarray
    """(segments, bins), at unit norm or zero."""
    hertz: np.ndarray
    times: np.ndarray
    """(segments,): their centres, in seconds."""
    lags: np.ndarray
    """(segments,): seconds that are already taken out of `values`."""

    @classmethod
    def joined(cls, parts: Sequence[Patterns]) -> Patterns:
        values, times, lags = zip(*((p.values, p.times, p.lags) for p in parts), strict=True)
        return cls(np.vstack(values), parts[0].hertz, np.hstack(times), np.hstack(lags))

    def at(self, lags: np.ndarray) -> Patterns:
        """With these lags taken out instead."""
        return replace(self, values=self.values * steering(self.lags - lags, self.hertz), lags=lags)

    @property
    def period(self) -> float:
        """Seconds: lags that differ by this give the same patterns."""
        return 1 / float(self.hertz[1] - self.hertz[0])

    @property
    def likeness(self) -> float:
        """The sum of the cosines between all segments, which is highest at the true lags."""
        return float(
            np.linalg.norm(self.values.sum(axis=0)) ** 2 - np.linalg.norm(self.values) ** 2
        )

    def links(self, nearest: int, farthest: int) -> Links:
        """From each segment to the most alike of those so far ahead. The lags must nearly fit."""
        count, flat = len(self.values), self.values.view(np.float32)
        distances = np.unique(np.linspace(nearest, min(farthest, count - 1), PARTNERS).astype(int))
        likeness = np.zeros((len(distances), count), np.float32)
        for row, distance in zip(likeness, distances, strict=True):
            row[: max(0, count - distance)] = np.vecdot(flat[: -distance or None], flat[distance:])
        (first,) = np.nonzero(likeness.max(axis=0) > MIN_LIKENESS)
        second = first + distances[likeness.argmax(axis=0)[first]]
        cross = self.values[first] * self.values[second].conj()
        angular = (2 * np.pi * self.hertz).astype(np.float32)
        curvature = np.maximum(cross.real @ angular**2, 0.5 * np.abs(cross) @ angular**2)
        delay = cross.imag @ angular / curvature  # a Newton step to the correlation's peak
        grown = self.lags[second] - self.lags[first] + delay
        return Links(first, second, grown, likeness.max(axis=0)[first])

    def correlations(self, cross: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For (..., bins) patterns or their products: lags in seconds, and (..., lags) cosines."""
        below = [(0, 0)] * (cross.ndim - 1) + [(round(self.hertz[0] * self.period), 0)]
        return correlation(np.pad(cross, below), 1 / self.period)

    def mean_correlation(self) -> tuple[np.ndarray, np.ndarray]:
        """The `correlations` of all segments together, whose peaks are the talkers' delays."""
        return self.correlations(self.values.mean(axis=0))

    def shift(self, before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
        """The lag to add after, for the best match between these segments; and its likeness."""
        lags, cosines = self.correlations(self.values[after] * self.values[before, None].conj())
        place, height = peak(cosines.reshape(-1, len(lags))[cosines.max(axis=-1).argmax()])
        return float(lags[0] + place * (lags[1] - lags[0])), float(height)


def find_patterns(
    reference: Track, other: Track, lag: Curve, start: int = 0, seconds: float = np.inf
) -> Patterns:
    """From sample `start` on. `other` is read later by about `lag`, in whole samples."""
    rate = reference.sample_rate
    stft = coarse_stft(rate, WINDOW)
    hertz, length = stft.frequencies(rate), FRAMES * stft.hop
    bins = bins_in(hertz[:-1], SPEECH_BAND)
    count = max(1, int(min(reference.n_samples - start, seconds * rate) // length))
    times = (start + (np.arange(count) + 0.5) * length + stft.hop / 2) / rate
    middles = np.minimum(np.arange(count) // BLOCK * BLOCK + BLOCK // 2, count - 1)
    shifts = np.round(lag(times[middles]) * rate).astype(int)

    def describe(first: int) -> np.ndarray:
        size, at = min(BLOCK, count - first), start + first * length
        ours, theirs = (
            track.spectra(stft, at + shift, size * FRAMES, bins).reshape(size, FRAMES, -1)
            for track, shift in ((reference, 0), (other, shifts[first]))
        )
        cross = theirs * ours.conj()
        weights = np.abs(cross) + np.float32(1e-20)
        coherence = cross.sum(axis=1) / weights.sum(axis=1)
        coherence *= np.abs(coherence) ** 2  # bins that hold one sound count most
        return unit(coherence)

    values = np.vstack(map_threads(describe, range(0, count, BLOCK)))
    return Patterns(values, hertz[bins], times, shifts / rate)
