"""The parts of a recording from which the talkers are learnt."""

from dataclasses import dataclass

import numpy as np

from ..checks import Signal
from ..spatial import frame_stft, segment_length
from ..stft import Stft
from .calibration import Calibrated
from .labels import Labels

EXCERPT_SEGMENTS, N_EXCERPTS = 5, 16  # of 2.4 s; more gain little, and cost time
WHOLE = 26  # excerpts: a recording this short is sooner learnt whole than filtered in a second pass
HIGHEST = 24_000  # hertz. No speech lies above, so what does is left in the residual.


@dataclass(frozen=True)
class Excerpts:
    segments: np.ndarray
    """Their numbers, in order."""
    length: int
    """Samples in a segment."""

    def read(self, signal: Signal) -> np.ndarray:
        """(channels, samples): all of them, joined up."""
        n_samples = min(len(self.segments) * self.length, signal.shape[1])
        joined, at = np.empty((signal.shape[0], n_samples), np.float32), 0
        for first in self.segments * self.length:
            part = signal[:, first : first + self.length]
            joined[:, at : (at := at + part.shape[1])] = part
        return joined[:, :at]

    def in_recording(self, samples: np.ndarray) -> np.ndarray:
        """Where these samples of the joined excerpts came from."""
        segment, within = np.divmod(
            samples.clip(0, len(self.segments) * self.length - 1), self.length
        )
        return self.segments[segment] * self.length + within


@dataclass(frozen=True)
class Frames:
    """The excerpts, transformed."""

    stft: Stft
    n_samples: int
    spectrogram: np.ndarray
    """(channels, bins, frames): all channels, as they were recorded."""
    frequencies: np.ndarray
    centres: np.ndarray
    """(frames,): the sample of the recording at which each lies."""
    intact: np.ndarray
    """(frames,): where all channels sound. The talkers are learnt there."""

    @classmethod
    def of(cls, signal: Calibrated, excerpts: Excerpts) -> Frames:
        stft, samples = frame_stft(signal.sample_rate), excerpts.read(signal.recording)
        hertz = stft.frequencies(signal.sample_rate)
        hertz = hertz[hertz <= HIGHEST][:-1]  # the top bin is empty
        spectrogram = stft.forward(samples, len(hertz))
        centres = excerpts.in_recording(stft.centres(spectrogram.shape[-1]))
        return cls(stft, samples.shape[1], spectrogram, hertz, centres, signal.intact(centres))

    def intact_spectrogram(self) -> np.ndarray:
        return self.spectrogram if self.intact.all() else self.spectrogram[..., self.intact]


def choose_excerpts(signal: Calibrated, labels: Labels, speech: np.ndarray) -> Excerpts:
    """In rounds: the best excerpt left of each class, and one of any other speech.

    `speech` says how much of it each segment holds, from 0 to 1.
    """
    length, size = segment_length(signal.sample_rate), EXCERPT_SEGMENTS
    n_segments, wanted = -(-signal.shape[1] // length), max(N_EXCERPTS, 2 * len(labels.active) + 4)
    if n_segments <= max(WHOLE, wanted + 1) * size:
        return Excerpts(np.arange(n_segments), length)
    centres = np.arange((n_segments - 1) // size * size) * length + length // 2
    active, intact = labels.at(centres), signal.intact(centres)
    speech = speech[: len(centres)]
    shares = np.vstack(
        [active / active.sum(axis=0).clip(1) ** 2, ~active.any(axis=0) & (speech > 0)]
    )
    worth = np.vstack([shares * (0.2 + speech) + 1e-3 * speech, 1.0 - speech]) * intact
    worth = worth.reshape(len(worth), -1, size).sum(axis=-1)
    chosen = [int(worth[-1].argmax())]  # a pause, for the noise
    for turn in range(wanted - 1):
        worth[:, chosen] = -1
        chosen.append(int(worth[turn % len(shares)].argmax()))
    return Excerpts((size * np.sort(chosen)[:, None] + np.arange(size)).ravel(), length)
