"""One pass over a recording: its level, and when each channel has sound."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import label, maximum_filter1d

from .checks import Signal, check_real
from .compiled.threads import map_ahead

STEP_SECONDS = 0.05
STEPS_PER_BLOCK = 64
DROPOUT = 1e-5  # of the other channels' relative power: no place in a room is that much quieter
# A microphone among the others has changes of level that correlate with theirs at least so well.
FOLLOWS = 0.5
HISS_RISE = 2.0  # times its median power, which a channel's hiss does not pass
GATED = 0.2  # of the time, in silences that recur: a loose plug takes less, and a listener more
STEADY = 1.0  # decibels from step to step: steady noise changes less, and alike everywhere
SILENCE = 1e-10  # of the mean power: below the noise of any microphone
PAUSE = 1e-3  # of the mean power: quieter steps say little about a channel


@dataclass(frozen=True)
class Scan:
    step: int
    """Samples in a step."""
    peak: float
    """The largest sample. All that follows is in units of it."""
    means: np.ndarray
    """(channels,)."""
    covariance: np.ndarray
    """(channels, channels)."""
    powers: np.ndarray
    """(channels, steps)."""

    def live(self, channels: Sequence[int]) -> list[int]:
        """Those that hold more than silence, or than weak noise that stays level."""
        variances = self.covariance.diagonal()[channels]
        if variances.max() < 1e-14:  # what rounding leaves of an offset
            return []
        powers = self.powers[channels][:, self.sounding(channels, PAUSE)]
        low, high = np.log(np.quantile(powers, [0.1, 0.9], axis=1) + 1e-30)
        swings, means = high - low, powers.mean(axis=1)
        is_hiss = (means < 0.1 * means.max()) & (swings < 0.25 * swings[means.argmax()] - 0.05)
        is_dead = is_hiss | (variances < SILENCE * variances.max())
        return np.compress(~is_dead, channels).tolist()

    def sounding(self, channels: Sequence[int], least: float = SILENCE) -> np.ndarray:
        """(steps,): where one of these channels reaches this share of their mean power."""
        loudest = self.powers[channels].max(axis=0)
        return loudest >= least * loudest.mean()

    def present(self, channels: Sequence[int]) -> np.ndarray:
        """(channels, steps), for all channels: false in a dropout, where these go on sounding.

        A call's track, or a gated microphone, is rightly silent while others talk. So silence is a
        dropout only on a channel that follows the others, and if two channels are mostly steady.
        """
        relative = self.powers / (self.powers.mean(axis=1, keepdims=True) + 1e-30)
        loudest = relative[channels].max(axis=0)
        heard, silent = loudest >= PAUSE**2, relative < DROPOUT * loudest
        for row, own in zip(silent, relative, strict=True):  # and wherever it is as quiet as there
            row |= own <= HISS_RISE * np.median([0, *own[row & heard]])
        silent &= heard
        longest = np.array([_longest(row) for row in silent])  # a recorder that failed leaves one
        recurring = (silent & ~longest).sum(axis=1) / heard.sum().clip(1)
        for c in np.flatnonzero(silent.any(axis=1)):
            others = [other for other in channels if other != c]
            kept = ~longest[c] & ~longest[others].all(axis=0)
            silent[c] &= _following(relative[c], relative[others], silent[c], kept) > FOLLOWS
        return ~silent | (np.sort(recurring[channels])[:2].max() > GATED)


def _longest(silent: np.ndarray) -> np.ndarray:
    """The longest run of true values, with the step on each side."""
    spans = label(maximum_filter1d(silent, 3))[0]
    return spans == 1 + np.bincount(spans, minlength=2)[1:].argmax()


def _following(own: np.ndarray, others: np.ndarray, silent: np.ndarray, kept: np.ndarray) -> float:
    """The correlation of a channel's changes of level with the likest other's, in `kept` steps."""
    levels = 10 * np.log10(np.vstack([own, others]) + DROPOUT)
    changes = np.diff(levels, prepend=levels[:, :1])[:, kept]
    changes[0] *= ~maximum_filter1d(silent, 5)[kept]
    products = changes @ changes.T + STEADY**2 * (kept.sum() + 1)
    return float((products[0] / np.sqrt(products[0, 0] * products.diagonal()))[1:].max(initial=0))


def scan(signal: Signal, sample_rate: float) -> Scan:
    """Read (channels, samples) once, in blocks. Refuses what is no finite, real number."""
    (n_channels, n_samples), step = signal.shape, round(STEP_SECONDS * sample_rate)

    def read(start: int) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        block = np.asarray(signal[:, start : start + step * STEPS_PER_BLOCK])
        check_real(block)
        block = block.astype(np.float64, order="C")
        if not np.isfinite(peak := max(block.max(), -block.min())):
            channel, sample = np.argwhere(~np.isfinite(block))[0]
            raise ValueError(
                f"the recording holds NaN or infinite values (channel {channel}, sample"
                f" {start + sample}); repair or zero them"
            )
        block /= peak or 1.0
        steps = block[:, : block.shape[1] // step * step].reshape(n_channels, -1, step)
        return peak, block.sum(axis=1), np.einsum("it,jt->ij", block, block), steps.var(axis=-1)

    blocks = map_ahead(read, range(0, n_samples, step * STEPS_PER_BLOCK))
    peaks, sums, products, powers = zip(*blocks, strict=True)
    peak = float(max(peaks))
    scales = np.array(peaks) / (peak or 1.0)
    means = scales @ np.array(sums) / n_samples
    covariance = np.tensordot(scales**2, products, 1) / n_samples - np.outer(means, means)
    scaled = [power * scale**2 for power, scale in zip(powers, scales, strict=True)]
    return Scan(step, peak, means, covariance, np.hstack(scaled))
