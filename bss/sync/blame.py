"""Two tracks tell only how their gains differ. This decides whose gain it is that moves."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..spatial import SPEECH_BAND, bins_in, coarse_stft, noise_floor, smoothed
from .gains import WINDOW, Gain, find_gain
from .tracks import Curve, Track

LOOK = 60.0  # seconds, around the largest change, in which a pair is judged
REACTION = 8  # frames, a quarter of a second, in which automatic gain answers a change of level
AUTOMATIC = 0.3  # correlation of the changes of gain and level, above which the gain is automatic
MISMATCH = 0.3  # of a step: the floor must follow it this closely, in most bins


def find_gains(tracks: Sequence[Track]) -> list[Curve | None]:
    """The gain to undo on each. In doubt, the first track is taken to be steady."""
    first, *others = tracks
    gains = [find_gain(first, other) for other in others]
    proven = [_if_proven(gain) for gain in gains]
    if None in gains or not (moving := next(filter(None, proven), None)):
        return [None, *proven]
    own = Curve(moving.times, -moving.values)
    is_automatic, is_own = _judge(first, own)
    among_others = [find_gain(others[0], other) for other in others[1:]]
    if not is_own and None not in among_others:  # else two of the others agree
        return [None, *proven]
    before = np.median(own.values[: 4 * REACTION])  # a step is undone to the level before it
    start = 0 if is_automatic else before
    return [Curve(own.times, own.values - start), None, *map(_if_proven, among_others)]


def _if_proven(gain: Gain | None) -> Curve | None:
    return gain.curve if gain and gain.is_proven else None


def _judge(track: Track, gain: Curve) -> tuple[bool, bool]:
    """Whether the gain is automatic; and whether the track's own levels show it."""
    stft = coarse_stft(track.sample_rate, WINDOW)
    count = min(len(gain.times), round(LOOK * track.sample_rate / stft.hop))
    largest = int(np.abs(np.cumsum(gain.values - gain.values.mean())).argmax())
    first = int(np.clip(largest - count // 2, 0, len(gain.times) - count))
    bins = bins_in(stft.frequencies(track.sample_rate)[:-1], SPEECH_BAND)
    powers = (
        np.abs(track.spectra(stft, first * stft.hop - stft.length // 2, count, bins)) ** 2 + 1e-20
    )
    gains = gain.values[first : first + count]
    recent = np.convolve(powers.sum(axis=1), np.exp(-np.arange(6 * REACTION) / REACTION))[:count]
    levels = np.log(recent)

    rises = [np.diff(uniform_filter1d(each, REACTION)) for each in (gains, levels)]
    correlation = rises[0] @ rises[1] / (np.prod(np.linalg.norm(rises, axis=1)) + 1e-12)
    if abs(correlation) > AUTOMATIC:
        return True, correlation < 0  # it turns down what is loud
    high = gains > (gains.min() + gains.max()) / 2
    if high.all() or not high.any():
        return False, False
    step = np.median(gains[high]) - np.median(gains[~high])
    smooth = smoothed(powers).T.clip(1e-20)  # more across bins than frames, to find short pauses
    floors = [np.log(noise_floor(smooth[:, side])) / 2 for side in (high, ~high)]
    return False, bool(np.median(np.abs(floors[0] - floors[1] - step)) < MISMATCH * step)
