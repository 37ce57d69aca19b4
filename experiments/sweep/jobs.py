"""A job computes the cells of one scene, and keeps each in the cache as it finishes."""

import functools
import json
import random
from collections import deque
from collections.abc import Generator
from contextlib import chdir, closing
from pathlib import Path
from traceback import format_exc

import numpy as np
import scipy.linalg  # noqa: F401 (its BLAS can be limited only once it is loaded)
from threadpoolctl import ThreadpoolController

from ...compiled.threads import thread_limit
from ...task import Separation
from ..cell import FAILED, NOT_APPLICABLE, OK, Cell, NotApplicable, Outcome, Row
from ..scenes import Recipe, Scene
from ..support.files import load_arrays, pack_arrays, write_bytes
from ..support.processes import run_apart
from ..trials.listening import encode

Job = list[Cell]
Finished = Generator[tuple[Cell, Outcome]]
_libraries = functools.cache(ThreadpoolController)


def run_jobs(jobs: list[Job], cache: Path, workers: int) -> Finished:
    """Each cell once it is done. With no workers, all runs in this process, for a debugger."""
    if len(jobs) < workers:  # rather repeat a scene than leave cores idle
        jobs = [[cell] for job in jobs for cell in job]
    waiting, run = deque(jobs), functools.partial(_run_job, cache)
    ended = run_apart(run, waiting, workers) if workers else ((job, run(job)) for job in jobs)
    with closing(ended):
        for job, error in ended:
            if error and not isinstance(error, ChildProcessError):
                raise error
            if lost := [cell for cell in job if not cell_path(cache, cell).exists()]:
                _save(cache, lost[0], Outcome(FAILED, str(error)))
                waiting.extendleft([lost[1:]] if lost[1:] else [])
            yield from ((cell, outcome) for cell in job if (outcome := load(cache, cell)))


def cell_path(cache: Path, cell: Cell) -> Path:
    return cache / "cells" / f"{cell.key}.npz"


def load(cache: Path, cell: Cell) -> Outcome | None:
    arrays = load_arrays(cell_path(cache, cell))
    return Outcome(**json.loads(arrays.pop("record").item()), arrays=arrays) if arrays else None


def _save(cache: Path, cell: Cell, outcome: Outcome) -> None:
    record = json.dumps({key: value for key, value in vars(outcome).items() if key != "arrays"})
    arrays = {"record": np.array(record.encode()), **outcome.arrays}
    write_bytes(cell_path(cache, cell), pack_arrays(arrays))


def _run_job(cache: Path, job: Job) -> None:
    """On one thread, so that no core is oversubscribed and no sum depends on their number."""
    scene = functools.cache(lambda: build_scene(job[0], cache))
    cache = cache.absolute()
    with thread_limit(1), _libraries().limit(limits=1), chdir(job[0].directory):
        for cell in job:
            try:
                outcome = _outcome(cell, scene())
            except NotApplicable as reason:
                outcome = Outcome(NOT_APPLICABLE, str(reason))
            except (Exception, SystemExit) as error:
                message = f"{type(error).__name__}: {error}".removeprefix("ValueError: ")
                is_check = type(error) is ValueError and cell.is_ours
                outcome = Outcome(FAILED, message, traceback="" if is_check else format_exc())
            _save(cache, cell, outcome)


def build_scene(cell: Cell, cache: Path | None) -> Scene:
    _seed_globals(cell.settings["seed"] + cell.settings["combination"])
    source = cell.plugins.get("scene")
    return Recipe(cell.settings).build(cache, source.bind() if source else None)


def compute(cell: Cell, scene: Scene) -> list[Row]:
    """The cell's rows. Sweeps and `bss inspect` have no other way to them."""
    _seed_globals(cell.method_seed)
    result = cell.plugins["compute"].bind()(cell, scene)
    return [result] if isinstance(result, dict) else list(result)


def _seed_globals(seed: int) -> None:
    """A plug-in that draws from the global generators gets the same numbers on any worker."""
    random.seed(seed := seed % 2**32)
    np.random.seed(seed)  # noqa: NPY002


def _outcome(cell: Cell, scene: Scene) -> Outcome:
    rows, arrays, message = [], {}, ""
    for number, given in enumerate(compute(cell, scene)):
        rows.append(row := dict(scene.facts))
        for column, value in given.items():
            if column == "audio":
                signals = value.sources if isinstance(value, Separation) else value
                for index, signal in enumerate(signals if cell.listen else []):
                    arrays[f"{number}/audio/{index}"] = encode(signal, scene.sample_rate)
            elif column == "message":
                message = str(value)
            elif np.ndim(value):
                arrays[f"{number}/{column}"] = np.asarray(value)
            else:
                row[column] = np.asarray(value).item()
    return Outcome(OK, message, rows, arrays)
