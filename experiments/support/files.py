"""Files that are either whole or absent, whenever the program stops."""

import io
import re
import uuid
import zipfile
from pathlib import Path
from typing import Any

import numpy as np


def write_bytes(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class MergeConflict(ValueError):
    """Git has left both sides of a change in a file."""


def read_merged(path: Path) -> bytes:
    """The contents of a text file that may be under version control."""
    data = path.read_bytes()
    if re.search(rb"^<{7} ", data, re.MULTILINE):
        raise MergeConflict(
            f"{path} has a merge conflict: keep one side, as `git checkout --ours` does"
        )
    return data


def pack_arrays(arrays: dict[str, np.ndarray], compressed: bool = False) -> bytes:
    """The contents of an .npz file."""
    save: Any = np.savez_compressed if compressed else np.savez
    save(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """None if the file is missing, or was damaged, as a crash of the machine may do."""
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except OSError, ValueError, EOFError, zipfile.BadZipFile:
        return None
