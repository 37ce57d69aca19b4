"""Single-threaded worker processes. A crash costs only its task, and none outlives its parent."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from multiprocessing.connection import wait
from traceback import format_exc
from typing import Any, cast

from .pickling import dumps

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
LARGEST_REUSED = 30 << 20  # bytes
MAX_WORKERS = 60 if os.name == "nt" else 10_000  # Windows waits on at most 63 handles


def run_apart(function: Callable, tasks: deque, count: int) -> Generator[tuple[Any, Any]]:
    """Each task with its result, its exception, or a `ChildProcessError`. `tasks` may grow."""
    idle: list[Any] = []
    busy: dict[Any, Any] = {}
    processes: dict[Any, Any] = {}
    try:
        while tasks or busy:
            while tasks and len(busy) < min(count, MAX_WORKERS):
                if not idle:
                    ours, theirs = multiprocessing.Pipe()
                    processes[ours] = _context().Process(target=_serve, args=(theirs,))
                    gc.freeze()  # a fork that collects a decoder would wait for its absent threads
                    processes[ours].start()
                    gc.unfreeze()
                    theirs.close()
                    idle.append(ours)
                busy[pipe := idle.pop()] = tasks.popleft()
                with suppress(ConnectionError):  # a crash shows when the answer is due
                    pipe.send_bytes(dumps((function, busy[pipe])))
            for ready in cast(list[Any], wait(busy)):
                try:
                    result = ready.recv()
                    idle.append(ready)
                except EOFError, ConnectionError:
                    processes[ready].join()
                    code = processes[ready].exitcode
                    result = ChildProcessError(f"its process crashed or was killed (status {code})")
                yield busy.pop(ready), result
    finally:
        for process in processes.values():
            if process.is_alive():
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            process.join()


def _context() -> Any:
    """Forking is quickest, but safe only without threads. loky needs no `__main__` guard."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return multiprocessing.get_context("fork")
    from loky.backend import get_context

    return get_context("loky")


def _serve(pipe: Any) -> None:
    for stop in signal.Signals:  # Ctrl-C and a scheduler's notices are the parent's to answer
        if stop.name in ("SIGINT", "SIGTERM", "SIGUSR2"):
            signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # for libraries that plug-ins load
    bytearray(LARGEST_REUSED)  # once it has freed such a block, glibc reuses smaller ones
    with suppress(EOFError, ConnectionError):
        while message := pipe.recv_bytes():
            try:
                function, task = pickle.loads(message)
                result = function(task)
            except Exception as error:
                error.add_note(format_exc())  # its traceback stays behind
                result = error
            pipe.send(result)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        threading.Event().wait(0.1)
    os._exit(1)
