"""Whether channels hold one sound, and differ only by the noise that a lossy codec adds.

The size of the difference does not tell: microphones 1 cm apart can differ by less. But a talker's
place shows as a phase that recurs, or as a level that changes with the talker. Noise has neither.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from .checks import Signal
from .scan import STEP_SECONDS, Scan
from .stft import Stft

MAX_NOISE = 0.1  # of a channel's power: codecs add less, at any rate that is used for speech
MIN_NOISE = 1e-4  # assumed at least: a hundredth in level or phase is no sign of a place
MAX_SWING = 1.3  # of the difference: two panned talkers give 2, or 1.5 once coded
WORD_STEPS = 10  # over which levels are compared
QUIET = 0.03  # of the mean power: below it, codecs keep no level
WINDOW = 0.256  # seconds: longer than a codec's frames, and it holds most of a room's echo
BAND = (100, 4000)  # Hz: where codecs keep the phase
EXCERPTS, EXCERPT_STEPS = 4, 100  # the loudest 20 s
MIN_STEPS = 100  # of sound: in under 5 s, a faint phase need not show
CHANCE = 3.0  # standard errors


def is_mono(signal: Signal, scanned: Scan, channels: Sequence[int]) -> bool:
    """Whether all these channels are the first, but for a gain and noise. In doubt, no."""
    pairs = [[channels[0], c] for c in channels[1:]]
    return all(_level_swing(scanned, pair) < MAX_SWING for pair in pairs) and all(
        _phase_recurrence(signal, scanned, pair) < CHANCE for pair in pairs
    )


def _level_swing(scanned: Scan, pair: list[int]) -> float:
    """The range of the two channels' log amplitude ratio, over their relative difference."""
    (first, cross), (_, second) = scanned.covariance[np.ix_(pair, pair)]
    unshared = 1 - cross**2 / (first * second)
    if unshared > MAX_NOISE:
        return np.inf
    powers = uniform_filter1d(scanned.powers[pair] / [[first], [second]], WORD_STEPS)
    loud = powers[:, powers.max(axis=0) > QUIET].clip(1e-30)
    if loud.shape[1] < MIN_STEPS:
        return np.inf
    trust = loud.max(axis=0).clip(max=1) ** 0.25  # quiet words are coded more coarsely
    return np.ptp(trust * np.log(loud[0] / loud[1]) / 2) / np.sqrt(max(unshared, MIN_NOISE))


def _phase_recurrence(signal: Signal, scanned: Scan, pair: list[int]) -> float:
    """How well frames agree on each bin's phase between the channels, in standard errors."""
    stft = Stft.from_seconds(rate := scanned.step / STEP_SECONDS, WINDOW, WINDOW / 2)
    low, high = np.searchsorted(stft.frequencies(rate), BAND)
    starts = np.arange(0, scanned.powers.shape[1], EXCERPT_STEPS)
    loudest = starts[np.add.reduceat(scanned.powers[pair[0]], starts).argsort()[-EXCERPTS:]]
    excerpts = [
        np.asarray(signal[:, at : at + EXCERPT_STEPS * scanned.step])[pair] / scanned.peak
        for at in loudest * scanned.step
    ]
    a, b = stft.forward(np.hstack(excerpts), high, low)
    cross = a * b.conj()
    cross /= np.abs(cross) ** 0.75 + 1e-30  # loud frames count a little more
    spreads = (cross.imag**2 + MIN_NOISE * cross.real**2).sum(axis=1, keepdims=True)
    phases = cross.imag / np.sqrt(spreads + 1e-30)
    products = np.triu(phases.T @ phases, 2)  # of frames that do not overlap
    return products.sum() / np.sqrt(len(phases) / 2)
