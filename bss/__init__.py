"""Blind separation of reverberant speech: arrays in, arrays out.

Every array keeps its axes in one order, leaving out those it does not have:

    (sources, channels, bins, frames)    or, in the time domain,    (sources, channels, samples)

Positions are rows of (x, y, z). Units are seconds, hertz, metres and degrees.
"""

# Names load on first use, so that `bss --help` does not wait for NumPy and Numba.
lazy from . import align, masks, metrics  # noqa: F401
lazy from .classification import Classification, classify
lazy from .compiled.threads import thread_limit
lazy from .model import Model, fit
lazy from .separation import separate
lazy from .stft import Stft
lazy from .streaming import separate_stream
lazy from .sync import synchronise
lazy from .task import NotApplicable, Separation, Task

__version__ = "0.6.0"
__all__ = [
    "Classification",
    "Model",
    "NotApplicable",
    "Separation",
    "Stft",
    "Task",
    "classify",
    "fit",
    "separate",
    "separate_stream",
    "synchronise",
    "thread_limit",
]
