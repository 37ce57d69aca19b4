"""What `synchronise` reports."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from .clocks import LATE, Clock
from .tracks import Curve

DRIFT_SECONDS = 60  # over which the drift is taken, to say how far it wanders


class Correction(str):
    """A sentence on what was done to some channels, with its facts as attributes."""

    kind: str
    """One of "offset", "drift", "jump", "gain" and "left out"."""
    channels: tuple[int, ...]
    size: float
    """Seconds of an offset or a jump, ppm of a drift, and decibels of a gain."""

    @classmethod
    def of(cls, kind: str, channels: Sequence[int], size: float, sentence: str) -> Self:
        correction = cls(sentence)
        correction.kind, correction.channels, correction.size = kind, tuple(channels), float(size)
        return correction


def of_clock(name: str, channels: Sequence[int], clock: Clock) -> Iterator[Correction]:
    """`name` stands for the channels."""
    if (lag := clock.lag) is None:
        return
    if abs(offset := lag.values[0]) > LATE:
        sentence = f"{name}: undid an offset; its sound was {how_late(offset)}"
        yield Correction.of("offset", channels, offset, sentence)
    if clock.drifts:
        steady = lag.values - sum(size * (lag.times > time) for time, size in clock.jumps)
        marks = np.linspace(lag.times[0], lag.times[-1], 2 + int(lag.times[-1] / DRIFT_SECONDS))
        rates = 1e6 * np.diff(np.interp(marks, lag.times, steady)) / np.diff(marks)
        sentence = f"{name}: undid a drift of {rates.mean():+.1f} ppm on average"
        if np.ptp(rates) > 2:
            sentence += f", from {rates.min():+.0f} to {rates.max():+.0f}"
        yield Correction.of("drift", channels, rates.mean(), sentence)
    for time, size in clock.jumps:
        jump = f"a jump of {1000 * size:+.1f} ms near {time:.0f} s"
        yield Correction.of(
            "jump", channels, size, f"{name}: undid {jump}, where samples were lost"
        )


def of_gain(channel: int, gain: Curve) -> Correction:
    swing = 20 / np.log(10) * np.ptp(np.quantile(gain.values, [0.01, 0.99]))
    sentence = f"channel {channel}: undid a gain that moves by {swing:.1f} dB"
    return Correction.of("gain", [channel], swing, sentence)


def how_late(seconds: float) -> str:
    size = f"{abs(seconds):.3f} s" if abs(seconds) >= 1 else f"{1000 * abs(seconds):.1f} ms"
    return f"{size} {'late' if seconds > 0 else 'early'}"
