"""Recorded mixtures with reference images, one folder each: mix.wav, image_1.wav, image_2.wav..."""

from pathlib import Path

import numpy as np

from ..support.memory import remembered
from ..support.settings import Settings, number
from .audio import audio_files, header, read
from .measured import pick_channels, room_path
from .room import Room


class Recording(Room):
    """The recording that a scene's `combination` counts to, in place of a room and speech."""

    def __init__(self, settings: Settings) -> None:
        self.sample_rate = settings["sample_rate"]
        mixture = recordings(room_path(settings))[settings["combination"]]
        images = audio_files(mixture.parent, "image*")
        if len(images) < 2:
            raise ValueError(
                f"{mixture.parent} needs image_1.wav, image_2.wav, ... beside the mixture"
            )
        self.files = (mixture, *images)
        if len({(header(path).samplerate, header(path).frames) for path in self.files}) > 1:
            raise ValueError(f"the files of {mixture.parent} differ in sample rate or length")
        self.facts = {"talkers": mixture.parent.name}
        self.channels = pick_channels(settings, list(self.files))
        self.n_channels = len(self.channels)
        self._stop = None
        if settings["duration"] is not None:
            seconds = number(settings, "duration", 0.5, header(mixture).duration, "seconds")
            self._stop = round(seconds * header(mixture).samplerate)

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """The mixture (channels, samples) and the images (sources, channels, samples)."""
        signals = [
            read(path, self.sample_rate, 0, self._stop)[self.channels] for path in self.files
        ]
        return signals[0], np.array(signals[1:])


@remembered
def recordings(folder: Path) -> list[Path]:
    """Every mixture in a folder or below it."""
    mixtures = audio_files(folder, "**/mix*")
    if not mixtures:
        raise ValueError(f"room.path: {folder} holds no mix.wav, nor do its folders")
    return mixtures
