"""What is read from files is remembered for one sweep, and no longer."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_caches: list[Any] = []


def remembered(function: Function) -> Function:
    """`functools.cache`, until `forget`."""
    _caches.append(cache(function))
    return _caches[-1]


def forget() -> None:
    """Empty every such cache."""
    for function in _caches:
        function.cache_clear()
