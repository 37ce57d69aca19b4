"""What `synchronise` reports."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from .clocks import LATE, LEAST_DRIFT, without_jumps
from .tracks import Curve

DRIFT_SECONDS = 60  # over which the drift is taken, to say how far it wanders
PAUSE = 1.0  # seconds. A shorter jump is told as samples that were lost.


class Correction(str):
    """A sentence on what was done to some channels, with its facts as attributes."""

    kind: str
    """One of "offset", "drift", "jump", "gain", "joined" and "left out"."""
    channels: tuple[int, ...]
    size: float
    """Seconds of an offset or a jump, ppm of a drift, and decibels of a gain."""

    @classmethod
    def of(cls, kind: str, channels: Sequence[int], size: float, sentence: str) -> Self:
        correction = cls(sentence)
        correction.kind, correction.channels, correction.size = kind, tuple(channels), float(size)
        return correction


def of_lag(
    name: str, channels: Sequence[int], lag: Curve, origin: float = 0.0
) -> Iterator[Correction]:
    """`name` stands for the channels. Their offset is from a start at `origin` seconds."""
    if abs(offset := lag.values[0] + origin) > LATE:
        sentence = f"{name}: undid an offset; its sound was {how_late(offset)}"
        yield Correction.of("offset", channels, offset, sentence)
    steady = without_jumps(lag)
    if np.ptp(steady.values) > LEAST_DRIFT:
        first, last = steady.times[[0, -1]]
        marks = np.linspace(first, last, 2 + int((last - first) / DRIFT_SECONDS))
        rates = 1e6 * np.diff(steady(marks)) / np.diff(marks)
        sentence = f"{name}: undid a drift of {rates.mean():+.1f} ppm on average"
        if np.ptp(rates) > 2:
            sentence += f", from {rates.min():+.0f} to {rates.max():+.0f}"
        yield Correction.of("drift", channels, rates.mean(), sentence)
    for times in sorted([*lag.pauses, *lag.skips], key=min):
        size = float(np.diff(lag(times))[0])
        done = (
            f"undid a jump of {1000 * size:+.1f} ms near {times[0]:.0f} s, where samples were lost"
        )
        if abs(size) >= PAUSE:
            whose = "it" if size < 0 else "the reference"
            done = f"followed a pause of {abs(size):.3f} s, which {whose} made at {times[0]:.1f} s"
        yield Correction.of("jump", channels, size, f"{name}: {done}")


def of_gain(channel: int, gain: Curve) -> Correction:
    swing = 20 / np.log(10) * np.ptp(np.quantile(gain.values, [0.01, 0.99]))
    sentence = f"channel {channel}: undid a gain that moves by {swing:.1f} dB"
    return Correction.of("gain", [channel], swing, sentence)


def how_late(seconds: float) -> str:
    size = f"{abs(seconds):.3f} s" if abs(seconds) >= 1 else f"{1000 * abs(seconds):.1f} ms"
    return f"{size} {'late' if seconds > 0 else 'early'}"
