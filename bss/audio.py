"""Users' audio files, decoded by FFmpeg through PyAV: whole, or not at all.

The separation code never imports this. A file is known by its content, and not by its name.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import av
import numpy as np

BLOCK = 1 << 16  # samples
MAX_GAP = 0.03  # seconds between frames: above the jitter of timestamps, below one lost FLAC frame
MAX_SHORTFALL = 0.1  # seconds under a stated length: more than any codec's padding
SIZED_FORMATS = ("wav", "w64", "aiff", "caf", "au")  # their headers say where the audio ends
METADATA = re.compile(rb"ID3|TAG|[\w ]{4}")  # a tag, or a chunk's name
HEADERS = (b"RIFF", b"RF64", b"riff", b"FORM", b"caff", b".snd")  # of a file joined on


@dataclass(frozen=True)
class AudioFile:
    """All the audio tracks of a file, side by side. Channels are in WAV's order."""

    path: Path
    sample_rate: int
    channels: int
    tracks: dict[int, int]
    """The number of channels of each of the file's streams that holds audio."""
    stated_seconds: float = 0.0
    """Its length, where that is sure without decoding."""
    has_video: bool = False
    """Whether it has moving pictures. Cover art does not count."""

    def blocks(self) -> Iterator[np.ndarray]:
        """Consecutive (channels, samples) float32 blocks."""
        for parts in zip_longest(*(_decode(self.path, track) for track in self.tracks)):
            length = max(part.shape[1] for part in parts if part is not None)
            block = np.zeros((self.channels, length), np.float32)
            for part, row in zip(parts, np.cumsum([0, *self.tracks.values()]), strict=False):
                if part is not None:
                    block[row : row + len(part), : part.shape[1]] = part
            yield block

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """(channels, samples). Compressed formats cannot all seek exactly, so this never seeks."""
        parts, at = [np.empty((self.channels, 0), np.float32)], 0
        for block in self.blocks():
            parts.append(block[:, max(0, start - at) : None if stop is None else stop - at].copy())
            at += block.shape[1]
            if stop is not None and at >= stop:
                break
        return np.hstack(parts)

    def count_samples(self) -> int:
        """The true length, which only decoding tells."""
        return sum(block.shape[1] for block in self.blocks())


def open_audio(path: Path | str) -> AudioFile:
    """Find out what a file holds, without decoding it."""
    path = Path(path)
    if not path.is_file():
        raise ValueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    try:
        with _container(path) as container:
            streams = [s for s in container.streams.audio if s.cctx and s.cctx.channels]
            rates = sorted({stream.cctx.rate for stream in streams})
            tracks = {stream.index: stream.cctx.channels for stream in streams}
            seconds = _stated_seconds(container, streams[0], path) if streams else 0.0
            has_video = bool(_videos(container))
    except av.FFmpegError as error:
        raise ValueError(
            f"cannot read {path} as audio ({error.strerror}); if another program opens it, save it"
            f" there as WAV or FLAC, or try: sox {_quoted(path)} repaired.wav"
        ) from None
    if not tracks:
        raise ValueError(f"cannot read {path} as audio: it has no audio track that FFmpeg decodes")
    if len(rates) > 1:
        raise _damaged(path, f"its tracks differ in sample rate, {rates}", "-map 0:a:0 ")
    return AudioFile(path, rates[0], sum(tracks.values()), tracks, seconds, has_video)


def _videos(container: Any) -> list[Any]:
    cover = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if cover not in stream.disposition]


def _stated_seconds(container: Any, stream: Any, path: Path) -> float:
    if container.format.name in SIZED_FORMATS and stream.cctx.name.startswith("pcm"):
        return 8 * path.stat().st_size / stream.cctx.bit_rate if stream.cctx.bit_rate else 0.0
    return float((stream.duration or 0) * stream.time_base) * _states_its_length(container)


def _states_its_length(container: Any) -> bool:
    return container.format.name == "flac" or "mp4" in container.format.name


