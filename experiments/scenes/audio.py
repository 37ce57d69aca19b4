"""Find and read the audio files that scenes are made from."""

import glob
import re
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from ..support.memory import remembered

SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".aifc", ".au", ".sph"}


def audio_files(folder: Path, pattern: str = "*") -> list[Path]:
    """The folder's audio files, hidden ones aside, with source_2 before source_10."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it follows links)
    names = [name for name in map(Path, found) if name.suffix.lower() in SUFFIXES]
    return [folder / name for name in sorted(names, key=_natural_order)]


@remembered
def header(path: Path) -> Any:
    """A file's `channels`, `samplerate`, `frames` and `duration`."""
    try:
        return soundfile.info(path)
    except soundfile.LibsndfileError as error:
        raise ValueError(f"cannot read {path} as audio: {error.error_string}") from None


def read(path: Path, sample_rate: int, start: int = 0, stop: int | None = None) -> np.ndarray:
    """(channels, samples) at this rate. `start` and `stop` count the file's own samples."""
    samples, rate = soundfile.read(path, start=start, stop=stop, always_2d=True)
    return resample(samples.T, rate, sample_rate)


def resample(signals: np.ndarray, rate: float, new_rate: float) -> np.ndarray:
    """(channels, samples) at another rate."""
    return signals if rate == new_rate else soxr.resample(signals.T, rate, new_rate).T


def _natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]
