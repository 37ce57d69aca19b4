"""A sweep from start to finish: values in, results out."""

import logging
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from ...compiled.threads import thread_count
from ..cell import FAILED, Cell, Outcome
from ..presentation.publish import exhibit_files
from ..results import SCORES, Results, agreement
from ..support import owned
from ..support.settings import choice, flag, integer, leaves
from ..trials import plugins
from . import cluster, configs, jobs, output
from .grid import Grid
from .plan import Plan, plan
from .record import record

log = logging.getLogger("bss")
LIST_DEPTHS = {  # how deeply one value of these settings is nested
    **dict.fromkeys(["metrics", "talkers.angles", "talkers.levels", "talkers.walk"], 1),
    **dict.fromkeys(["room.size", "room.centre", "room.channels", "room.positions"], 1),
    **dict.fromkeys(["room.attenuations", "room.delays", "windows", "thresholds"], 1),
    **dict.fromkeys(["array.positions", "room.gains"], 2),
}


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
    overrides = {key: _swept(key, value) for key, value in leaves(given)}
    return sweep(overrides, functions, config_dir, figures, progress)


def sweep(
    overrides: dict[str, list[Any]],
    functions: dict[str, Callable],
    config_dir: Path | str | None,
    figures: bool,
    progress: Callable[[int, int], object],
) -> Results:
    """Every combination of these values."""
    with plugins.isolated(), configs.searching(config_dir):
        grid = Grid(overrides, functions)
        work, launcher = plan(grid), grid.launcher and cluster.launcher_settings(grid.launcher)
        count = grid.run["workers"] and integer(grid.run, "workers", 1, 10_000)
        workers = 0 if count == 1 else count or thread_count()  # one worker is this process
        overwrite, resume = (flag(grid.run, key) for key in ("overwrite", "resume"))
        _check_presentation(grid, work.cells[0])
        identities = {cell.identity for cell in work.cells}
        folder, usual = output.choose_folder(grid, identities)
        output.check_folder(folder, identities, overwrite)  # before leaving any trace
        with (
            output.claimed(folder) as cache,
            tempfile.TemporaryDirectory(dir=folder / output.CACHE) as stage,
        ):
            output.check_folder(folder, identities, overwrite)
            before = output.earlier(usual)
            outcomes, todo = _kept(work, cache, resume)
            if launcher and todo:
                finished = cluster.run_on_cluster(todo, cache, count, launcher)
            else:
                finished = jobs.run_jobs(todo, cache, workers)
            _collect(finished, outcomes, work, folder, progress)
            owned.replace(Path(stage), files := record(grid, work, outcomes, config_dir))
            if old := output.earlier(folder):
                output.check_replacement(Results(stage), old, overwrite)
            drawn = exhibit_files(Results(stage), 0 if launcher else workers) if figures else {}
            owned.replace(folder, drawn | files)
    if before and (todo or folder != usual):
        log.info("%s", agreement(Results(folder), before))
    return Results(folder, functions)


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
                log.warning("%s at %s: %s", outcome.status, cell, outcome.details)


def _check_presentation(grid: Grid, cell: Cell) -> None:
    plugins.import_place(grid.experiment["present"])
    scores = [*SCORES, *(p.short_name for p in cell.plugins.values() if p.role == "metric")]
    if grid.experiment["compute"] == "trials.trial:compute":
        choice({"experiment": grid.experiment}, "experiment.score", scores)


def _swept(key: str, value: Any) -> list[Any]:
    depth, first = 0, value
    while isinstance(first, list) and first:
        depth, first = depth + 1, first[0]
    return value if depth > LIST_DEPTHS.get(key, 0) else [value]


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
