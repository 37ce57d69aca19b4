"""How one recorder's clock runs against another's: its offset, its drift, and its jumps."""

from dataclasses import replace
from itertools import pairwise
from math import comb

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..sampling import spread
from ..spatial import LOW_BAND, bins_in, steering
from .lag_fitting import fit_lags, link_up
from .offsets import MAX_DRIFT, Piece
from .patterns import Links, Patterns, find_patterns
from .tracks import Curve, Track

GLANCE = 30.0  # seconds, near each end, in which tracks must seem in step to be left alone
SHARED = 12.0  # the correlation's peak over its median: under 8 by chance, over 20 in one room
# Sound takes up to a few milliseconds between microphones, in either direction. A track is late if
# all but this share of the correlation's peaks lie more than these seconds to one side.
ARRIVALS, LATE = 0.07, 1e-3
ACROSS_A_ROOM = 0.012  # seconds. Much more than this blurs the patterns, and with them those peaks.
IN_PHASE = 0.85  # mean cosine: about 0.98 on an array, and 0.5 between close microphones
ONE_SIDED = 0.45  # links that agree in sign by this margin may be drift, or else a talker who moves
# It is drift if the fitted lags leave under this share of the links' delays, as movement does not,
# and change by these seconds.
UNEXPLAINED, LEAST_DRIFT = 0.5, 3e-5
BY_CHANCE = 2  # pairs of segments' worth of likeness, which a fit may gain where there is no drift
RATES = np.linspace(-MAX_DRIFT, MAX_DRIFT, 81)  # of drift
RATE_SEGMENTS, RATE_DISTANCES = 41, (1, 2, 4)  # over which the first estimate of a rate is made
HELD_DRIFT = 1e-10  # less is rounding, in a lag that is held where nothing was shared
JUMP_SECONDS = 1e-6  # that a jump takes, since the lag is a function of time
JUMP_LIKENESS, JUMP_SEGMENTS = 0.6, 24  # share of a usual link's, with so many tried on each side