def _decode(path: Path, track: int) -> Iterator[np.ndarray]:
    """Blocks of `BLOCK` samples, but for the last."""
    options = {"ignore_length": "1"} if _outruns_header(path) else {}
    with _container(path, **options) as container:
        stream, count = container.streams[track], 0
        codec = stream.cctx
        codec.options = {"err_detect": "crccheck+explode"}
        stated = round(float((stream.duration or 0) * stream.time_base) * codec.rate)
        trims_padding = "mp4" in container.format.name
        packer = av.AudioResampler("flt", frame_size=BLOCK)
        try:
            for frame in chain(_unbroken(container.decode(stream), path), [None]):
                for packed in packer.resample(frame):
                    block = packed.to_ndarray().reshape(packed.samples, -1).T
                    if trims_padding and 0 < count + packed.samples - stated < codec.frame_size:
                        block = block[:, : max(0, stated - count)]
                    count += block.shape[1]
                    yield block
        except av.FFmpegError as error:
            cause = f"it is damaged, or several files joined: {error.strerror}"
            raise _damaged(path, cause) from None
        if _states_its_length(container) and count < stated - MAX_SHORTFALL * codec.rate:
            raise _damaged(
                path, f"it ends at {count / codec.rate:.1f} of {stated / codec.rate:.1f} s"
            )


def _unbroken(frames: Iterator[Any], path: Path) -> Iterator[Any]:
    """Demuxers skip what they cannot parse, which shows only as a jump in time."""
    end, first_shape = None, None
    for frame in frames:
        shape = frame.sample_rate, frame.layout.nb_channels
        if shape != (first_shape := first_shape or shape):
            raise _damaged(path, "its sample rate or number of channels changes midway")
        if None not in (end, frame.time) and frame.time - end > MAX_GAP:
            cause = f"{frame.time - end:.2f} s are missing at {end:.1f} s"
            raise _damaged(path, cause, "-af aresample=async=1:min_hard_comp=0.01 ")
        end = None if frame.time is None else frame.time + frame.samples / frame.sample_rate
        frame.pts = None
        yield frame


def _outruns_header(path: Path) -> bool:
    """Whether audio goes on past a WAV file's stated end, as after a crash or past 4 GiB."""
    with _container(path) as container:
        kind = container.format.name
        if kind not in SIZED_FORMATS:
            return False
        end = max((p.pos + p.size for p in container.demux(audio=0) if p.size), default=0)
    with path.open("rb") as file:
        file.seek(end)
        rest = file.read(1024)
    name = rest.lstrip(b"\0")[:4] if len(rest) < 1024 else rest[end % 2 :][:4]  # past any padding
    if name in HEADERS and end:
        raise ValueError(
            f"{path} is several files joined, and its header covers only the first; join the"
            " originals with: sox first.wav second.wav joined.wav"
        )
    if not end or len(name) < 4 or METADATA.match(name):
        return False
    if kind != "wav":
        raise ValueError(
            f"{path} is damaged: it holds more audio than its header says; repair it with:"
            f" sox --ignore-length {_quoted(path)} repaired.wav"
        )
    return True


@contextmanager
def _container(path: Path, **options: str) -> Iterator[Any]:
    """FFmpeg sees no name to guess from, and may open nothing else, whatever a playlist says."""
    options["protocol_whitelist"] = "none"
    with os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb") as file:
        # If it can seek in a WAV file, it searches all that follows the stated end for metadata.
        source: Any = SimpleNamespace(read=file.read) if file.peek(4)[:4] == b"RIFF" else file
        with av.open(source, "r", container_options=options) as container:
            yield container


def _damaged(path: Path, cause: str, options: str = "") -> ValueError:
    command = f"ffmpeg -i {_quoted(path)} {options}-c:a pcm_f32le -rf64 auto repaired.wav"
    return ValueError(f"{path} cannot be read whole ({cause}); repair it with: {command}")


def _quoted(path: Path) -> str:
    """With a leading folder, no program takes a name for an option or a protocol."""
    return shlex.quote(os.path.join(os.curdir, path))  # noqa: PTH118 (Path drops the dot)
