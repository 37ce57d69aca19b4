"""NIST's RTTM format, in which diarisers say who spoke when. Its fields lie between spaces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..checks import SOURCES
from ..turns import Turn, check_turn

MAX_BYTES = 1 << 28  # a corpus of a thousand hours has a tenth of this
MAX_NAME = 50  # characters of a file's name, which then fits any file system in any script
EXAMPLE = "SPEAKER meeting 1 3.20 1.75 <NA> <NA> Ann <NA> <NA>"
NO_NAME = r"(?i)<?NA>?|[-+]?[\d.,]+(e[-+]?\d+)?"  # an empty field, or a confidence
OTHER_TYPES = (
    "SPKR-INFO SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P"
)


@dataclass(frozen=True)
class Line:
    place: str
    """The file and the line's number."""
    speaker: str
    start: float
    end: float


def write(turns: Sequence[Turn], recording: str, speakers: Sequence[str]) -> str:
    line = "SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n"
    return "".join(
        line.format(_field(recording), start, end - start, _field(speakers[k]))
        for k, start, end in turns
    )


def read(path: Path, recording: str, must_match: bool) -> list[Line]:
    """The turns of the recording of this name; or of the only one, unless it `must_match`."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES >> 20} MB, which is too large for turns")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save the RTTM file as that") from None
    recordings: dict[str, list[Line]] = {}
    for number, fields in enumerate(map(str.split, text.split("\n")), 1):
        if fields and fields[0][0] not in ";#" and fields[0].upper() not in OTHER_TYPES.split():
            line = _parse(fields, f"{path}, line {number}")
            recordings.setdefault(fields[1], []).append(line)
    if not recordings:
        raise ValueError(f"{path} holds no turns; they are lines such as: {EXAMPLE}")
    if len(recordings) == 1 and not must_match:
        return next(iter(recordings.values()))
    if _field(recording) not in recordings:
        raise ValueError(
            f"{path} has no turns of {_field(recording)}, only of {', '.join([*recordings][:5])};"
            " the second field must be the recording's name"
        )
    return recordings[_field(recording)]


def name_files(lines: Sequence[Line], reserved: Sequence[str]) -> dict[str, str]:
    """Speaker -> the name of their file, in the order in which they first speak."""
    files: dict[str, str] = {}
    for line in sorted(lines, key=lambda line: line.start):
        if line.speaker in files:
            continue
        name = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[-.]', "_", line.speaker)[:MAX_NAME] + ".wav"
        if name.casefold() in map(str.casefold, [*files.values(), *reserved]):
            raise ValueError(f"{line.place}: another output is called {name} too; rename one")
        if len(files) == SOURCES[-1]:
            raise ValueError(f"{line.place}: there can be at most {SOURCES[-1]} speakers")
        files[line.speaker] = name
    return files


def to_turns(lines: Sequence[Line], speakers: Sequence[str], seconds: float) -> list[Turn]:
    """For a recording of so many seconds."""
    turns = []
    for line in lines:
        turn = speakers.index(line.speaker), line.start, line.end
        try:
            turns.append(check_turn(turn, seconds, len(speakers)))
        except ValueError as error:
            raise ValueError(f"{line.place}: the turn is unusable, as {error}") from None
    return turns


def _parse(fields: list[str], place: str) -> Line:
    speaker = fields[7:]  # a name, perhaps with spaces, and then up to two more fields
    while len(speaker) > max(1, len(fields) - 9) and re.fullmatch(NO_NAME, speaker[-1]):
        speaker.pop()
    if fields[0].upper() != "SPEAKER" or not speaker or "<NA>" in speaker:
        raise ValueError(f"{place}: this is no turn with a speaker, such as: {EXAMPLE}")
    if len(speaker) == 1 and len(fields) > 8 and fields[8].isdigit() and fields[8] != "1":
        raise ValueError(
            f"{place}: {fields[8]} could be a confidence or a part of the name; write the name"
            " without spaces"
        )
    try:
        start, duration = (float(field.replace(",", ".")) for field in fields[3:5])
    except ValueError:
        raise ValueError(
            f"{place}: the start and the duration must be seconds, not {fields[3]} and {fields[4]}"
        ) from None
    return Line(place, " ".join(speaker), start, start + duration)


def _field(text: str) -> str:
    return re.sub(r"\s", "_", re.sub("[\udc80-\udcff]+", _decoded, text))


def _decoded(escaped: re.Match[str]) -> str:
    """The bytes of a file's name that the locale could not decode."""
    raw = escaped[0].encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeError:
        return raw.decode("latin-1")
