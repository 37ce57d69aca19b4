"""How one recorder's clock runs against another's: its offset, its drift, and samples it lost."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..sampling import spread
from ..spatial import steering
from .lag_fitting import fit_lags, link_up
from .offsets import coarse_lag
from .patterns import Links, Patterns, find_patterns
from .tracks import Curve, Track

GLANCE = 30.0  # seconds, near each end, in which tracks must seem in step to be left alone
SHARED = 12.0  # the correlation's peak over its median: under 8 by chance, over 20 in one room
# Sound takes up to a few milliseconds between microphones, in either direction. A track is late if
# all but this share of the correlation's peaks lie more than these seconds to one side.
ARRIVALS, LATE = 0.07, 1e-3
ACROSS_A_ROOM = 0.012  # seconds. Much more than this blurs the patterns, and with them those peaks.
ONE_SIDED = 0.45  # links that agree in sign by this margin may be drift, or else a talker who moves
# It is drift if the fitted lags leave under this share of the links' delays, as movement does not,
# and change by these seconds.
UNEXPLAINED, LEAST_DRIFT = 0.5, 3e-5
RATES = np.arange(-400, 401, 10) * 1e-6  # of drift. Most quartz clocks are within 100 ppm.
RATE_SEGMENTS, RATE_DISTANCES = 41, (1, 2, 4)  # over which the first estimate of a rate is made
JUMP_SECONDS = 1e-6  # that a jump takes, since the lag is a function of time
JUMP_LIKENESS, JUMP_SEGMENTS = 0.6, 24  # share of a usual link's, with so many tried on each side


@dataclass(frozen=True)
class Clock:
    lag: Curve | None
    """None if there is nothing to correct."""
    jumps: tuple[tuple[float, float], ...] = ()
    """When the lag jumps and by how much, in seconds."""

    @property
    def drifts(self) -> bool:
        return self.lag is not None and len(self.lag.times) > 1

    @property
    def latency(self) -> float | None:
        """The lag in seconds, if it is steady enough to be a delay within one recorder."""
        if self.lag is None:
            return 0.0
        return float(self.lag.values[0]) if np.ptp(self.lag.values) < LEAST_DRIFT else None


def seem_in_step(reference: Track, other: Track) -> bool:
    """A quick look, which spares a sound recording the search."""
    spare = max(0, reference.n_samples - round(GLANCE * reference.sample_rate))
    for start in {spare // 20, spare - spare // 20} if spare > reference.n_samples / 2 else {0}:
        patterns = find_patterns(reference, other, Curve.constant(0), start, GLANCE)
        links = link_up(patterns, [1, 3, 8, 24])
        agreement = abs(links.weights @ np.sign(links.delay)) / (links.weights.sum() + 1e-9)
        lags, cosines = patterns.mean_correlation()
        is_far = abs(lags[np.abs(cosines).argmax()]) > ACROSS_A_ROOM
        if is_far or _offset(lags, cosines) != 0 or agreement > ONE_SIDED:
            return False
    return True


def find_clock(reference: Track, other: Track) -> Clock | None:
    """The clock of `other`, or None if the two share no sound."""
    coarse = coarse_lag(reference, other)
    read = find_patterns(reference, other, coarse)
    patterns, cuts = _with_jumps(read.at(_first_lags(read)), read.lags)
    if (offset := _offset(*patterns.mean_correlation(), -patterns.lags.mean())) is None:
        return None
    lags = patterns.lags + offset
    # Within a segment, the drift has blurred the patterns. Without it they are sharp.
    corrected = replace(other, lag=_curve(patterns.times, lags, cuts))
    sharp = replace(find_patterns(reference, corrected, Curve.constant(0)), lags=lags)
    lags, links = fit_lags(sharp, cuts, nearest=len(lags))
    is_late = np.abs(lags).min() > LATE
    if cuts or (_left_by(lags, links) < UNEXPLAINED and np.ptp(lags) > LEAST_DRIFT):
        jumps = tuple(
            (
                float(sharp.times[k - 1 : k + 1].mean()) + JUMP_SECONDS / 2,
                float(lags[k] - lags[k - 1]),
            )
            for k in cuts
        )
        return Clock(_curve(sharp.times, lags, cuts), jumps)
    lag = round(lags.mean() * other.sample_rate) / other.sample_rate
    return Clock(Curve.constant(lag) if is_late else None)


def _offset(lags: np.ndarray, cosines: np.ndarray, usual: float = 0.0) -> float | None:
    """Seconds to add to the lags: `usual` if that is plausible, and None if no sound is shared."""
    heights = np.abs(cosines)
    if heights.max() <= SHARED * np.median(heights):
        return None
    mass = np.cumsum(heights**4)
    earliest, latest = lags[np.searchsorted(mass / mass[-1], [ARRIVALS, 1 - ARRIVALS])]
    return usual if earliest - LATE < usual < latest + LATE else float(earliest + latest) / 2


def _first_lags(patterns: Patterns) -> np.ndarray:
    """The sum of the rates that best carry each segment to those just after it."""
    values, times = patterns.at(np.zeros_like(patterns.lags)).values, patterns.times
    scores = np.zeros((len(values), len(RATES)), np.float32)
    for distance in (each for each in RATE_DISTANCES if each < len(values)):
        turned = steering(-RATES * (times[distance] - times[0]), patterns.hertz)
        cross = values[distance:] * values[:-distance].conj()
        scores[:-distance] += (cross @ turned.T).real ** 3
    scores = uniform_filter1d(scores, RATE_SEGMENTS, axis=0) + 0.05 * scores.mean(axis=0)
    lags = np.cumsum(RATES[scores.argmax(axis=1)] * np.diff(times, prepend=times[0]))
    return lags + patterns.lags[0]


def _with_jumps(patterns: Patterns, coarse: np.ndarray) -> tuple[Patterns, list[int]]:
    """Fit the lags. Where no link crosses, they may have jumped. A cut is the segment after."""
    lags, links = fit_lags(patterns, [], nearest=1)
    kept = links.kept(lags)
    ends = np.bincount(kept.first + 1, minlength=len(lags) + 1)
    crossing = np.cumsum(ends - np.bincount(kept.second + 1, minlength=len(lags) + 1))
    linked = np.union1d(kept.first, kept.second)
    pieces = np.split(linked, np.flatnonzero(crossing[linked[1:]] == 0) + 1)
    patterns, cuts = patterns.at(lags), []
    for after in pieces[1:]:
        before = linked[linked < after[0]]
        sides = (spread(side.tolist(), JUMP_SEGMENTS) for side in (before, after))
        shift, likeness = patterns.shift(*map(np.array, sides))
        lags = patterns.lags.copy()
        missed = np.median((coarse - lags)[after]) - np.median((coarse - lags)[before]) - shift
        shift += patterns.period * round(missed / patterns.period)
        if abs(shift) > LATE and likeness > JUMP_LIKENESS * np.median(kept.likeness):
            cuts.append(int(before[-1] + after[0] + 1) // 2)
            lags[cuts[-1] :] += shift
            patterns = patterns.at(lags)
    lags = fit_lags(patterns, cuts, nearest=1)[0] if cuts else patterns.lags
    return patterns.at(lags + np.median((coarse - lags)[linked]) if len(linked) else coarse), cuts


def _left_by(lags: np.ndarray, links: Links) -> float:
    """The share of a typical link's delay that the lags do not explain."""
    if not len(links.delay):
        return 1.0
    left, whole = (
        np.quantile(np.abs(delays), 0.5, weights=links.weights, method="inverted_cdf")
        for delays in (links.errors(lags), links.delay)
    )
    return float(left / (whole + 1e-12))


def _curve(times: np.ndarray, lags: np.ndarray, cuts: list[int]) -> Curve:
    """Through the segments' lags: on to both ends of the recording, with a jump at each cut."""
    if len(times) < 2:
        return Curve(times, lags)
    places = np.repeat(cuts, 2).astype(int)
    middles = (times[places] + times[places - 1]) / 2
    times = np.insert(times, places, middles + np.tile([0, JUMP_SECONDS], len(cuts)))
    lags = np.insert(lags, places, lags[places - np.tile([1, 0], len(cuts))])
    return Curve(*(np.pad(each, 2, "reflect", reflect_type="odd") for each in (times, lags)))
