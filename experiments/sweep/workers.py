"""Run jobs on this machine, in one single-threaded process per core."""

import gc
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import scipy.linalg  # noqa: F401 (its BLAS can be limited only once it is loaded)
from threadpoolctl import threadpool_limits

from ...compiled.threads import thread_count, thread_limit
from ..cell import FAILED, Cell, Outcome
from ..support.processes import follow_parent
from .job import Finished, Job, run_job
from .store import Store

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def run_locally(
    jobs: list[Job], store: Store, count: int | None, meanwhile: Callable[[], object]
) -> Finished:
    """Each cell as it finishes. With `workers=1` all runs in this process, for a debugger.

    Other workers are slow to start, and `meanwhile` is called while they do.
    """
    if count == 1:
        finished = _run_here(jobs, store.cache)
    else:
        finished = _run_apart(jobs, store.cache, count or thread_count(), meanwhile)
    with closing(finished):
        for cell, outcome in finished:
            store.save(cell, outcome)
            yield cell, outcome


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keeps cores from being oversubscribed, and sums from depending on their number."""
    with thread_limit(1), threadpool_limits(1):
        yield


def _run_here(jobs: list[Job], cache: Path) -> Finished:
    with single_threaded():
        for job in jobs:
            yield from zip(job, run_job(job, cache), strict=True)


def _run_apart(
    jobs: list[Job], cache: Path, count: int, meanwhile: Callable[[], object]
) -> Finished:
    """Unlike an executor's, a worker that crashes here costs only the cell that it was on."""
    if len(jobs) < count:  # rather repeat a scene than leave cores idle
        jobs = [[cell] for job in jobs for cell in job]
    waiting = deque(jobs)
    workers: dict[Any, _Worker] = {}

    def hire() -> None:
        while waiting and len(workers) < count:
            worker = _Worker(cache)
            workers[worker.connection] = worker
            worker.give(waiting.popleft())

    try:
        hire()
        meanwhile()
        while waiting or workers:
            hire()
            for connection in wait(workers):
                worker = workers[connection]
                cell = worker.cells.popleft()
                try:
                    outcome = worker.connection.recv()
                except (EOFError, ConnectionError):
                    code = workers.pop(connection).stop()
                    outcome = Outcome(FAILED, f"its process crashed or was killed (status {code})")
                    waiting.extendleft([list(worker.cells)] if worker.cells else [])
                else:
                    if not worker.cells and waiting:
                        worker.give(waiting.popleft())
                    elif not worker.cells:
                        workers.pop(connection).stop()
                yield cell, outcome
    finally:
        for worker in workers.values():
            worker.stop()


class _Worker:
    def __init__(self, cache: Path) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.cells: deque[Cell] = deque()
        self._process = multiprocessing.Process(target=_serve, args=(theirs, cache))
        self._process.start()
        theirs.close()

    def give(self, job: Job) -> None:
        self.cells.extend(job)
        with suppress(ConnectionError):  # a crash shows when its answer is due
            self.connection.send(job)

    def stop(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.connection.close()
        return self._process.exitcode


def _serve(connection: Any, cache: Path) -> None:
    follow_parent()
    gc.freeze()  # collecting would copy the memory shared with the parent
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # for libraries that plug-ins load
    with single_threaded(), suppress(EOFError, ConnectionError):
        while True:
            for outcome in run_job(connection.recv(), cache):
                connection.send(outcome)
            gc.collect(0)  # `bss sweep` hardly ever collects by itself
