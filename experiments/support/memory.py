"""What is read from files is remembered for one sweep, and no longer."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

_caches: list[Any] = []


def remembered[Function: Callable[..., Any]](
    function: Function, count: int | None = None
) -> Function:
    """The latest `count` results, or all, until `forget`."""
    _caches.append(lru_cache(count)(function))
    return _caches[-1]


def forget() -> None:
    for function in _caches:
        function.cache_clear()
