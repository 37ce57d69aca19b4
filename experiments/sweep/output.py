"""Choose and lock a sweep's folder, so that no earlier result is lost."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..cell import OK, Cell
from ..results import ARRAYS, CONFIG, INDEX, TABLE, Results
from ..support import owned
from ..support.files import write_bytes
from ..support.locks import locked
from ..support.settings import digest
from .grid import Grid

ROOT = Path("results")
CACHE = ".cache/bss"


def choose_folder(grid: Grid, cells: list[Cell]) -> tuple[Path, Path]:
    """Where to write, and the usual place, which may hold other results or published ones."""
    stored = grid.study.earlier and grid.study.earlier.folder
    if grid.run["output"] is not None:
        return (folder := Path(grid.run["output"]).expanduser()), stored or folder
    words = sorted({re.sub(r"\W", "", key.rpartition(".")[2]) for key in grid.overrides})
    suffix = [*words[:3], digest(grid.overrides)[:6]] if words else []
    usual = folder = ROOT / "-".join([re.sub(r"[^\w-]", "", grid.experiment["name"]), *suffix])
    if stored:
        usual = folder = stored if stored.name not in ("", "..") else stored.resolve()
    for attempt in count(1):
        owned.sources(folder)  # a damaged list of files is named, and not passed over
        with suppress(ValueError):
            if not grid.run["overwrite"]:
                check_folder(folder, cells, overwrite=False)
            is_free = grid.run["overwrite"] or (folder / CACHE).exists()
            if (is_free and not (stored and folder == usual)) or not (folder / TABLE).exists():
                break
        folder = usual.with_name(f"{usual.name}-rerun" + f"-{attempt}" * (attempt > 1))
    return folder, usual


def check_folder(folder: Path, cells: list[Cell], overwrite: bool) -> None:
    """A sweep may add rows to a folder, or compute its rows again, but not drop any unasked."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"output: {folder} is a file; name a folder")
    owned.check(folder, [TABLE, CONFIG, ARRAYS, INDEX])
    if not overwrite and (shown := owned.sources(folder)):
        raise ValueError(
            f"{folder} has the figures and tables of {Path(shown[0]).name}: choose another"
            " output=DIR, or add overwrite=true"
        )
    old, planned = earlier(folder, cells), {cell.identity for cell in cells}
    if not overwrite and old and len(lost := old.ok[~old.ok.cell.isin(planned)]):
        systems = ", ".join(lost.system.unique()) if "system" in lost else "other settings"
        raise ValueError(
            f"{folder} has {len(lost)} rows of {systems}, which this sweep would drop: list their"
            " settings too, choose another output=DIR, or add overwrite=true"
        )


def check_replacement(new: Results, old: Results, overwrite: bool) -> None:
    """A run that fails never leaves a folder with less than it had."""
    lost = ~old.ok.cell.isin(new.ok.cell)
    if lost.any() and (len(new.failed) or new.ok.empty or not overwrite):
        reason = new.table.message[new.table.status != OK].iloc[0]
        raise ValueError(
            f"{old.folder} is left as it was, since this run would lose {lost.sum()} of its good"
            f" rows. The first cell that gave none says: {reason}"
        )
    if not overwrite and (columns := set(old.ok.dropna(axis=1, how="all")) - set(new.table)):
        raise ValueError(
            f"{old.folder / TABLE} has the column {min(columns)}, which this sweep would drop:"
            " choose another output=DIR, or add overwrite=true"
        )


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Sweeps on one folder take turns. Yields its cache, which those in results/ share."""
    place = folder.resolve()
    cache = (place.parent if place.parent == ROOT.resolve() else place) / CACHE
    for each in cache, folder / CACHE:
        write_bytes(each / ".gitignore", b"*\n")
    notice = f"waiting for another sweep to finish with {folder}"
    with locked(folder / CACHE / "lock", lambda: logging.getLogger("bss").warning("%s", notice)):
        yield cache


def earlier(folder: Path, cells: list[Cell]) -> Results | None:
    """What the folder holds, with the identities that these cells have now."""
    with suppress(ValueError):
        old = Results(folder)
        now = {old.identity_of(cell): cell.identity for cell in cells}
        old.table["cell"] = old.table.cell.map(lambda identity: now.get(identity, identity))
        return old
    return None
