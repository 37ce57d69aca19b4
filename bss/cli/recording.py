"""A recording on disk: the files of one recorder or of several, decoded and put on one clock."""

import argparse
import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import soxr

from ..audio import BLOCK, AudioFile, open_audio
from ..checks import Signal, check_duration, check_length, check_rate
from ..compiled.threads import map_threads
from ..sync import Synchronised, synchronise
from ..sync.stage import choose_channels


@dataclass(frozen=True)
class Headers:
    """What the files' headers tell."""

    files: list[AudioFile]
    channels: list[int]
    """Those chosen, numbered through all files."""
    sample_rate: int
    """Of the file that holds the reference."""


@dataclass(frozen=True)
class Stored:
    """(channels, samples) in a scratch file. Compressed formats cannot all seek exactly."""

    file: IO[bytes]
    shape: tuple[int, int]

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, samples = key
        start, stop, _ = samples.indices(self.shape[1])
        shape = stop - start, self.shape[0]
        if stop <= start:
            return np.empty(shape[::-1], np.float32)[channels]
        offset = 4 * start * shape[1]  # mapped only while in use, so that memory does not grow
        return np.asarray(np.memmap(self.file, np.float32, "r", offset, shape)).T[channels]


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="from one recorder, or from several")
    add(
        "--channels",
        type=_whole_numbers,
        metavar="C,C,...",
        help="use just these, numbered from 0 through all files (default: all real microphones)",
    )
    add(
        "--reference",
        type=int,
        metavar="CHANNEL",
        help="the microphone whose sound and clock the output has (default: the first good one)",
    )


def inspect(args: argparse.Namespace) -> Headers:
    """Read the headers, and refuse what they rule out."""
    files = [open_audio(path) for path in args.files]
    for file in files:
        check_rate(file.sample_rate)
        check_duration(file.stated_seconds)
    owners = [k for k, file in enumerate(files) for _ in range(file.channels)]
    channels, home = choose_channels(owners, args.channels, args.reference)
    return Headers(files, channels, files[home].sample_rate)


@contextmanager
def opened(
    headers: Headers, args: argparse.Namespace, folder: Path, sync: bool = True
) -> Iterator[Synchronised]:
    """All channels side by side, read from scratch files in `folder`."""
    with ExitStack() as stack:
        files, rate = headers.files, headers.sample_rate
        scratch = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in files]
        signals = map_threads(lambda k: _decoded(files[k], rate, scratch[k]), range(len(files)))
        chosen = {"reference": args.reference, "channels": args.channels}
        names = [str(file.path) for file in files]
        video = next((k for k, file in enumerate(files) if file.has_video), None)
        mixture = synchronise(signals, rate, names=names, clock=video, correct=sync, **chosen)
        if sync and len(files) > 1:
            _say_where(names, mixture)
        yield mixture


def _say_where(names: list[str], mixture: Synchronised) -> None:
    for name, span in zip(names, mixture.spans, strict=True):
        if span:
            start, stop = (f"{seconds:z.3f}" for seconds in span)
            logging.getLogger("bss").warning(
                "%s lies from %s to %s s of the output", name, start, stop
            )


def store(scratch: IO[bytes], signal: Signal) -> Stored:
    return _stored(blocks_of(signal), signal.shape[0], scratch)


def blocks_of(signal: Signal) -> Iterator[np.ndarray]:
    return (signal[:, at : at + 4 * BLOCK] for at in range(0, signal.shape[1], 4 * BLOCK))


def _decoded(file: AudioFile, sample_rate: int, scratch: IO[bytes]) -> Stored:
    def blocks() -> Iterator[np.ndarray]:
        stream, count = soxr.ResampleStream(file.sample_rate, sample_rate, file.channels), 0
        for block in file.blocks():
            check_duration((count := count + block.shape[1]) / file.sample_rate)
            is_same = file.sample_rate == sample_rate
            yield block if is_same else stream.resample_chunk(np.ascontiguousarray(block.T)).T
        yield stream.resample_chunk(np.empty((0, file.channels), np.float32), last=True).T

    stored = _stored(blocks(), file.channels, scratch)
    try:
        check_length(stored.shape[1], sample_rate)
    except ValueError as error:
        raise ValueError(f"{file.path}: {error}") from None
    return stored


def _stored(blocks: Iterable[np.ndarray], n_channels: int, scratch: IO[bytes]) -> Stored:
    for block in blocks:
        scratch.write(np.ascontiguousarray(block.T, np.float32).data)
    scratch.flush()
    return Stored(scratch, (n_channels, scratch.tell() // (4 * n_channels)))


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not whole numbers between commas") from None
