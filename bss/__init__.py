"""Blind separation of reverberant speech: arrays in, arrays out.

Every array keeps its axes in one order, leaving out those it does not have:

    (sources, channels, bins, frames)    or, in the time domain,    (sources, channels, samples)

Positions are rows of (x, y, z). Units are seconds, hertz, metres and degrees.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .classification import Classification, classify
    from .compiled.threads import thread_limit
    from .separation import separate
    from .stft import Stft
    from .streaming import separate_stream
    from .sync import synchronise
    from .task import NotApplicable, Separation, Task

__all__ = [
    "Classification",
    "NotApplicable",
    "Separation",
    "Stft",
    "Task",
    "classify",
    "separate",
    "separate_stream",
    "synchronise",
    "thread_limit",
]

# Names load on first use, so that `bss --help` does not wait for NumPy and Numba.
_HOMES = {
    "Classification": "classification",
    "classify": "classification",
    "thread_limit": "compiled.threads",
    "separate": "separation",
    "separate_stream": "streaming",
    "synchronise": "sync",
    "Stft": "stft",
    "NotApplicable": "task",
    "Separation": "task",
    "Task": "task",
}


def __getattr__(name: str) -> Any:
    if name in ("align", "masks", "metrics"):
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'bss' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
