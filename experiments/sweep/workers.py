"""Run jobs on this machine, in one single-threaded process per core."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ...compiled.threads import thread_limit
from ..cell import FAILED, Cell, Outcome
from .job import Job, run_job
from .store import Store

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def run_locally(jobs: list[Job], store: Store, count: int) -> Iterator[tuple[Cell, Outcome]]:
    """Each cell as it finishes. With one worker, all runs in this process, for a debugger."""
    finished = _run_here(jobs, store.rooms) if count == 1 else _run_apart(jobs, store.rooms, count)
    for cell, outcome in finished:
        store.save(cell, outcome)
        yield cell, outcome


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keeps cores from being oversubscribed, and sums from depending on their number."""
    import scipy.linalg  # noqa: F401 (its BLAS can be limited only once it is loaded)

    with thread_limit(1), threadpool_limits(1):
        yield


def _run_here(jobs: list[Job], rooms: Path) -> Iterator[tuple[Cell, Outcome]]:
    with single_threaded():
        for job in jobs:
            yield from zip(job, run_job(job, rooms), strict=True)


def _run_apart(jobs: list[Job], rooms: Path, count: int) -> Iterator[tuple[Cell, Outcome]]:
    """Unlike an executor's, a worker that crashes here costs only the cell that it was on."""
    waiting = deque(jobs)
    workers: dict[Any, _Worker] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < count:
                worker = _Worker(rooms)
                workers[worker.connection] = worker
                worker.give(waiting.popleft())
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
    def __init__(self, rooms: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.cells: deque[Cell] = deque()
        self._process = context.Process(target=_serve, args=(theirs, rooms))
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


def _serve(connection: Any, rooms: Path) -> None:
    """Ends when the sweep's own process does, which alone answers Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # for libraries that plug-ins load
    with single_threaded(), suppress(EOFError, ConnectionError):
        while True:
            for outcome in run_job(connection.recv(), rooms):
                connection.send(outcome)
