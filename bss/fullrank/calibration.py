"""The channels at one gain and polarity, and in an order of their own.

So nothing that follows depends on how the microphones were wired.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..recording import Recording
from ..sampling import spread
from ..spatial import DIRECTION_BAND, coarse_stft, correlation, phase_transform

BLOCK_SECONDS, N_BLOCKS = 2.0, 12  # of a long recording, from which the phases are taken


@dataclass(frozen=True)
class Calibrated:
    """Reads as the calibrated channels alone, and as silence wherever one of them is missing."""

    recording: Recording
    channels: list[int]
    """The reference, and then the others from the nearest to the farthest."""
    gains: np.ndarray
    """(all channels,): negative for a reversed polarity, and 1 for the reference."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.channels), self.recording.shape[1]

    @property
    def sample_rate(self) -> float:
        return self.recording.sample_rate

    def __getitem__(self, key: Any, /) -> np.ndarray:
        rows, span = key
        channels = np.array(self.channels)[rows]
        samples = self.recording[channels, span] * self.gains[channels, None]
        start, step = span.indices(self.shape[1])[0], self.recording.scan.step
        intact = self.intact(np.arange(start, start + samples.shape[1], step))
        return samples if intact.all() else samples * intact.repeat(step)[: samples.shape[1]]

    def intact(self, centres: np.ndarray) -> np.ndarray:
        """Whether all channels hold sound around these samples. A gap would pass for a talker."""
        present = self.recording.present(centres)[self.channels].all(axis=0)
        return (present | self.recording.has_gaps_throughout) & self.recording.sounding(centres)

    def steady(self) -> Calibrated:
        """Without the channels that start late or stop early, as long as two are left."""
        return self.only([c for c in self.channels if c not in self.recording.part_time])

    def only(self, channels: list[int]) -> Calibrated:
        return replace(self, channels=[c for c in self.channels if c in channels])

    def selection(self) -> np.ndarray:
        """(channels, all channels): the matrix that calibrates."""
        return np.diag(self.gains)[self.channels]


def calibrate(recording: Recording) -> Calibrated:
    reference, levels = recording.reference, recording.levels
    phases, spacing = mean_phases(recording)
    skew = (correlation(phases, spacing)[1] ** 3).sum(axis=-1)  # direct sound makes sharp peaks
    gains = np.where(skew < 0, -1, 1) * levels[reference] / levels
    coherence = np.abs(phases).mean(axis=1)
    others = sorted(recording.channels[1:], key=lambda c: -coherence[c])
    return Calibrated(recording, [reference, *others], gains.astype(np.float32))


def mean_phases(recording: Recording) -> tuple[np.ndarray, float]:
    """(channels, bins): the mean phase factor against the reference; and the bins' spacing."""
    stft, size = coarse_stft(recording.sample_rate), round(BLOCK_SECONDS * recording.sample_rate)
    hertz = stft.frequencies(recording.sample_rate)[:-1]
    total = np.zeros((recording.shape[0], (hertz < DIRECTION_BAND[1]).sum()), np.complex64)
    for first in spread(range(0, recording.shape[1], size), N_BLOCKS):
        x = stft.forward(recording[:, first : first + size], total.shape[1])
        total += phase_transform(x * x[recording.reference].conj()).mean(axis=-1)
    return total * (hertz[: total.shape[1]] > DIRECTION_BAND[0]), hertz[1]
