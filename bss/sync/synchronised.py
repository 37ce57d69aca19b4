"""What `synchronise` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks import Signal
from ..compiled.threads import map_threads
from ..scan import Scan
from .corrections import Correction
from .tracks import Track


@dataclass(frozen=True)
class Synchronised:
    """The corrected (channels, samples), worked out as they are read: `result[:, :]` is all."""

    tracks: list[Track]
    shape: tuple[int, int]
    usable: list[int]
    """The channels that are not left out."""
    corrections: list[Correction]
    spans: list[tuple[float, float] | None]
    """Seconds at which each recording starts and stops, or None if it is not used."""
    untouched: Signal | None = None
    """The one recording that was given, if no sample changes."""
    scan: Scan | None = None
    """Of that, if it was scanned on the way."""

    @property
    def sample_rate(self) -> float:
        return self.tracks[0].sample_rate

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, samples = key
        start, stop, step = samples.indices(self.shape[1])
        rows = map_threads(lambda track: track.read(start, stop), self.tracks)
        return np.array(rows)[channels, ::step]

    def restore(self, signals: np.ndarray) -> np.ndarray:
        """Other (channels, samples) on the common clock, back on the recorded clocks and gains."""
        return np.array(
            [track.undone(row) for track, row in zip(self.tracks, signals, strict=True)]
        )
