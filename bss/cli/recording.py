"""A recording on disk: one multichannel file, or one mono file per microphone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..audio import AudioFile, open_audio
from ..checks import check_duration

LENGTH_TOLERANCE = 0.25  # seconds by which the microphones' files may differ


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


def inspect(paths: Sequence[Path]) -> list[AudioFile]:
    """Read the headers, and refuse files that do not make one recording."""
    files = [open_audio(path) for path in paths]
    for file in files:
        if len(files) > 1 and file.channels > 1:
            raise ValueError(
                f"{file.path} has {file.channels} channels: give one multichannel file, or one mono"
                " file per microphone"
            )
        if file.sample_rate != files[0].sample_rate:
            raise ValueError(
                f"the sample rates differ: {paths[0]} has {files[0].sample_rate} Hz and {file.path}"
                f" has {file.sample_rate} Hz; resample them to one rate"
            )
    return files


def decode(files: Sequence[AudioFile], scratch: IO[bytes]) -> Decoded:
    """Decode the files once, side by side. One that ends early continues as silence."""
    per_file, lengths = files[0].channels, np.zeros(len(files), int)
    for blocks in zip_longest(*(f.blocks() for f in files), fillvalue=np.empty((per_file, 0))):
        counts = [block.shape[1] for block in blocks]
        joined = np.zeros((max(counts), per_file * len(files)), np.float32)
        for index, block in enumerate(blocks):
            joined[: block.shape[1], index * per_file : (index + 1) * per_file] = block.T
        scratch.write(joined.tobytes())
        lengths += counts
        check_duration(lengths.max() / files[0].sample_rate)
    scratch.flush()
    if np.ptp(lengths) > LENGTH_TOLERANCE * files[0].sample_rate:
        raise ValueError(
            f"the lengths differ: {files[int(lengths.argmin())].path} is shorter than"
            f" {files[int(lengths.argmax())].path}; cut them to the same stretch of time"
        )
    return Decoded(scratch, (per_file * len(files), int(lengths.max())))
