"""A sweep from start to finish: values in, results out."""

import logging
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from ...compiled.threads import thread_count
from ..cell import FAILED, OK, Cell, Outcome
from ..presentation.publish import EXHIBITS, exhibit_files, presenter
from ..results import CONFIG, INDEX, SCORES, TABLE, Results, agreement
from ..support import owned
from ..support.settings import Settings, choice, integer, leaves
from ..trials import plugins
from ..trials.imports import isolated
from . import cluster, code, jobs, output
from .grid import Grid
from .plan import Plan, plan
from .record import record
from .study import Study

log = logging.getLogger("bss")


def run_sweep(
    settings: dict[str, Any] | None = None,
    output: Path | str | None = None,
    *,
    config_dir: Path | str | None = None,
    figures: bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Results:
    """Run `bss sweep` with these settings. Cells that fail are in the results, marked as such.

    A list is swept, unless the setting is itself a list, as `talkers.angles` is. Functions may
    stand where names do. `progress` is told how many cells are done, of how many.
    """
    functions: dict[str, Callable] = {}
    given = plugins.named((settings or {}) | ({"output": output} if output else {}), functions)
    return sweep(dict(leaves(given)), functions, config_dir, figures, progress)


def sweep(
    overrides: Settings,
    functions: dict[str, Callable],
    config_dir: Path | str | None,
    figures: bool,
    progress: Callable[[int, int], object],
) -> Results:
    """Every combination of these values."""
    with isolated():
        grid = Grid(Study(overrides, functions, config_dir))
        work, launcher = plan(grid), grid.launcher and cluster.launcher_settings(grid.launcher)
        count = grid.run["workers"] and integer(grid.run, "workers", 1, 10_000)
        workers = 0 if count == 1 else count or thread_count()  # one worker is this process
        overwrite = grid.run["overwrite"]
        _check_presentation(grid, work.cells[0])
        kept_code = code.gather(grid.study, (p for c in work.cells for p in c.plugins.values()))
        folder, usual = output.choose_folder(grid, work.cells)
        output.check_folder(folder, work.cells, overwrite)  # before leaving any trace
        with (
            output.claimed(folder) as cache,
            tempfile.TemporaryDirectory(dir=folder / output.CACHE) as stage,
        ):
            output.check_folder(folder, work.cells, overwrite)
            before = output.earlier(usual, work.cells)
            outcomes, todo = _kept(work, cache, grid.run["resume"])
            if launcher and todo:
                finished = cluster.run_on_cluster(todo, cache, count, launcher)
            else:
                finished = jobs.run_jobs(todo, cache, workers)
            _collect(finished, outcomes, work, folder, progress)
            owned.replace(Path(stage), files := record(grid, work, outcomes, kept_code, folder))
            new = Results(stage)
            new.places = grid.study.places
            if old := output.earlier(folder, work.cells):
                output.check_replacement(new, old, overwrite)
            if figures or _has_stale_figures(folder, files):
                owned.replace(folder, exhibit_files(new, 0 if launcher else workers) | files)
            else:
                owned.replace(folder, files, spare=EXHIBITS)
    if before and (todo or folder != usual):
        log.info("%s", agreement(Results(folder), before))
    return Results(folder, functions)


def _has_stale_figures(folder: Path, files: dict[str, bytes]) -> bool:
    """Figures are never deleted unasked, nor left beside rows that they do not show."""
    stored = (folder / name for name in (TABLE, CONFIG))
    is_same = all(path.is_file() and path.read_bytes() == files[path.name] for path in stored)
    return (folder / INDEX).exists() and not is_same


def _collect(
    finished: jobs.Finished,
    outcomes: dict[str, Outcome],
    work: Plan,
    folder: Path,
    progress: Callable,
) -> None:
    """Add to the outcomes as cells finish, and report each new reason why one gave no row."""
    rows, reasons = {cell.key for cell in work.cells}, {""}
    done = len(rows & outcomes.keys())
    log.info("%s: %d cells to compute, %d kept", folder, len(rows) - done, done)
    with closing(finished):
        for cell, outcome in finished:
            outcomes[cell.key] = outcome
            progress(done := done + (cell.key in rows), len(rows))
            if outcome.message not in reasons:
                reasons.add(outcome.message)
                what = "a score is missing" if outcome.status == OK else outcome.status
                log.warning("%s at %s: %s", what, cell, outcome.details)


def _check_presentation(grid: Grid, cell: Cell) -> None:
    presenter(grid.experiment["present"], grid.study.places)
    scores = [*SCORES, *(p.short_name for p in cell.plugins.values() if p.role == "metric")]
    if grid.experiment["compute"] == "trials.trial:compute":
        choice({"experiment": grid.experiment}, "experiment.score", scores)


def _kept(work: Plan, cache: Path, trusting: bool) -> tuple[dict[str, Outcome], list]:
    """The outcomes that are sure to equal fresh ones, and jobs for the rest."""
    outcomes = {}
    scenes: dict[str, jobs.Job] = {}
    for cell in {cell.key: cell for cell in work.cells + work.originals + work.examples}.values():
        outcome = jobs.load(cache, cell) if trusting or cell.is_ours else None
        if outcome and outcome.status != FAILED:
            outcomes[cell.key] = outcome
        else:
            jobs.cell_path(cache, cell).unlink(missing_ok=True)
            scenes.setdefault(cell.scene, []).append(cell)
    # Rooms take turns, so that workers simulate different ones and early failures show early.
    return outcomes, sorted(scenes.values(), key=lambda job: job[0].settings["combination"])
