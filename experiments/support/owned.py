"""bss replaces or removes only those files that are still exactly as it wrote them."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .files import read_merged, write_bytes

MANIFEST = ".bss-files.json"  # name -> the digests that we gave it; two while it is being replaced
SOURCES = ".sources"  # in it: the results that a folder shows, if they are not its own
OURS = re.compile(r"(\w+/)?\w[^/\\:]*|code(/(?!\.\.)[^/\\:]+)+")  # none leads out of the folder


def check(folder: Path, names: Iterable[str]) -> None:
    """Refuse if any of these is in use for something else."""
    known = _manifest(folder)
    for name in names:
        if (folder / name).exists() and _digest(folder / name) not in known.get(name, []):
            if (folder / name).is_file():
                read_merged(folder / name)  # names a merge conflict
            raise ValueError(
                f"{folder / name} is yours, or has your changes, and would be replaced: rename it,"
                " or choose another folder"
            )


def sources(folder: Path) -> list[str]:
    """The other results folders whose figures or rows this one holds, as paths from it."""
    return _stored(folder).get(SOURCES, [])


def replace(
    folder: Path, files: dict[str, bytes], spare: str = "$^", sources: list[str] | None = None
) -> None:
    """Write all of `files` or none. Our others go, unless their names match the pattern `spare`."""
    check(folder, (name for name, data in files.items() if _digest(folder / name) != _hash(data)))
    old, origin = _manifest(folder), {SOURCES: sources} if sources else {}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as stage:
        for name, data in files.items():
            write_bytes(Path(stage, name), data)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        new = {name: [_digest(Path(stage, name))] for name in files}
        either = old | {name: old.get(name, []) + new[name] for name in new}
        write_bytes(folder / MANIFEST, json.dumps(either | origin).encode())
        for name in files:
            Path(stage, name).replace(folder / name)
    for name in old.keys() - new.keys():
        if re.match(spare, name):
            new[name] = old[name]
        elif _digest(folder / name) in old[name]:
            (folder / name).unlink()
    write_bytes(folder / MANIFEST, json.dumps(new | origin, sort_keys=True, indent=0).encode())


def _stored(folder: Path) -> dict[str, list[str]]:
    path = folder / MANIFEST
    try:
        return dict(json.loads(read_merged(path))) if path.is_file() else {}
    except json.JSONDecodeError, UnicodeError, TypeError:
        raise ValueError(f"{path} is damaged: restore it, or choose another folder") from None


def _manifest(folder: Path) -> dict[str, list[str]]:
    if (folder / MANIFEST).is_file():
        return {name: digests for name, digests in _stored(folder).items() if OURS.fullmatch(name)}
    # Release 0.1.0 kept none, and a copy may lack it. The config and index name what we wrote.
    paths = (folder / name for name in ("config.yaml", "index.md", "results.csv"))
    config, index, table = (p.read_text("utf-8", "replace") if p.is_file() else "" for p in paths)
    if not re.match(r"format_version: \d+\s+experiment:", config):
        return {}
    names = ["config.yaml", "arrays.npz", *re.findall(r"audio/scene_\w+\.ogg", config)]
    names += ["results.csv"] * table.partition("\n")[0].rstrip().endswith("status,message,cell")
    if "\nRows are in [results.csv]" in index:
        names += ["index.md", *re.findall(r"\]\(((?:figures/|tables/|verdicts)[\w.]+)\)", index)]
    return {name: [_digest(folder / name)] for name in names if (folder / name).is_file()}


def _digest(path: Path) -> str:
    return _hash(path.read_bytes() if path.is_file() else b"")


def _hash(data: bytes) -> str:
    """Whatever the line endings, which Git may change."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
