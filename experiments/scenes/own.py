"""A user's own scene source, in the place of a room."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..support.settings import Settings
from . import draws
from .geometry import microphone_offsets
from .room import Room


@dataclass(frozen=True, kw_only=True)
class Draw:
    """What a scene source is given."""

    speech: np.ndarray
    """(sources, samples): the dry talkers, with their levels and turns."""
    sample_rate: int
    microphones: np.ndarray
    """(channels, 3): the array of the settings, about its centre."""
    combination: int
    random: np.random.Generator
    """Seeded by `seed` and `combination`."""


class Own(Room):
    """`source(draw)` gives images, or a dict of them and what else it knows."""

    knows_microphones = True
    source: Callable[[Draw], Any]

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._settings, self._array = settings, microphone_offsets(settings)
        self.n_channels = len(self._array)

    def images(self, dry: np.ndarray, cache: Path | None) -> np.ndarray:
        draw = Draw(
            speech=dry,
            sample_rate=self.sample_rate,
            microphones=self._array,
            combination=self._settings["combination"],
            random=draws.generator(self._settings, "scene"),
        )
        made = self.source(draw)
        made = dict(made) if isinstance(made, dict) else {"images": made}
        images = np.asarray(made.pop("images", None), float)
        if images.ndim != 3 or not 2 <= images.shape[1] <= 16:
            raise ValueError(
                "a scene source must return (sources, channels, samples) images with 2 to 16"
                f" channels, not shape {images.shape}"
            )
        for name in made.keys() & {"microphones", "directions"}:
            setattr(self, name, np.asarray(made.pop(name), float))
        self.facts = made
        return images
