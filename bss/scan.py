"""One pass over a recording: its level, and when each channel has sound."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .checks import Signal, check_real
from .compiled.threads import map_ahead
from .spatial import noise_floor

STEP_SECONDS = 0.05
STEPS_PER_BLOCK = 64
DROPOUT = 1e-5  # of the other channels' relative power: no place in a room is that much quieter
# A channel's own hiss is this quantile of its power in the pauses, as a dropout may fill many of
# them. From step to step, that hiss stays above the second share of its power.
HISS_QUANTILE, HISS_DIP = 0.75, 0.5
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
        """(channels, steps), for all channels: false where one is silent while these sound.

        One that is no quieter than in most pauses is present, as is a listener's track of a call.
        """
        relative = self.powers / (self.powers.mean(axis=1, keepdims=True) + 1e-30)
        loudest = relative[channels].max(axis=0)
        heard = loudest >= PAUSE**2
        if not heard.any():
            return np.ones(relative.shape, bool)
        floors, wider = (
            np.quantile(relative[:, heard & (loudest <= pause)], HISS_QUANTILE, axis=1)[:, None]
            for pause in noise_floor(loudest[heard]) / np.array([1, HISS_DIP])
        )
        # In steady noise, the very quietest steps may all lie in a dropout.
        floors = np.where(floors < DROPOUT * floors[channels].max(), wider, floors)
        return (relative >= DROPOUT * loudest) | (relative > HISS_DIP * floors) | ~heard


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
