"""Users' audio files, decoded by FFmpeg through PyAV. Nothing is lost without a word.

The separation code never imports this. A file is known by its content, and not by its name.
"""

import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, repeat, zip_longest
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import av
import numpy as np

from .checks import RECORDER_CHANNELS
from .framing import Ending, ending

BLOCK = 1 << 16  # samples
MAX_GAP = 0.03  # seconds between frames: above the jitter of timestamps, below one lost FLAC frame
MAX_SHORTFALL = 0.1  # seconds under a stated length: more than any codec's padding
SIZED_FORMATS = ("wav", "w64", "aiff", "caf", "au")  # their headers say where the audio ends
TO_WAV = "-c:a pcm_f32le -rf64 auto"
CAUSES = {
    Ending.CUT: "it is cut short",
    Ending.OPEN: "its header was never finished",
    Ending.OVERRUN: "its header was never finished",
}


@dataclass(frozen=True)
class AudioFile:
    """All the audio tracks of a file, side by side. Channels are in WAV's order.

    Sample 0 is where the first track or video starts. Tracks that start later begin with silence.
    """

    path: Path
    sample_rate: int
    channels: int
    tracks: dict[int, int]
    """The number of channels of each of the file's streams that holds audio."""
    delays: dict[int, int]
    """The samples before each of them starts."""
    ending: Ending
    stated_seconds: float = 0.0
    """Its length, where that is known without decoding."""
    has_video: bool = False
    """Whether it has moving pictures. Cover art does not count."""

    def blocks(self) -> Iterator[np.ndarray]:
        """Consecutive (channels, samples) float32 blocks. If some are missing, a notice follows."""
        count = 0
        for parts in zip_longest(*map(self._track_blocks, self.tracks)):
            length = max(part.shape[1] for part in parts if part is not None)
            block = np.zeros((self.channels, length), np.float32)
            for part, row in zip(parts, np.cumsum([0, *self.tracks.values()]), strict=False):
                if part is not None:
                    block[row : row + len(part), : part.shape[1]] = part
            count += length
            yield block
        seconds = count / self.sample_rate
        is_short = seconds < self.stated_seconds - MAX_SHORTFALL
        if is_short or self.ending is Ending.CUT:
            logging.getLogger("bss").warning(
                "%s is cut short or has a part missing: only %.1f%s s are there, and any time after"
                " a gap is early; copy it again if you can",
                self.path,
                seconds,
                f" of {self.stated_seconds:.1f}" * is_short,
            )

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

    def _track_blocks(self, track: int) -> Iterator[np.ndarray]:
        """Blocks of `BLOCK` samples, but for the last."""
        blocks = _decode(self.path, track, self.ending)
        whole, part = divmod(self.delays[track], BLOCK)
        yield from repeat(np.zeros((self.tracks[track], BLOCK), np.float32), whole)
        rest = np.zeros((self.tracks[track], part), np.float32)
        for block in blocks:
            joined = np.hstack([rest, block]) if rest.size else block
            yield joined[:, :BLOCK]
            rest = joined[:, BLOCK:]
        if rest.size:
            yield rest


def open_audio(path: Path | str) -> AudioFile:
    """Find out what a file holds, without decoding more than its start."""
    path = Path(path)
    if not path.is_file():
        raise ValueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
    if (end := ending(path)) is Ending.JOINED:
        raise ValueError(
            f"{path} is several files joined, and its header covers only the first; join the"
            f" originals with: ffmpeg -i FIRST -i SECOND -lavfi concat=v=0:a=1 {TO_WAV} joined.wav"
        )
    try:
        with _container(path) as container:
            return _described(container, path, end)
    except (av.FFmpegError, OSError) as error:  # a false size can make it seek to no place
        cause = CAUSES.get(end, error.strerror)
        raise ValueError(
            f"cannot read {path} as audio ({cause}); if another program opens it, save it"
            f" there as WAV or FLAC, or try: sox {_quoted(path)} repaired.wav"
        ) from None


