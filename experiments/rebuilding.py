"""Compute one row of a sweep again, to look at it and listen to it."""

import logging
from contextlib import chdir
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..task import Separation
from .cell import Cell
from .results import TOLERANCE, Results
from .scenes import Scene
from .sweep import jobs
from .sweep.grid import Grid
from .sweep.plan import plan
from .sweep.study import Study
from .trials import scoring, trial
from .trials.imports import isolated


@dataclass(frozen=True)
class Rebuilt:
    """A row, and all that it was computed from."""

    row: pd.Series
    scene: Scene
    separation: Separation
    outputs: np.ndarray
    """(sources, samples), in the order of `scene.references`. Any outputs to spare come last."""
    permutation_errors: np.ndarray | None
    """(sources, bins): where a two-stage method's aligner departs from Optimal."""


def rebuild(results: Results, row: int) -> Rebuilt:
    """`row` is a label of `results.table`, such as `results.worst()`."""
    if row not in results.table.index:
        raise ValueError(f"the row must be from 0 to {len(results.table) - 1}, not {row}")
    saved = results.table.loc[row]
    with isolated():
        (cell,) = cells_of(results, results.table.loc[[row]])
        with chdir(cell.directory):
            scene = jobs.build_scene(cell, None)
            rows = jobs.compute(cell, scene)
            heard = next((each["audio"] for each in rows if "audio" in each), None)
            if heard is None and "method" not in cell.plugins:
                raise ValueError(f"row {row} separates nothing, so there is nothing to rebuild")
            if heard is None:
                heard, _ = trial.run(cell, scene)
    now, score = rows[results.row_number(row)], results.score
    if score in now and abs(now[score] - saved[score]) > TOLERANCE:
        cause = "code has" if "scene_id" in saved else "code or data have"
        logging.getLogger("bss").warning(
            "%s is now %.2f, and was %.2f: %s changed", score, now[score], saved[score], cause
        )
    separation = heard if isinstance(heard, Separation) else Separation(sources=np.asarray(heard))
    outputs = scoring.outputs(scene, separation)
    order = list(scoring.matching(scene, separation))
    order += [k for k in range(len(outputs)) if k not in order]
    return Rebuilt(saved, scene, separation, outputs[order], now.get("permutation_errors"))


def cells_of(results: Results, rows: pd.DataFrame) -> list[Cell]:
    """The cells that gave these rows, planned again from the folder's config.yaml."""
    study = Study({}, results.functions, earlier=results)
    planned = {results.identity_of(cell): cell for cell in plan(Grid(study)).cells}
    for number, row in rows.iterrows():
        if row.cell not in planned:
            raise ValueError(
                f"row {number} is not among the study's cells: its experiment or the defaults of"
                " its method have changed since, so run the sweep again"
            )
        if (cell := planned[row.cell]).scene_id != row.get("scene_id", cell.scene_id):
            sources = [
                *cell.paths.values(),
                *(p.name for p in cell.plugins.values() if p.role == "scene"),
            ]
            raise ValueError(
                f"the scene of row {number} cannot be made again:"
                f" {' or '.join(sources) or 'the bundled speech'} has changed since"
            )
    return [planned[identity] for identity in rows.cell]
