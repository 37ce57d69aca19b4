"""Where a file says that it ends, against where it does. FFmpeg stops at the earlier, silently."""

import os
import re
import struct
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import IO, NamedTuple

TAG_BYTES = 1 << 24  # more than the tags at a file's end, with their pictures
BLOCK_BYTES = 1 << 18
HEADER = re.compile(
    rb"(?s)(RIFF|RIFX|RF64|BW64)....WAVE|riff\.\x91\xcf\x11|FORM....AIF[FC]|caff\0\x01\0\0"
    rb"|\.snd\0\0|\0\0..ftyp"
)
METADATA = re.compile(rb"ID3|TAG|[\w ]{4}")  # a tag, or a chunk's name
SEGMENT = b"\x18\x53\x80\x67"  # the element that holds all of a Matroska file
# A program that writes to a pipe states 0, or within 32 MiB of the most that a size can hold.
LIMITS, NEAR_LIMIT = (1 << 31, 1 << 32, 1 << 63, 1 << 64), 1 << 25


class Ending(Enum):
    PLAIN = auto()
    """Nothing is known to be wrong with it."""
    OPEN = auto()
    """The header holds a placeholder for the size."""
    OVERRUN = auto()
    """Audio goes on past the stated end, as after a crash or past 4 GiB."""
    CUT = auto()
    JOINED = auto()
    """Another file follows, which FFmpeg would skip or misread."""


class Chunks(NamedTuple):
    """How a format lays them out."""

    first: int
    header: str
    """Their name and size, for `struct`."""
    alignment: int
    counted: int = 0
    """Bytes of the header that the size includes."""


RIFF = Chunks(12, "<4sI", 2)
CHUNKS = {
    **dict.fromkeys((b"RIFF", b"RF64", b"BW64"), RIFF),
    **dict.fromkeys((b"RIFX", b"FORM"), Chunks(12, ">4sI", 2)),
    b"riff": Chunks(40, "<4s12xQ", 8, 24),
    b"caff": Chunks(8, ">4sQ", 1),
}


def ending(path: Path) -> Ending:
    """A file of an unknown format, or one that ends within its header, is left to FFmpeg."""
    with path.open("rb") as file, suppress(struct.error):
        head, length = file.read(64), file.seek(0, os.SEEK_END)
        if head[4:8] == b"ftyp":
            end = _mp4_end(file, length)
            if end <= length and HEADER.search(_read(file, end)):
                return Ending.JOINED
        elif head.startswith(b"OggS"):
            return Ending.PLAIN if _ogg_is_closed(file, length) else Ending.CUT
        elif head.startswith((b"FLV\x01", b"\x30\x26\xb2\x75")):  # the second is WMA's
            return Ending.JOINED if _holds(file, head[:13], 1, length) else Ending.PLAIN
        elif span := _audio_span(file, head):
            return _audio_ending(file, *span, length)
        else:
            end = _stated_end(head)
        return Ending.CUT if end > length else Ending.PLAIN
    return Ending.PLAIN


def _audio_ending(file: IO[bytes], start: int, size: int, length: int) -> Ending:
    end = start + size
    rest = _read(file, min(end, length))
    name = rest.lstrip(b"\0") if len(rest) < 1024 else rest[end % 2 :]  # past any padding
    is_audio = len(name) >= 4 and not METADATA.match(name)
    is_open = not size or any(abs(size - limit) <= NEAR_LIMIT for limit in LIMITS)
    if is_audio or is_open:  # then only a search shows a second header, with the same format
        is_joined = bool(HEADER.match(rest)) or _holds(file, _read(file, 8, 16), start, length)
    else:
        is_joined = HEADER.search(rest) is not None
    if is_joined:
        return Ending.JOINED
    if end > length:
        return Ending.OPEN if is_open else Ending.CUT
    return Ending.OVERRUN if is_audio or (name and not size) else Ending.PLAIN


def _audio_span(file: IO[bytes], head: bytes) -> tuple[int, int] | None:
    """The start and stated size of the samples, in formats that hold them in one piece."""
    if head.startswith(b".snd"):
        return struct.unpack_from(">4xII", head)
    if not (chunks := CHUNKS.get(head[:4])):
        return None
    at = chunks.first
    while True:
        name, size = _unpack(file, at, chunks.header)
        at, size = at + struct.calcsize(chunks.header), max(0, size - chunks.counted)
        if name in (b"data", b"SSND"):
            return at, struct.unpack_from("<Q", head, 28)[0] if head[12:16] == b"ds64" else size
        if not name.strip(b"\0") or size >= LIMITS[1]:
            return None
        at += size + -size % chunks.alignment


def _mp4_end(file: IO[bytes], length: int) -> int:
    """Where the last box of the first file ends."""
    at = 0
    while at + 16 <= length:
        size, name, large = _unpack(file, at, ">I4sQ")
        size = large if size == 1 else size
        if size < 8 or (at and name == b"ftyp") or not name.isalnum():
            break
        at += size
    return at


def _stated_end(head: bytes) -> int:
    """Of a Matroska or AVI file; otherwise 0. FFmpeg reads these whole if they are joined."""
    if head.startswith(b"\x1a\x45\xdf\xa3") and (segment := head[:-8].find(SEGMENT)) > 0:
        at = segment + len(SEGMENT)
        width = 9 - head[at].bit_length()  # of its size, which is all ones if unknown
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(head[at : at + width]) & unknown
        return 0 if size == unknown else at + width + size
    if head[8:12] == b"AVI " and head[4:8] != b"\xff" * 4:
        return 8 + int.from_bytes(head[4:8], "little")
    return 0


def _ogg_is_closed(file: IO[bytes], length: int) -> bool:
    """Ogg states no length, but marks its last page."""
    tail = _read(file, max(0, length - (1 << 16)))  # no page is larger
    page = tail[tail.rfind(b"OggS\0") :]
    flags, n_segments = struct.unpack_from("5xB20xB", page)
    return bool(flags & 4) and len(page) >= 27 + n_segments + sum(page[27 : 27 + n_segments])


def _holds(file: IO[bytes], mark: bytes, start: int, stop: int) -> bool:
    blocks = (_read(file, at, BLOCK_BYTES + len(mark)) for at in range(start, stop, BLOCK_BYTES))
    return any(mark[0] in block and mark in block for block in blocks)  # `in` is slow in silence


def _unpack(file: IO[bytes], at: int, layout: str) -> tuple:
    return struct.unpack(layout, _read(file, at, struct.calcsize(layout)))


def _read(file: IO[bytes], at: int, count: int = TAG_BYTES) -> bytes:
    file.seek(at)
    return file.read(count)
