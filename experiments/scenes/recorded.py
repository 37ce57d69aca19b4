"""Recorded mixtures with their references: images at every microphone, or one mono file each."""

import json
import re
from pathlib import Path

import numpy as np

from ..support.files import read_merged
from ..support.settings import Settings, number
from ..support.versions import file_digest
from .audio import header, read
from .layouts import Files, recordings
from .measured import choose_channels, room_path
from .room import Room

NOTES = "scene.json"  # what `bss inspect --all` knows of an exported scene
WSJ_UTTERANCE = re.compile(r"(?<![^_/])(\d[0-9a-z]{2})[a-z][0-9a-z]{4}(?![^_])")  # 011a0101
SISEC_VOICES = re.compile(r"((?:\w+_)?(?:fe)?male)\d_")  # dev1_female4_liverec_130ms_1m


class Recording(Room):
    """The recording that a scene's `combination` counts to, in place of a room and speech."""

    def __init__(self, settings: Settings) -> None:
        self.recording = found = all_recordings(settings)[settings["combination"]]
        self.files = (found.mixture, *(path for parts in found.images for path in parts))
        mixture, *images = map(header, self.files)
        if len({(each.samplerate, each.frames) for each in (mixture, *images)}) > 1:
            raise ValueError(f"the files of {found.name} differ in sample rate or length")
        if {each.channels for each in images} not in ({1}, {mixture.channels}):
            raise ValueError(
                f"the references of {found.name} must all be mono, or all have the mixture's"
                f" {mixture.channels} channels"
            )
        self.sample_rate = settings["sample_rate"] or mixture.samplerate
        self.channels = choose_channels(settings, mixture.channels)
        self.n_channels = len(self.channels)
        self._stop = None
        if settings["duration"] is not None:
            seconds = number(settings, "duration", 0.5, mixture.duration, "seconds")
            self._stop = round(seconds * mixture.samplerate)

        self.notes = notes = _notes(found.mixture.with_name(NOTES))
        self.facts = {"talkers": _talkers(found), **notes.get("facts", {}), "recording": found.name}
        reference = notes.get("reference", 0) if settings["room"]["channels"] is None else 0
        self.defaults = {"sample_rate": mixture.samplerate, "reference": reference}
        """What the settings that are null stand for."""
        if notes.get("microphones") is not None:
            self.microphones = np.array(notes["microphones"])[self.channels]
        if notes.get("directions") is not None:
            self.directions = np.array(notes["directions"])

    @property
    def exported_id(self) -> str | None:
        """The `scene_id` that it had in its sweep, while its files are those of the export."""
        is_intact = self.notes.get("digests") == list(map(file_digest, self.files))
        return self.notes["scene_id"] if is_intact else None

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """The mixture (channels, samples) and the images (sources, channels or 1, samples)."""

        def signals(path: Path) -> np.ndarray:
            channels = read(path, self.sample_rate, 0, self._stop)
            return channels[self.channels] if len(channels) > 1 else channels

        images = [sum(map(signals, parts)) for parts in self.recording.images]
        return signals(self.recording.mixture), np.array(images)


def all_recordings(settings: Settings) -> list[Files]:
    return recordings(room_path(settings), settings["room"]["pattern"])


def _notes(path: Path) -> Settings:
    try:
        notes = json.loads(read_merged(path)) if path.is_file() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    return notes if isinstance(notes, dict) and "scene_id" in notes else {}


def _talkers(found: Files) -> str:
    """Who speaks, where the name tells; intervals allow for those who recur."""
    count, name = len(found.images), found.name.rpartition("/")[2]
    if len(speakers := WSJ_UTTERANCE.findall(name)) == count:
        return " + ".join(speakers)
    if voices := SISEC_VOICES.match(name):
        return " + ".join(f"{voices[1]}_{k + 1}" for k in range(count))
    return name
