"""A sweep from start to finish."""

import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..cell import FAILED, NOT_APPLICABLE, Cell, Outcome
from ..presentation.publish import prepare, publish, summary
from ..results import Results, agreement
from ..support.memory import forget
from ..support.settings import integer
from . import cluster, configs, output
from .grid import Grid
from .job import Finished, Job
from .overrides import parse
from .plan import Plan, plan
from .record import record
from .store import Store
from .workers import run_locally

MAX_REPORTS = 20  # failures after which only those with a new message are reported
tqdm.monitor_interval = 0  # no thread may run when workers are forked


def sweep(arguments: Sequence[str] = (), config_dir: Path | None = None) -> Results:
    """Run `bss sweep` with these overrides. Cells that fail are in the results, marked as such."""
    forget()
    overrides = parse(arguments)
    with configs.searching(config_dir):
        grid = Grid(overrides.values)
        work = plan(grid)
        _check_run(grid, work)
        launcher = cluster.launcher_config(overrides.hydra) if overrides.hydra else None
        if grid.run["output"] is None:
            folder, usual = output.default_folder(grid, work), output.usual_folder(grid)
        else:
            folder = usual = Path(str(grid.run["output"])).expanduser()
        with output.claimed(folder, work, grid.run["overwrite"]):
            before = output.earlier(usual)
            store = Store(output.cache_of(folder))
            outcomes = {c.key: kept for c in work.everything if (kept := store.finished(c))}
            jobs = _jobs([cell for cell in work.everything if cell.key not in outcomes])
            old = sum(cell.key in outcomes for cell in work.cells)
            print(f"{folder}: {len(work.cells) - old} cells to compute, {old} kept", flush=True)
            if launcher and jobs:
                finished = cluster.run_on_cluster(jobs, store, grid.run["workers"], launcher)
            else:
                meanwhile = partial(prepare, grid.experiment["present"])
                finished = run_locally(jobs, store, grid.run["workers"], meanwhile)
            with closing(finished):
                outcomes |= _follow(finished, work, old, grid.name)
            record(folder, grid, work, outcomes)
            results = Results(folder)
            publish(results, store.cache, grid.run["workers"])
    print(summary(results))
    if before and (jobs or folder != usual):
        print(agreement(results, before))
    print(f"Results are in {folder}")
    return results


def _check_run(grid: Grid, work: Plan) -> None:
    if grid.run["workers"] is not None:
        integer(grid.run, "workers", 1, 10_000)
    if not isinstance(grid.run["overwrite"], bool):
        raise ValueError(f"overwrite must be true or false, not {grid.run['overwrite']}")
    systems = list(dict.fromkeys(str(cell.labels.get("system")) for cell in work.cells))
    if grid.run["baseline"] not in (None, *systems):
        raise ValueError(
            f"baseline must be one of {', '.join(systems)}, not {grid.run['baseline']}"
        )


def _jobs(cells: list[Cell]) -> list[Job]:
    """Rooms take turns, so that workers simulate different ones and early failures show early."""
    jobs: dict[str, Job] = {}
    for cell in {cell.key: cell for cell in cells}.values():
        jobs.setdefault(cell.scene, []).append(cell)
    return sorted(jobs.values(), key=lambda job: job[0].settings["combination"])


def _follow(finished: Finished, work: Plan, kept: int, name: str) -> dict[str, Outcome]:
    """Collect outcomes behind a progress bar, reporting failures as they happen."""
    outcomes, failures, reasons = {}, 0, set()
    rows = {cell.key for cell in work.cells}
    with tqdm(desc=name, total=len(rows), initial=kept, unit="cell", mininterval=0.5) as bar:
        for cell, outcome in finished:
            outcomes[cell.key] = outcome
            bar.update(cell.key in rows)
            failures += outcome.status == FAILED
            new = outcome.message not in reasons
            reasons.add(outcome.message)
            if outcome.status == FAILED and (new or failures <= MAX_REPORTS):
                bar.write(f"bss: failed at {cell}: {outcome.message}", sys.stderr)
            elif outcome.status == NOT_APPLICABLE and new:
                bar.write(f"bss: not applicable: {outcome.message}", sys.stderr)
    return outcomes
