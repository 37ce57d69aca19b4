"""Compute one row of a sweep again, to look at it and listen to it."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..task import Separation
from .results import Results
from .scenes import Scene
from .sweep import configs, jobs
from .sweep.grid import Grid
from .sweep.plan import plan
from .trials import plugins, trial

TOLERANCE = 0.05  # of a score: more than another processor's rounding changes it


@dataclass(frozen=True)
class Rebuilt:
    """A row, and all that it was computed from."""

    row: pd.Series
    scene: Scene
    separation: Separation
    outputs: np.ndarray
    """(sources, samples), in the order of `scene.references`."""
    permutation_errors: np.ndarray | None
    """(sources, bins): where a two-stage method's aligner departs from Optimal."""


def rebuild(results: Results, row: int) -> Rebuilt:
    """`row` is a label of `results.table`, such as `results.worst()`."""
    if row not in results.table.index:
        raise ValueError(f"the row must be from 0 to {len(results.table) - 1}, not {row}")
    saved, config = results.table.loc[row], results.config
    overrides = config["overrides"] | {
        "experiment": [config.get("source", config["experiment"]["name"])]
    }
    with plugins.isolated(), configs.searching(config.get("config_dir")):
        cells = plan(Grid(overrides, results.functions)).cells
        cell = next((cell for cell in cells if cell.identity == saved.cell), None)
        if cell is None or "method" not in cell.plugins:
            raise ValueError(
                f"row {row} separates nothing, or its experiment or its method's defaults have"
                " changed since; run the sweep again"
            )
        scene = jobs.build_scene(cell, None)
        jobs.seed_globals(cell)
        separation, details = trial.run(cell, scene)
        scores = trial.score(cell, scene, separation)
    if (score := results.score) in scores and abs(scores[score] - saved[score]) > TOLERANCE:
        logging.getLogger("bss").warning(
            "%s is now %.2f, and was %.2f: code or data have changed",
            score,
            scores[score],
            saved[score],
        )
    outputs = trial.matched(scene, separation)
    return Rebuilt(saved, scene, separation, outputs, details.get("permutation_errors"))
