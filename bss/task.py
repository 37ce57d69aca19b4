"""What a separation method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .recording import Recording
from .stft import Stft
from .turns import Turn


class NotApplicable(ValueError):
    """The method does not suit the input, as ICA with too few microphones."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """A checked mixture, as `separate` hands it to a method."""

    recording: Recording
    n_sources: int
    """Zero if a method that finds the talkers itself is to count them."""
    seed: int = 0
    microphones: np.ndarray | None = None
    """(channels, 3) positions, where known."""
    want_images: bool = False
    turns: list[Turn] | None = None
    doubt: str | None = None
    """About the count, if the talkers were counted."""

    @cached_property
    def mixture(self) -> np.ndarray:
        """(channels, samples): float32, read-only, scaled to a peak near 1."""
        signal, peak = self.recording.signal[:, :], np.float64(self.recording.scan.peak)
        scaled = np.divide(signal, peak, out=np.empty(signal.shape, np.float32))
        scaled.flags.writeable = False
        return scaled

    @property
    def sample_rate(self) -> float:
        return self.recording.sample_rate

    @property
    def reference(self) -> int:
        """The channel at which the sources are wanted."""
        return self.recording.reference

    @property
    def distinct(self) -> list[int]:
        """The reference, then every other channel that is neither faulty nor a copy."""
        return self.recording.channels


@dataclass(frozen=True, kw_only=True)
class Separation:
    """Separated sources, and whatever else the method has to show."""

    sources: np.ndarray
    """(sources, samples): each source as its reference microphone hears it."""
    references: np.ndarray | None = None
    """(sources,): that channel, for each."""
    images: np.ndarray | None = None
    """(sources, channels, samples): each source at every microphone, if asked for."""
    masks: np.ndarray | None = None
    """(sources, bins, frames): each source's share of every time-frequency bin of `stft`."""
    stft: Stft | None = None
    apply: Callable[[np.ndarray], np.ndarray] | None = None
    """Passes a (channels, samples) part of the mixture through the same masks or filters."""
    turns: list[Turn] | None = None
    """Who spoke when, in order of time: a row of `sources`, and the start and end in seconds."""
    residual: np.ndarray | None = None
    """(samples,): what is no talker, such as noise."""
    doubt: str | None = None
    """Why the result may be poor, in a sentence, if there is a known reason."""
    corrections: Sequence[str] = ()
    """What was done to the channels' clocks and gains first, in one line each."""
