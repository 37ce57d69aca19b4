"""A recording on disk: one multichannel file, or one mono file per microphone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

import numpy as np
import soundfile

BLOCK = 1 << 16
UNKNOWN_LENGTH = 2**63 - 1  # as in a FLAC file written to a pipe, which soundfile cannot read
LENGTH_TOLERANCE = 0.25  # seconds by which the microphones' files may differ


@dataclass(frozen=True)
class Recording:
    """What the files' headers say."""

    paths: Sequence[Path]
    sample_rate: int
    shape: tuple[int, int]


@dataclass(frozen=True)
class Decoded:
    """(channels, samples) in a scratch file. Compressed formats cannot all seek exactly."""

    file: IO[bytes]
    shape: tuple[int, int]

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, samples = key
        start, stop, _ = samples.indices(self.shape[1])
        self.file.seek(start * self.shape[0] * 4)
        values = np.fromfile(self.file, np.float32, (stop - start) * self.shape[0])
        return values.reshape(-1, self.shape[0]).T[channels]


def inspect(paths: Sequence[Path]) -> Recording:
    """Read the headers, and refuse files that do not make one recording."""
    headers = []
    for path in paths:
        if not path.is_file():
            raise ValueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
        with _reading(path):
            headers.append(soundfile.info(path))
    first = headers[0]
    for path, header in zip(paths, headers, strict=True):
        if len(paths) > 1 and header.channels > 1:
            raise ValueError(
                f"{path} has {header.channels} channels: give one multichannel file, or one mono"
                " file per microphone"
            )
        if header.frames == UNKNOWN_LENGTH:
            raise ValueError(f"{path} does not state its length; convert it to WAV")
        if header.samplerate != first.samplerate:
            raise ValueError(
                f"the sample rates differ: {paths[0]} has {first.samplerate} Hz and {path} has"
                f" {header.samplerate} Hz; resample them to one rate"
            )
        if abs(header.duration - first.duration) > LENGTH_TOLERANCE:
            raise ValueError(
                f"the lengths differ: {paths[0]} has {first.duration:.2f} s and {path} has"
                f" {header.duration:.2f} s; cut them to the same stretch of time"
            )
    shape = sum(header.channels for header in headers), max(header.frames for header in headers)
    return Recording(paths, first.samplerate, shape)


def decode(recording: Recording, scratch: IO[bytes]) -> Decoded:
    """Decode the files once, side by side. One that ends early continues as silence."""
    n_channels, _ = recording.shape
    per_file, n_samples = n_channels // len(recording.paths), 0
    for blocks in zip_longest(*map(_blocks, recording.paths), fillvalue=np.empty((0, per_file))):
        joined = np.zeros((max(map(len, blocks)), n_channels), np.float32)
        for index, block in enumerate(blocks):
            joined[: len(block), index * per_file : (index + 1) * per_file] = block
        scratch.write(joined.tobytes())
        n_samples += len(joined)
    scratch.flush()
    return Decoded(scratch, (n_channels, n_samples))


def _blocks(path: Path) -> Iterator[np.ndarray]:
    with _reading(path), soundfile.SoundFile(path) as file:
        while len(block := file.read(BLOCK, "float32", always_2d=True)):
            yield block


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: a headerless .raw file
        reason = getattr(error, "error_string", "it has no header").rstrip(".")
        raise ValueError(
            f"cannot read {path} as audio ({reason}); convert it to WAV or FLAC"
        ) from None
