"""Rooms, corpora, sweeps, result tables and figures. The manual is docs/sweeps.md.

    conf/ + overrides -> cells -> scene -> scores -> results folder -> figures, tables, verdicts
    sweep/               cell.py  scenes/  trials/   results.py        presentation/

`studies/` holds what is particular to one experiment, and `support/` what all stages use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .datasets import export, iter_scenes, labelled_bins
    from .merging import merge
    from .presentation.exhibits import Plot, Table, Verdict
    from .presentation.publish import draw
    from .rebuilding import rebuild
    from .results import Results
    from .sweep.run import run_sweep

__all__ = [
    "Plot",
    "Results",
    "Table",
    "Verdict",
    "draw",
    "export",
    "iter_scenes",
    "labelled_bins",
    "merge",
    "rebuild",
    "run_sweep",
]

# Names load on first use, so that workers need not import pandas and Hydra.
_HOMES = dict.fromkeys(["Plot", "Table", "Verdict"], "presentation.exhibits") | {
    **dict.fromkeys(["export", "iter_scenes", "labelled_bins"], "datasets"),
    "Results": "results",
    "merge": "merging",
    "draw": "presentation.publish",
    "rebuild": "rebuilding",
    "run_sweep": "sweep.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
