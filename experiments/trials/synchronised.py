"""Methods that decide for another whether clocks and gains are corrected in front of it."""

from ...methods.registry import DEFAULT_METHOD
from ...separation import separate
from ...task import Separation, Task


def synchronised(task: Task, *, then: str = DEFAULT_METHOD) -> Separation:
    """Corrects the channels' clocks and gains, and then separates with the method `then`."""
    return _separate(task, then, sync=True)


def unsynchronised(task: Task, *, then: str = DEFAULT_METHOD) -> Separation:
    """Separates with the method `then`, and leaves the channels' clocks and gains as they are."""
    return _separate(task, then, sync=False)


def _separate(task: Task, method: str, sync: bool) -> Separation:
    known = task.mixture, task.sample_rate, task.n_sources
    return separate(*known, method=method, reference=task.reference, seed=task.seed, sync=sync)