def seem_in_step(reference: Track, other: Track) -> bool:
    """A quick look, which spares a sound recording the search."""
    spare = max(0, reference.n_samples - round(GLANCE * reference.sample_rate))
    for start in {spare // 20, spare - spare // 20} if spare > reference.n_samples / 2 else {0}:
        patterns = find_patterns(reference, other, Curve.constant(0), start, GLANCE)
        links = link_up(patterns, [1, 3, 8, 24])
        agreement = abs(links.weights @ np.sign(links.delay)) / (links.weights.sum() + 1e-9)
        lags, cosines = patterns.mean_correlation()
        heights = np.abs(cosines)
        is_shared = heights.max() > SHARED * np.median(heights)
        is_far = abs(lags[heights.argmax()]) > ACROSS_A_ROOM
        if is_far or not is_shared or _offset(lags, cosines) != 0 or agreement > ONE_SIDED:
            return False
    return True


def find_lag(
    reference: Track,
    other: Track,
    pieces: list[Piece],
    usual: float = 0.0,
    is_own_file: bool = False,
) -> Curve:
    """The lag of `other`, from these pieces. It is `usual` if the places explain the rest.

    A file that started at another moment has a clock of its own, so its drift needs less proof.
    """
    parts = [_read(reference, other, piece, piece.lag) for piece in pieces]
    read, known = Patterns.joined(parts), np.cumsum([len(part.lags) for part in parts[:-1]])
    patterns, cuts = _with_jumps(read.at(_first_lags(read)), read.lags, known.tolist(), usual)
    stops = dict(zip(known.tolist(), (piece.stop for piece in pieces), strict=False))
    moments = {k: stops.get(k, patterns.times[k - 1 : k + 1].mean()) for k in cuts}
    lags = patterns.lags + _offset(*patterns.mean_correlation(), usual - patterns.lags.mean())
    # Within a segment, the drift has blurred the patterns. Without it they are sharp.
    corrected = replace(other, lag=_curve(patterns.times, lags, moments))
    parts = [_read(reference, corrected, piece, Curve.constant(0)) for piece in pieces]
    sharp = replace(Patterns.joined(parts), lags=lags)
    lags, links = fit_lags(sharp, cuts, nearest=len(lags))
    offset = np.abs(lags - usual).min()
    may_drift = (is_own_file and offset > ACROSS_A_ROOM) or _left_by(lags, links) < UNEXPLAINED
    if cuts or (may_drift and _is_drift(sharp, lags)):
        return _extended(_curve(patterns.times, lags, moments), other.n_samples / other.sample_rate)
    lag = round(lags.mean() * other.sample_rate) / other.sample_rate
    is_late = offset > (LATE if _is_array(sharp.at(lags)) else ACROSS_A_ROOM)
    return Curve.constant(lag if is_late else usual)


def latency(lag: Curve) -> float:
    """The lag in seconds if it is steady, as a delay within one recorder is; and else NaN."""
    return float(lag.values[0]) if np.ptp(lag.values) < LEAST_DRIFT else np.nan


def without_jumps(lag: Curve) -> Curve:
    """What drift makes of a lag, against the time in which both recorders ran."""
    steps, rises = np.diff(lag.times), np.diff(lag.values)
    drifts = (np.abs(rises) > HELD_DRIFT * steps) & (np.abs(rises) < 0.5 * steps)
    return Curve(np.cumsum([0, *steps[drifts]]), np.cumsum([0, *rises[drifts]]))


def drift(lag: Curve) -> float:
    """The mean, in seconds per second."""
    steady = without_jumps(lag)
    return float(steady.values[-1] / (steady.times[-1] or 1))


def _read(reference: Track, other: Track, piece: Piece, lag: Curve) -> Patterns:
    start = round(piece.start * reference.sample_rate)
    return find_patterns(reference, other, lag, start, piece.stop - piece.start)


def _offset(lags: np.ndarray, cosines: np.ndarray, usual: float = 0.0) -> float:
    """Seconds to add to the lags: `usual` if that is plausible."""

    def arrivals(power: int) -> np.ndarray:
        mass = np.cumsum(cosines.astype(float) ** power) + 1e-300
        return lags[np.searchsorted(mass / mass[-1], [ARRIVALS, 1 - ARRIVALS])]

    earliest, latest = arrivals(4)
    # A higher power favours the direct sound over the echoes, and so finds the middle better.
    return usual if earliest - LATE < usual < latest + LATE else float(arrivals(6).mean())


def _first_lags(patterns: Patterns) -> np.ndarray:
    """The sum of the rates that best carry each segment to those just after it."""
    values, times = patterns.at(np.zeros_like(patterns.lags)).values, patterns.times
    scores = np.zeros((len(values), len(RATES)), np.float32)
    for distance in (each for each in RATE_DISTANCES if each < len(values)):
        turned = steering(-RATES * np.median(times[distance:] - times[:-distance]), patterns.hertz)
        cross = values[distance:] * values[:-distance].conj()
        scores[:-distance] += (cross @ turned.T).real ** 3
    scores = uniform_filter1d(scores, RATE_SEGMENTS, axis=0) + 0.05 * scores.mean(axis=0)
    lags = np.cumsum(RATES[scores.argmax(axis=1)] * np.diff(times, prepend=times[0]))
    return lags + patterns.lags[0]


def _with_jumps(
    patterns: Patterns, coarse: np.ndarray, cuts: list[int], usual: float
) -> tuple[Patterns, list[int]]:
    """Fit the lags. They jump at these cuts, and maybe where no link crosses.

    A cut is the segment after a jump.
    """
    patterns, links = _fitted(patterns, cuts)
    if cuts:
        for cut, end in pairwise([*cuts, len(coarse)]):
            patterns = _jumped(patterns, cut, _jump(patterns, coarse, links, cut, end)[0])
        patterns, links = _fitted(patterns, cuts)
    found = []
    for cut, end in pairwise([*links.breaks(len(coarse)), len(coarse)]):
        shift, likeness = _jump(patterns, coarse, links, cut, end)
        before = patterns.at(np.full_like(coarse, usual))
        is_shifted = abs(np.median(coarse[:cut]) - usual) > ACROSS_A_ROOM
        # Between spaced microphones on one clock, a smaller shift is the next talker's place.
        least = LATE if is_shifted or _is_array(before, cut) else 2 * ACROSS_A_ROOM
        if abs(shift) > least and likeness > JUMP_LIKENESS * np.median(links.likeness):
            patterns = _jumped(patterns, cut, shift)
            found.append(cut)
    if found:
        patterns, links = _fitted(patterns, cuts := sorted({*cuts, *found}))
    linked = links.among(np.arange(len(coarse)))
    return patterns.at(patterns.lags + np.median((coarse - patterns.lags)[linked])), cuts


def _fitted(patterns: Patterns, cuts: list[int]) -> tuple[Patterns, Links]:
    lags, links = fit_lags(patterns, cuts, nearest=1)
    return patterns.at(lags), links.kept(lags)


def _jump(
    patterns: Patterns, coarse: np.ndarray, links: Links, cut: int, end: int
) -> tuple[float, float]:
    """What the lags lack from a cut to `end`, and how alike that makes its two sides."""
    before, after = links.among(np.arange(cut)), links.among(np.arange(cut, end))
    tried = (np.array(spread(side.tolist(), JUMP_SEGMENTS)) for side in (before, after))
    shift, likeness = patterns.shift(*tried)
    errors = coarse - patterns.lags
    missed = np.median(errors[after]) - np.median(errors[before]) - shift
    return shift + patterns.period * round(missed / patterns.period), likeness


def _jumped(patterns: Patterns, cut: int, shift: float) -> Patterns:
    return patterns.at(patterns.lags + shift * (np.arange(len(patterns.lags)) >= cut))


def _is_array(patterns: Patterns, count: int | None = None) -> bool:
    """Whether the lowest sound is in phase, or in antiphase. Then no distance explains a lag."""
    low = patterns.values[:count, bins_in(patterns.hertz, LOW_BAND)]
    return bool(abs(low.real.sum()) > IN_PHASE * np.abs(low).sum())


def _is_drift(patterns: Patterns, lags: np.ndarray) -> bool:
    """Whether these lags explain the recording better than a steady one does."""
    if np.ptp(lags) < LEAST_DRIFT:
        return False
    drifting, steady = (
        patterns.at(each).likeness for each in (lags, np.full_like(lags, lags.mean()))
    )
    return drifting > steady * (1 + BY_CHANCE / comb(len(lags), 2))


def _left_by(lags: np.ndarray, links: Links) -> float:
    """The share of a typical link's delay that the lags do not explain."""
    if not len(links.delay):
        return 1.0
    left, whole = (
        np.quantile(np.abs(delays), 0.5, weights=links.weights, method="inverted_cdf")
        for delays in (links.errors(lags), links.delay)
    )
    return float(left / (whole + 1e-12))


def _curve(times: np.ndarray, lags: np.ndarray, moments: dict[int, float]) -> Curve:
    """Through the segments' lags, and on past both ends. At each cut's moment, it jumps.

    It rises at once, past what the reference missed. It falls as time passes, which is a pause.
    """
    parts = [
        Curve(*(np.pad(each[a:b], 2, "reflect", reflect_type="odd") for each in (times, lags)))
        for a, b in pairwise([0, *moments, len(times)])
    ]
    knots, start = [], parts[0].times[0]
    for part, following, moment in zip(parts, parts[1:], moments.values(), strict=False):
        knots.append(part.between(start, stop := max(moment, start + JUMP_SECONDS)))
        # The lag drifts during a pause too, so its length is worked out twice.
        jump = following(np.array(stop)) - knots[-1].values[-1]
        jump = following(np.array(stop + max(0, -jump))) - knots[-1].values[-1]
        start = stop + max(JUMP_SECONDS, -jump)
    knots.append(parts[-1].between(start, max(start + JUMP_SECONDS, parts[-1].times[-1])))
    return Curve(np.hstack([k.times for k in knots]), np.hstack([k.values for k in knots]))


def _extended(lag: Curve, seconds: float) -> Curve:
    """On to both ends of a recording of this length, at its mean drift."""
    first, last = (lag.times + lag.values)[[0, -1]]
    before, after = np.array([max(first, 0), max(seconds - last, 0)]) + JUMP_SECONDS
    times = np.array([lag.times[0] - before, *lag.times, lag.times[-1] + after])
    return Curve(times, lag(times) + drift(lag) * (times - times.clip(*lag.times[[0, -1]])))
