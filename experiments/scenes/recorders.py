"""A microphone on a recorder of its own: late, drifting, or with a knob that is turned midway."""

import numpy as np
import soxr

from ..support.settings import Settings, number

LIMITS = {"offset": (600, "s"), "drift": (1000, "ppm"), "gain_step": (40, "dB")}


class Recorders:
    """The faults are on the last microphone that is not the reference."""

    def __init__(self, settings: Settings, n_channels: int, reference: int) -> None:
        self.faults = {
            key: number(settings, f"recorders.{key}", -limit, limit, unit)
            for key, (limit, unit) in LIMITS.items()
        }
        self.channel = n_channels - 1 - (reference == n_channels - 1)

    @property
    def facts(self) -> dict[str, float]:
        return {key: value for key, value in self.faults.items() if value}

    def recorded(self, signals: np.ndarray, sample_rate: int) -> np.ndarray:
        """(..., channels, samples), as the recorders save them."""
        if not self.facts:
            return signals
        offset, drift, step = self.faults.values()
        heard, length = signals[..., self.channel, :], signals.shape[-1]
        gains = np.where(np.arange(length) < length // 2, 1, 10 ** (step / 20))
        drifted = soxr.resample((heard * gains).T, 1, 1 + drift * 1e-6, "VHQ").T
        places = np.arange(length) - round(offset * sample_rate)
        ran = (places >= 0) & (places < drifted.shape[-1])
        signals = signals.copy()
        signals[..., self.channel, :] = drifted.take(places, axis=-1, mode="clip") * ran
        return signals
