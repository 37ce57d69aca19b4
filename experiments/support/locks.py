"""Processes take turns at a file, also from different hosts, and a dead one blocks nobody."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

LEASE = 30.0  # seconds without a sign of life, after which a holder counts as dead


@contextmanager
def locked(path: Path, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold the lock. `on_wait` is called first if another process has it.

    Some Lustre mounts have no `flock`. There the lock is a lease, which its holder keeps renewing.
    """
    try:
        lock = _acquired(FileLock(path, fallback_to_soft=False), on_wait)
    except OSError as error:
        if error.errno != errno.ENOSYS:
            raise
        lock = _acquired(SoftFileLease(f"{path}.lease", lease_duration=LEASE), on_wait)
    try:
        yield
    finally:
        lock.release()


def _acquired(lock: BaseFileLock, on_wait: Callable[[], object]) -> BaseFileLock:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    return lock
