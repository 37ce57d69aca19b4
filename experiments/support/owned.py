"""bss replaces or removes only those files that are still exactly as it wrote them."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .files import write_bytes

MANIFEST = ".bss-files.json"  # name -> the digests that we gave it; two while it is being replaced


def check(folder: Path, names: Iterable[str]) -> None:
    """Refuse if any of these is in use for something else."""
    known = _manifest(folder)
    for name in names:
        if (folder / name).exists() and _digest(folder / name) not in known.get(name, []):
            raise ValueError(
                f"{folder / name} is yours, or has your changes, and would be replaced: rename it,"
                " or choose another folder"
            )


def replace(folder: Path, files: dict[str, bytes], spare: str = "$^") -> None:
    """Write all of `files` or none. Our others go, unless their names match the pattern `spare`."""
    check(folder, files)
    old = _manifest(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as stage:
        for name, data in files.items():
            write_bytes(Path(stage, name), data)
            (folder / name).parent.mkdir(exist_ok=True)
        new = {name: [_digest(Path(stage, name))] for name in files}
        either = old | {name: old.get(name, []) + new[name] for name in new}
        write_bytes(folder / MANIFEST, json.dumps(either).encode())
        for name in files:
            Path(stage, name).replace(folder / name)
    for name in old.keys() - new.keys():
        if re.match(spare, name):
            new[name] = old[name]
        elif _digest(folder / name) in old[name]:
            (folder / name).unlink()
    write_bytes(folder / MANIFEST, json.dumps(new, sort_keys=True).encode())


def _manifest(folder: Path) -> dict[str, list[str]]:
    if (folder / MANIFEST).is_file():
        known = json.loads((folder / MANIFEST).read_bytes())
        return {name: known[name] for name in known if re.fullmatch(r"(\w+/)?\w[^/\\:]*", name)}
    # Release 0.1.0 kept none, but its config and index name what it wrote.
    paths = (folder / name for name in ("config.yaml", "index.md", "results.csv"))
    config, index, table = (p.read_text("utf-8", "replace") if p.is_file() else "" for p in paths)
    if not re.match(r"format_version: 1\s+experiment:", config):
        return {}
    names = ["config.yaml", "arrays.npz", *re.findall(r"audio/scene_\w+\.ogg", config)]
    names += ["results.csv"] * table.partition("\n")[0].rstrip().endswith("status,message,cell")
    if "\nRows are in [results.csv]" in index:
        names += ["index.md", *re.findall(r"\]\(((?:figures/|tables/|verdicts)[\w.]+)\)", index)]
    return {name: [_digest(folder / name)] for name in names if (folder / name).is_file()}


def _digest(path: Path) -> str:
    """Whatever the line endings, which Git may change."""
    data = path.read_bytes() if path.is_file() else b""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
