"""A sweep hands a method the scene as it is. This one passes it through `bss.synchronise` first."""

import logging

from ...separation import DEFAULT_METHOD, separate
from ...task import Separation, Task


def synchronised(task: Task, *, then: str = DEFAULT_METHOD) -> Separation:
    """Corrects the channels' clocks and gains, and then separates with the method `then`."""
    known = task.mixture, task.sample_rate, task.n_sources
    logger = logging.getLogger("bss")
    level = logger.level
    logger.setLevel(logging.ERROR)  # or every cell would print its corrections
    try:
        return separate(*known, method=then, reference=task.reference, seed=task.seed, sync=True)
    finally:
        logger.setLevel(level)
