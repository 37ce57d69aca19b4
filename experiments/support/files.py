"""Files that are either whole or absent, whenever the program stops."""

import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

MAX_KEPT, MAX_BYTES = 256, 4_000_000  # short cuts in one folder, and the size of each


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which then takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace a UTF-8 text file."""
    write_bytes(path, text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    """Replace a binary file."""
    with atomically(path) as partial:
        partial.write_bytes(data)


def save_arrays(path: Path, arrays: dict[str, np.ndarray], compressed: bool = False) -> None:
    """Replace an .npz file."""
    with atomically(path) as partial:
        save: Any = np.savez_compressed if compressed else np.savez
        save(partial, **arrays)


def keep_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """Save a short cut, if it is small and the disk has room. The oldest in its folder make way."""
    if sum(array.nbytes for array in arrays.values()) < MAX_BYTES:
        with suppress(OSError):
            save_arrays(path, arrays)
            if len(kept := list(path.parent.iterdir())) > MAX_KEPT:
                min(kept, key=lambda other: other.stat().st_mtime).unlink()


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """None if the file is missing, or was damaged, as a crash of the machine may do."""
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None