def _described(container: Any, path: Path, end: Ending) -> AudioFile:
    streams = [s for s in container.streams.audio if s.cctx and s.cctx.channels]
    rates = sorted({stream.cctx.rate for stream in streams})
    tracks = {stream.index: stream.cctx.channels for stream in streams}
    if not tracks:
        raise ValueError(f"cannot read {path} as audio: it has no audio track that FFmpeg decodes")
    if len(rates) > 1:
        raise _damaged(path, f"its tracks differ in sample rate, {rates}", "-map 0:a:0 ")
    if (widest := max(tracks.values())) > RECORDER_CHANNELS:  # FFmpeg converts no more
        raise ValueError(
            f"{path} has {widest} channels, and at most {RECORDER_CHANNELS} can be read; keep those"
            f" you need, as with: sox {_quoted(path)} fewer.wav remix 1 2 3 4"
        )
    if end is Ending.OVERRUN and container.format.name != "wav":
        raise ValueError(
            f"{path} is damaged: it holds more audio than its header says; repair it with:"
            f" sox --ignore-length {_quoted(path)} repaired.wav"
        )
    videos = _videos(container)
    delays = _delays(path, streams, videos)
    seconds = _stated_seconds(container, streams[0], path)
    channels = sum(tracks.values())
    return AudioFile(path, rates[0], channels, tracks, delays, end, seconds, bool(videos))


def _videos(container: Any) -> list[Any]:
    cover = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if cover not in stream.disposition]


def _delays(path: Path, streams: list[Any], videos: list[Any]) -> dict[int, int]:
    if len(streams) == 1 and not videos:
        return {streams[0].index: 0}
    starts = {stream: _start(path, stream.index) for stream in streams}
    times = [float(v.start_time * v.time_base) for v in videos if v.start_time is not None]
    origin = min(times + [start for start in starts.values() if start is not None], default=0.0)
    return {
        stream.index: 0 if start is None else round((start - origin) * stream.cctx.rate)
        for stream, start in starts.items()
    }


def _start(path: Path, track: int) -> float | None:
    """The time of the first decoded sample. The header's may lie before a codec's delay."""
    with _container(path) as container:
        return next((frame.time for frame in container.decode(container.streams[track])), None)


def _stated_seconds(container: Any, stream: Any, path: Path) -> float:
    if container.format.name in SIZED_FORMATS:
        is_plain = stream.cctx.name.startswith("pcm") and stream.cctx.bit_rate
        return 8 * path.stat().st_size / stream.cctx.bit_rate if is_plain else 0.0
    # With other streams beside it, the length may be theirs.
    is_alone = len(container.streams.audio) == 1 and not _videos(container)
    is_sure = is_alone and container.duration_estimation_method == "stream"
    seconds = float((stream.duration or 0) * stream.time_base)
    return seconds if is_sure or _states_its_length(container) else 0.0


def _states_its_length(container: Any) -> bool:
    return container.format.name == "flac" or "mp4" in container.format.name


def _decode(path: Path, track: int, end: Ending) -> Iterator[np.ndarray]:
    """Blocks of `BLOCK` samples, but for the last."""
    options = {"ignore_length": "1"} if end is Ending.OVERRUN else {}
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
            cause = f"it is cut short, damaged, or several files joined: {error.strerror}"
            raise _damaged(path, CAUSES[end] if end is Ending.CUT else cause) from None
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
        start = end if frame.time is None else frame.time  # the frame at a gap may have no time
        end = None if start is None else start + frame.samples / frame.sample_rate
        frame.pts = None
        yield frame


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
    command = f"ffmpeg -i {_quoted(path)} {options}{TO_WAV} repaired.wav"
    return ValueError(f"{path} cannot be read whole ({cause}); repair it with: {command}")


def _quoted(path: Path) -> str:
    """With a leading folder, no program takes a name for an option or a protocol."""
    return shlex.quote(os.path.join(os.curdir, path))  # noqa: PTH118 (Path drops the dot)
