"""Find and read the audio files that scenes are made from."""

import glob
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from ...audio import open_audio
from ..support.memory import remembered

SUFFIXES = {
    *(".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".aifc", ".au", ".sph"),
    *(".m4a", ".aac", ".mp4", ".mov", ".webm", ".caf", ".w64", ".rf64", ".oga", ".wma"),
}


class Header(NamedTuple):
    channels: int
    samplerate: int
    frames: int

    @property
    def duration(self) -> float:
        return self.frames / self.samplerate


def audio_files(folder: Path, pattern: str = "*", by_content: bool = False) -> list[Path]:
    """The folder's audio files, hidden ones aside, with source_2 before source_10.

    Opening each file of a large corpus is too slow, so other names count only `by_content`.
    """
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it follows links)
    names = [
        name
        for name in map(Path, found)
        if name.suffix.lower() in SUFFIXES or (by_content and _holds_audio(folder / name))
    ]
    return [folder / name for name in sorted(names, key=_natural_order)]


@remembered
def header(path: Path) -> Header:
    """What a file really holds, whatever it says of itself."""
    file = open_audio(path)
    return Header(file.channels, file.sample_rate, file.count_samples())


def read(path: Path, sample_rate: int, start: int = 0, stop: int | None = None) -> np.ndarray:
    """(channels, samples) at this rate. `start` and `stop` count the file's own samples."""
    file = open_audio(path)
    return resample(file.read(start, stop).astype(float), file.sample_rate, sample_rate)


def resample(signals: np.ndarray, rate: float, new_rate: float) -> np.ndarray:
    """(channels, samples) at another rate."""
    return signals if rate == new_rate else soxr.resample(signals.T, rate, new_rate).T


def _holds_audio(path: Path) -> bool:
    try:
        return bool(open_audio(path))
    except ValueError:
        return False


def _natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]
