"""Run kernels that release the GIL on several cores.

Each call starts and joins its own threads. Unlike Numba's thread pools, that is safe both from
several Python threads and after a fork.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@contextmanager
def thread_limit(count: int) -> Iterator[None]:
    """Use at most `count` threads inside the `with` block. Results do not depend on it."""
    if count < 1:
        raise ValueError(f"the thread limit must be at least 1, not {count}")
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_count() -> int:
    """The limit in force, or else the number of cores that this process may use."""
    if limit := _limit.get():
        return limit
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """`map`, on several threads. Calls nested in `function` stay on their thread."""
    items = list(items)
    count = min(thread_count(), len(items))
    if count <= 1:
        return [function(item) for item in items]
    waiting, results = iter(range(len(items))), {}

    def work() -> None:
        try:
            with thread_limit(1):
                for place in waiting:
                    results[place] = function(items[place])
        finally:
            list(waiting)  # after an error or an interrupt, the others stop too

    with ThreadPoolExecutor(count - 1) as pool:  # the caller works too, and needs no waking
        helpers = [pool.submit(work) for _ in range(count - 1)]
        work()
        for helper in helpers:
            helper.result()
    return [results[place] for place in range(len(items))]


def map_ahead[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], most: int = 4
) -> Iterator[Result]:
    """A lazy `map`, which shares the threads out. `most` items at once bound its memory."""
    count = min(thread_count(), len(items), most)
    if count <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(count, initializer=_limit.set, initargs=(thread_count() // count,))
    waiting = deque(pool.submit(function, item) for item in items[:count])
    try:
        for item in items[count:]:
            waiting.append(pool.submit(function, item))
            yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
