"""Rooms, corpora, sweeps, result tables and figures. The manual is docs/sweeps.md.

    conf/ + overrides -> cells -> scene -> scores -> results folder -> figures, tables, verdicts
    sweep/               cell.py  scenes/  trials/   results.py        presentation/

`studies/` holds what is particular to one experiment, and `support/` what all stages use.
"""

# Names load on first use, so that workers need not import pandas and Hydra.
lazy from .datasets import export, iter_scenes, labelled_bins
lazy from .merging import merge
lazy from .presentation.exhibits import Plot, Table, Verdict
lazy from .presentation.publish import draw
lazy from .rebuilding import rebuild
lazy from .results import Results
lazy from .sweep.run import run_sweep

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
