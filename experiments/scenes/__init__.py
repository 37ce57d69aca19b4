"""Speech and a room make a scene: a mixture whose sources are known."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..support.settings import Settings, choice, integer, number
from . import corpus
from .artificial import Anechoic, Instantaneous
from .measured import Measured, room_path
from .recorded import Recording, recordings
from .room import Room, convolve
from .shoebox import Shoebox
from .sofa import Sofa

ROOMS: dict[str, type[Room]] = {
    "shoebox": Shoebox,
    "anechoic": Anechoic,
    "instantaneous": Instantaneous,
    "measured": Measured,
    "sofa": Sofa,
}
SCENE_KEYS = (
    *("room", "corpus", "talkers", "array", "noise"),
    *("sample_rate", "duration", "seed", "reference", "combination"),
)
MAX_GIGABYTES = 4  # for one cell, of which each core runs one


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene:
    """Read-only and float32. The mixture sums the images and any noise, and peaks at 1."""

    mixture: np.ndarray
    """(channels, samples)."""
    images: np.ndarray
    """(sources, channels, samples)."""
    sample_rate: int
    reference: int
    microphones: np.ndarray | None = None
    """(channels, 3) positions, where known."""
    directions: np.ndarray | None = None
    """(sources,) azimuths in degrees, where known."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Columns for the results, such as the measured reverberation time."""
    _shared: dict[str, tuple[str, Any]] = field(default_factory=dict, repr=False)

    def shared(self, kind: str, key: str, compute: Callable[[], Any]) -> Any:
        """Work that the scene's cells have in common. The latest of each kind is kept."""
        if kind not in self._shared or self._shared[kind][0] != key:
            self._shared[kind] = key, compute()
        return self._shared[kind][1]

    @property
    def n_sources(self) -> int:
        """How many talkers there are."""
        return len(self.images)

    @property
    def references(self) -> np.ndarray:
        """(sources, samples): the images at the reference microphone."""
        return self.images[:, self.reference]


class Recipe:
    """The makings of a scene. Making one is quick, and refuses impossible settings."""

    def __init__(self, settings: Settings) -> None:
        self.sample_rate = integer(settings, "sample_rate", 4000, 96_000)
        self._noise_seed = [integer(settings, "seed", 0, 2**32 - 1), settings["combination"], 2]
        self._snr = settings["noise"]["snr"]
        if self._snr is not None:
            number(settings, "noise.snr", -40, 200, "dB")
        model = choice(settings, "room.model", [*ROOMS, "recorded"])
        self.room: Room | Recording
        if model == "recorded":
            self.room, self.speech = Recording(settings), []
        else:
            self.speech = corpus.draw(settings)
            self.room = ROOMS[model](settings)
            self._n_samples = round(settings["duration"] * self.sample_rate)
            _check_size(len(self.speech), self.room.n_channels, self._n_samples)
        self.reference = integer(settings, "reference", 0, self.room.n_channels - 1)

    @property
    def files(self) -> list[Path]:
        """Every file that the scene is made from."""
        return [*self.room.files, *(piece[0] for part in self.speech for piece in part.pieces)]

    def build(self, cache: Path | None = None) -> Scene:
        """Read, simulate and mix. Simulated rooms are kept in `cache`."""
        room = self.room
        known: dict[str, Any]
        if isinstance(room, Recording):
            mixture, images = room.read()
            known = {"facts": {"talkers": room.name}}
        else:
            responses = room.responses(cache)
            dry = np.array([part.read(self.sample_rate, self._n_samples) for part in self.speech])
            images = convolve(dry, responses)[..., room.lead : room.lead + self._n_samples]
            mixture = images.sum(axis=0)
            talkers = " + ".join(part.talker for part in self.speech)
            facts = {"talkers": talkers, **room.facts(responses)}
            known = {"facts": facts, "microphones": room.microphones, "directions": room.directions}
        if self._snr is not None:
            noise = np.random.default_rng(self._noise_seed).standard_normal(mixture.shape)
            mixture = mixture + noise * mixture.std() * 10 ** (-self._snr / 20)
        peak = np.abs(mixture).max()
        if not 0 < peak < np.inf:
            raise ValueError("the mixture is silent or not finite: check the room's settings")
        return Scene(
            mixture=_frozen(mixture / peak),
            images=_frozen(images / peak),
            sample_rate=self.sample_rate,
            reference=self.reference,
            **known,
        )


def combination_count(settings: Settings) -> int:
    """How many scenes one condition has: `combinations`, or all recordings if there are fewer."""
    count = integer(settings, "combinations", 1, corpus.MAX_COMBINATIONS)
    if settings["room"]["model"] == "recorded":
        return min(count, len(recordings(room_path(settings))))
    return count


def _check_size(n_sources: int, n_channels: int, n_samples: int) -> None:
    """The images, and the spectrograms and outputs that a two-stage method and its scores hold."""
    gigabytes = 4e-9 * n_samples * (n_sources * n_channels + 8 * n_channels + 24 * n_sources)
    if gigabytes > MAX_GIGABYTES:
        raise ValueError(
            f"a cell would take about {gigabytes:.1f} GB, and the limit is {MAX_GIGABYTES}: lower"
            " duration, sample_rate or the number of microphones"
        )


def _frozen(signals: np.ndarray) -> np.ndarray:
    signals = signals.astype(np.float32, copy=False)
    signals.flags.writeable = False
    return signals
