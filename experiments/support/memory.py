"""What is read from files is remembered for one sweep, and no longer."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_caches: list[Any] = []


def remembered(function: Function, count: int | None = None) -> Function:
    """`functools.cache`, until `forget`."""
    _caches.append(lru_cache(count)(function))
    return _caches[-1]


def remembered_briefly(function: Function) -> Function:
    """For results that are large: only the latest few."""
    return remembered(function, 8)


def forget() -> None:
    """Empty every such cache."""
    for function in _caches:
        function.cache_clear()
