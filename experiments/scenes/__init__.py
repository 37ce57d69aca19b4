"""Speech and a room make a scene: a mixture whose sources are known."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..support.settings import Settings, choice, digest, integer
from ..support.versions import file_digest
from . import corpus
from .artificial import Anechoic, Instantaneous
from .layouts import Files
from .measured import Measured
from .noise import Noise
from .own import Own
from .recorded import Recording, all_recordings
from .recorders import Recorders
from .room import Room
from .shoebox import Shoebox
from .sofa import Sofa
from .talking import Talking

ROOMS: dict[str, type[Room]] = {
    "shoebox": Shoebox,
    "anechoic": Anechoic,
    "instantaneous": Instantaneous,
    "measured": Measured,
    "sofa": Sofa,
    "recorded": Recording,
    "own": Own,
}
MAX_GIGABYTES = 4  # for one cell, of which each core runs one


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene:
    """Read-only and float32. The mixture sums the images and any noise, and peaks at 1."""

    mixture: np.ndarray
    """(channels, samples)."""
    images: np.ndarray
    """(sources, channels, samples); of a recording with mono references, one channel."""
    sample_rate: int
    reference: int
    microphones: np.ndarray | None = None
    """(channels, 3) positions, where known."""
    directions: np.ndarray | None = None
    """(sources,) azimuths in degrees, where known."""
    speech: np.ndarray | None = None
    """(sources, samples): the dry talkers, where known."""
    peak: float = 1.0
    """That of the mixture, before it was scaled."""
    recording: Files | None = None
    """The files that it was read from, in room=recorded."""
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
        return self.images[:, self.reference if self.has_images else 0]

    @property
    def has_images(self) -> bool:
        """Whether the talkers are known at every microphone."""
        return self.images.shape[1] == len(self.mixture)


class Recipe:
    """The makings of a scene. Making one is quick, and refuses impossible settings."""

    def __init__(self, settings: Settings) -> None:
        integer(settings, "seed", 0, 2**32 - 1)
        model = choice(settings, "room.model", ROOMS)
        recording = Recording(settings) if model == "recorded" else None
        self.notes = recording.notes if recording else {}
        """What an exported scene says of itself."""
        if recording:
            own = recording.defaults
            settings = settings | {key: own[key] for key in own if settings[key] is None}
        self.sample_rate = integer(settings, "sample_rate", 4000, 96_000)
        self._talking = None if recording else Talking(settings)
        self.speech = self._talking.speech if self._talking else []
        self.room = recording or ROOMS[model](settings)
        if self._talking:
            n_samples = round(self._talking.duration * self.sample_rate)
            _check_size(len(self.speech), self.room.n_channels, n_samples)
        self._noise = Noise(settings, self.room, self.speech)
        self.reference = integer(settings, "reference", 0, self.room.n_channels - 1)
        self._recorders = Recorders(settings, self.room.n_channels, self.reference)

    @property
    def files(self) -> list[Path]:
        """Every file that the scene is made from."""
        voices = self.speech + self._noise.crowd
        return [*self.room.files, *(piece[0] for part in voices for piece in part.pieces)]

    def identify(self, changed: Settings) -> str:
        """The scene's fingerprint, given the settings that are not at their defaults.

        It goes by what files hold and not by where they lie, and lasts through an export.
        """
        if isinstance(self.room, Recording):
            drawn = ("seed", "combination") if self._noise.snr is None else ()
            own, idle = self.room.defaults, ("room.model", "room.pattern", *drawn)
            changed = {k: v for k, v in changed.items() if k not in idle and v != own.get(k)}
            if not changed and self.room.exported_id:
                return self.room.exported_id
        speech = [(part.talker, [piece[1:] for piece in part.pieces]) for part in self.speech]
        return digest([changed, speech, list(map(file_digest, self.files))])

    def build(self, cache: Path | None = None, source: Callable | None = None) -> Scene:
        """Read, simulate and mix. Simulated rooms are kept in `cache`. `source` is a user's own."""
        room, dry = self.room, None
        if isinstance(room, Own) and source:
            room.source = source
        if self._talking:
            images = room.images(dry := self._talking.read(), cache)
            mixture = images.sum(axis=0)
        elif isinstance(room, Recording):
            mixture, images = room.read()
        mixture = self._noise.added_to(mixture, cache)
        mixture = self._recorders.recorded(mixture, self.sample_rate)
        if images.shape[1] == len(mixture):
            images = self._recorders.recorded(images, self.sample_rate)
        peak = np.abs(mixture).max()
        if not 0 < peak < np.inf:
            raise ValueError("the mixture is silent or not finite: check the room's settings")
        return Scene(
            mixture=_frozen(mixture / peak),
            images=_frozen(images / peak),
            sample_rate=self.sample_rate,
            reference=self.reference,
            microphones=room.microphones,
            directions=room.directions,
            speech=dry,
            peak=float(peak),
            recording=room.recording if isinstance(room, Recording) else None,
            facts=(self._talking.facts if self._talking else {})
            | room.facts
            | self._recorders.facts,
        )


def combination_count(settings: Settings) -> int:
    """How many scenes one condition has. Null takes all recordings, or every talker once."""
    asked = settings["combinations"]
    if asked is not None:
        integer(settings, "combinations", 1, corpus.MAX_COMBINATIONS)
    if settings["room"]["model"] == "recorded":
        return len(all_recordings(settings)[:asked])
    if settings["reuse_talkers"]:
        return asked or integer(settings, "combinations", 1, corpus.MAX_COMBINATIONS)
    most = Talking(settings | {"combination": 0}).unshared_combinations
    if asked and asked > most:
        raise ValueError(
            f"the corpus has talkers for {most} combinations with nobody in two, not for {asked}:"
            " lower combinations, or give corpus.path more talkers"
        )
    return asked or most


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
