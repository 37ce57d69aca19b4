"""Find recordings by a pattern of file names: `MIXTURE;IMAGE`, or `MIXTURE;PART+PART`.

`{name}` is what a recording's files have in common, `{k}` tells its talkers apart, and `*` is any
part of a name. Names have no suffix, and may lie at any depth below the folder.
"""

import posixpath
import re
import sys
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..support.memory import remembered
from .audio import audio_files

USUAL = "{name}/mix*;{name}/image*"
LAYOUTS = {
    "sisec": "{name}_mix;{name}_sim_{k}",
    "whamr": "mix_both_reverb/{name};s{k}_reverb/{name}",
    "sms-wsj": "observation/{name};early/{name}_{k}+tail/{name}_{k}",
}
WILDCARDS = {"{name}": ".+", "{k}": r"[^/]+?", "*": "[^/]*"}


@dataclass(frozen=True)
class Files:
    """Those of one recording."""

    name: str
    mixture: Path
    images: list[list[Path]]
    """For each talker, the parts that add up to their image."""
    longer_names: list[str]
    """Of other recordings, which begin with its own."""


@remembered
def recordings(folder: Path, pattern: str | None) -> list[Files]:
    """Every mixture in a folder or below it, in the order of their names."""
    pattern = LAYOUTS.get(pattern or "", pattern or USUAL)
    mixture, _, image = pattern.partition(";")
    parts = image.split("+")
    if not all("{name}" in each for each in (mixture, *parts)) or ";" in image:
        raise ValueError(
            f"room.pattern must be {', '.join(LAYOUTS)}, or MIXTURE;IMAGE with {{name}} in both,"
            f" as in {USUAL}; not {pattern}"
        )
    images: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        for name, talker, path in _matches(folder, part):
            images[name][talker].append(path)
    found, mixtures = [], list(_matches(folder, mixture))
    names = sorted(name for name, _, _ in mixtures)
    for name, _, path in mixtures:
        talkers = [paths for paths in images[name].values() if path not in paths]
        if len(talkers) < 2 or any(len(paths) != len(parts) for paths in talkers):
            raise ValueError(f"{path} needs {image} once for each of two or more talkers")
        longer = names[bisect(names, name) : bisect(names, name + chr(sys.maxunicode))]
        found.append(Files(name, path, talkers, longer))
    if not found:
        raise ValueError(
            f"room.path: {folder} holds no mixture named like {mixture}: set room.pattern to"
            f" {', '.join(LAYOUTS)} or your own"
        )
    return found


def matching(folder: Path, pattern: str, name: str) -> list[Path]:
    """The files of one recording, named by one pattern from the folder on."""
    expression = _expression(pattern, WILDCARDS | {"{name}": re.escape(name)})
    return [path for stem, path in _stems(folder) if name in stem and expression.fullmatch(stem, 2)]


def _matches(folder: Path, pattern: str) -> Iterator[tuple[str, str, Path]]:
    """Each file with its recording's name and its talker."""
    groups = {f"{{{key}}}": f"(?P<{key}>{WILDCARDS[f'{{{key}}}']})" for key in ("name", "k")}
    expression = _expression(pattern, WILDCARDS | groups, "(?P<above>(?:[^/]+/)*?)")
    for stem, path in _stems(folder):
        if match := expression.fullmatch(stem, 0 if pattern.startswith("{name}/") else 2):
            name = posixpath.normpath(match["above"] + match["name"])
            yield folder.name if name == "." else name, match.groupdict().get("k", stem), path


def _expression(pattern: str, meanings: dict[str, str], before: str = "") -> re.Pattern:
    """A field that comes twice stands for the same text."""
    seen, parts = set(), []
    for part in re.split(r"(\{name\}|\{k\}|\*)", pattern):
        is_again = part in seen and meanings.get(part, "").startswith("(?P<")
        parts.append(f"(?P={part[1:-1]})" if is_again else meanings.get(part, re.escape(part)))
        seen.add(part)
    return re.compile(before + "".join(parts))


@remembered
def _stems(folder: Path) -> list[tuple[str, Path]]:
    """They start with ./, so that the folder itself can be a recording's."""
    paths = audio_files(folder, "**/*")
    return [(f"./{path.relative_to(folder).with_suffix('').as_posix()}", path) for path in paths]
