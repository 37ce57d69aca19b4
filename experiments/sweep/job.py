"""A job computes the cells of one scene."""

import functools
import random
from collections.abc import Generator, Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from ..cell import FAILED, NOT_APPLICABLE, OK, Cell, NotApplicable, Outcome
from ..scenes import Recipe, Scene
from ..trials import plugins
from ..trials.listening import encode

Job = list[Cell]
Finished = Generator[tuple[Cell, Outcome], None, None]


def run_job(job: Job, cache: Path) -> Iterator[Outcome]:
    """One outcome for each cell, in order. A cell that fails does not stop the others."""
    scene = functools.cache(lambda: Recipe(job[0].settings).build(cache))
    for cell in job:
        try:
            outcome = _compute(cell, scene())
        except NotApplicable as reason:
            outcome = Outcome(NOT_APPLICABLE, str(reason))
        except (Exception, SystemExit) as error:
            outcome = Outcome(FAILED, plugins.describe(error))
        yield outcome


def _compute(cell: Cell, scene: Scene) -> Outcome:
    for kind, fingerprint in cell.fingerprints.items():
        if plugins.load(kind, cell.settings[kind]["target"]).fingerprint != fingerprint:
            raise ValueError(f"the {kind}'s code changed during the sweep: run it again")
    # A plug-in that draws from the global generators gets the same numbers on any worker.
    random.seed(cell.settings["seed"])
    np.random.seed(cell.settings["seed"])  # noqa: NPY002
    module, function = cell.compute.split(":")
    result = getattr(import_module(f"..{module}", __package__), function)(cell, scene)
    rows, arrays = [], {}
    for number, given in enumerate([result] if isinstance(result, dict) else result):
        row = dict(scene.facts)
        for column, value in given.items():
            if column == "audio":
                for index, signal in enumerate(value if cell.listen else []):
                    arrays[f"{number}/audio/{index}"] = encode(signal, scene.sample_rate)
            elif np.ndim(value):
                arrays[f"{number}/{column}"] = np.asarray(value)
            else:
                row[column] = np.asarray(value).item()
        rows.append(row)
    return Outcome(OK, "", rows, arrays)
