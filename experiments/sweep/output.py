"""Choose and lock a sweep's folder, so that no earlier result is lost."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ..cell import OK
from ..results import CONFIG, TABLE, Results
from ..support.files import write_text
from ..support.settings import digest
from .grid import Grid
from .plan import Plan

ROOT = Path("results")
CACHE = ".cache"


def usual_folder(grid: Grid) -> Path:
    """Such as results/paper, or results/paper-aligner-rt60-3fa2c1."""
    words = sorted({re.sub(r"\W", "", key.rpartition(".")[2]) for key in grid.overrides})
    suffix = [*words[:3], digest(grid.overrides)[:6]] if words else []
    return ROOT / "-".join([grid.name, *suffix])


def default_folder(grid: Grid, plan: Plan) -> Path:
    """The usual folder, unless it holds other results or published ones, which have no cache."""
    usual = folder = usual_folder(grid)
    for attempt in count(1):
        published = (folder / TABLE).exists() and not (folder / CACHE).exists()
        if grid.run["overwrite"] or not (published or _objection(folder, plan)):
            break
        folder = usual.with_name(f"{usual.name}-rerun" + f"-{attempt}" * (attempt > 1))
    return folder


def cache_of(folder: Path) -> Path:
    """Folders in results/ share one cache. Any other has its own."""
    folder = folder.resolve()
    cache = (folder.parent if folder.parent == ROOT.resolve() else folder) / CACHE
    write_text(cache / ".gitignore", "*\n")
    return cache


@contextmanager
def claimed(folder: Path, plan: Plan, overwrite: bool) -> Iterator[None]:
    """Hold the folder. Sweeps that write to one folder take turns."""

    def check() -> None:
        if not overwrite and (objection := _objection(folder, plan)):
            raise ValueError(f"{objection}: choose another output=DIR, or add overwrite=true")

    if folder.exists() and not folder.is_dir():
        raise ValueError(f"output: {folder} is a file; name a folder")
    if not (folder / CACHE).exists():
        check()  # before leaving any trace
    write_text(folder / CACHE / ".gitignore", "*\n")
    lock = FileLock(folder / CACHE / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger("bss").warning("waiting for another sweep to finish with %s", folder)
        lock.acquire()
    try:
        check()
        for part in ("", "figures", "tables", "audio"):
            for leftover in (folder / part).glob(".partial-*"):  # of a sweep that was killed
                leftover.unlink()
        yield
    finally:
        lock.release()


def earlier(folder: Path) -> Results | None:
    """The results in a folder, if it has any."""
    try:
        return Results(folder)
    except ValueError:
        return None


def _objection(folder: Path, plan: Plan) -> str | None:
    """A sweep may add rows to a folder, or compute its rows again, but not drop any."""
    results = earlier(folder)
    if results is None:
        unfinished = (folder / CACHE).exists() and not (folder / TABLE).exists()
        foreign = [name for name in (TABLE, CONFIG) if (folder / name).exists()]
        return f"{folder} holds another {foreign[0]}" if foreign and not unfinished else None
    table = results.table
    lost = table[(table.status == OK) & ~table.cell.isin({cell.identity for cell in plan.cells})]
    if lost.empty:
        return None
    dropped = set(results.systems) - {cell.labels.get("system") for cell in plan.cells}
    if dropped and set(lost.system) <= dropped:
        names = ", ".join(lost.system.unique()[:4])
        return f"{folder} has rows of {names}, which this sweep would drop unless you list them too"
    return f"{folder} has {len(lost)} rows from other settings, which this sweep would drop"
