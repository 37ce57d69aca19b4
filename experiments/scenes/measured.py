"""Measured impulse responses: a folder with a multichannel file per position."""

from pathlib import Path

import numpy as np

from ..support.memory import remembered
from ..support.settings import Settings, lookup
from .audio import audio_files, header, read
from .room import Room, reverberation_time


class Measured(Room):
    """Each talker takes one file: those of `room.positions`, or a new draw for each combination."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        folder = room_path(settings)
        if folder.suffix.lower() == ".sofa":
            raise ValueError(f"{folder.name} is a SOFA file: use room=sofa")
        files = _listing(folder)
        positions = pick(settings, "room.positions", len(files))
        if positions is None:
            positions = draw_positions(settings, len(files))
        if len(positions) != self.n_sources:
            raise ValueError(
                f"room.positions must name one file for each of {self.n_sources} talkers"
            )
        self.files = tuple(files[position] for position in positions)
        self.channels = pick_channels(settings, files)
        self.n_channels = len(self.channels)
        self._spare = [path for path in files if path not in self.files]

    def responses(self, cache: Path | None) -> np.ndarray:
        responses = [read(path, self.sample_rate)[self.channels] for path in self.files]
        taps = max(response.shape[1] for response in responses)
        padded = np.array([np.pad(h, ((0, 0), (0, taps - h.shape[1]))) for h in responses])
        self.facts["rt60_measured"] = reverberation_time(padded, self.sample_rate)
        return padded

    def noise_responses(self, random: np.random.Generator, cache: Path | None) -> np.ndarray:
        """(1, channels, taps), from a position that no talker has."""
        if not self._spare:
            raise ValueError("noise.kind=point needs one more measured position than talkers")
        return read(self._spare[random.integers(len(self._spare))], self.sample_rate)[
            None, self.channels
        ]


def room_path(settings: Settings) -> Path:
    """`room.path`, which must be given and exist."""
    path = settings["room"]["path"]
    if path is None:
        raise ValueError(f"room={settings['room']['model']} needs room.path=...")
    if not Path(path).exists():
        raise ValueError(f"room.path: {path} does not exist")
    return Path(path)


def pick(settings: Settings, key: str, available: int) -> list[int] | None:
    """A setting that is null or a list of different indices below `available`."""
    chosen = lookup(settings, key)
    if chosen is not None and not (
        isinstance(chosen, list)
        and all(type(index) is int and 0 <= index < available for index in chosen)
        and len(set(chosen)) == len(chosen)
    ):
        raise ValueError(
            f"{key} must list different numbers from 0 to {available - 1}, not {chosen}"
        )
    return chosen


def pick_channels(settings: Settings, files: list[Path]) -> list[int]:
    """`room.channels`, or else all channels, of which every file must have as many."""
    for path in files:
        if header(path).channels != header(files[0]).channels:
            raise ValueError(f"{path} and {files[0].name} differ in their number of channels")
    return choose_channels(settings, header(files[0]).channels)


def choose_channels(settings: Settings, available: int) -> list[int]:
    channels = pick(settings, "room.channels", available) or list(range(available))
    if not 2 <= len(channels) <= 16:
        raise ValueError(
            f"a scene needs 2 to 16 microphones, not {len(channels)}: give room.path multichannel"
            " files, or choose as in 'room.channels=[0,2,4]'"
        )
    return channels


def draw_positions(settings: Settings, available: int) -> list[int]:
    count = settings["talkers"]["count"]
    if available < count:
        raise ValueError(
            f"{count} talkers need {count} measured positions, and {settings['room']['path']} has"
            f" {available}: lower talkers.count"
        )
    random = np.random.default_rng([settings["seed"], settings["combination"], 1])
    return sorted(random.choice(available, count, replace=False).tolist())


_listing = remembered(audio_files)
