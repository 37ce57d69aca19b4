"""What a separation method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .stft import Stft


class NotApplicable(ValueError):
    """The method does not suit the input, as ICA with too few microphones."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """A checked mixture, as `separate` hands it to a method."""

    mixture: np.ndarray
    """(channels, samples): float32, read-only, scaled to a peak near 1."""
    sample_rate: float
    n_sources: int
    reference: int = 0
    """The channel at which the sources are wanted."""
    distinct: Sequence[int]
    """The reference, then every other channel that is neither faulty nor a copy."""
    seed: int = 0
    microphones: np.ndarray | None = None
    """(channels, 3) positions, where known."""
    want_images: bool = False
    census: Any = None
    """What counting the talkers found out, if they were counted."""


@dataclass(frozen=True, kw_only=True)
class Separation:
    """Separated sources, and whatever else the method has to show."""

    sources: np.ndarray
    """(sources, samples): each source as the reference microphone hears it."""
    images: np.ndarray | None = None
    """(sources, channels, samples): each source at every microphone, if asked for."""
    masks: np.ndarray | None = None
    """(sources, bins, frames): each source's share of every slot of `stft`."""
    stft: Stft | None = None
    apply: Callable[[np.ndarray], np.ndarray] | None = None
    """Passes other (channels, samples) signals through the same masks or filters."""
    turns: list[tuple[int, float, float]] | None = None
    """Who spoke when, in order of time: a row of `sources`, and the start and end in seconds."""
    residual: np.ndarray | None = None
    """(samples,): what the sources leave of the reference channel, such as noise."""
    doubt: str | None = None
    """Why the result may be poor, in a sentence, if there is a known reason."""
    corrections: Sequence[str] = ()
    """What was done to the channels' clocks and gains first, in one line each."""


Method = Callable[..., Separation | np.ndarray]
"""`method(task, **options)` returns a `Separation`, or just the sources."""
