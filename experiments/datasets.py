"""A sweep's scenes without its systems: one by one in Python, or as a data set of audio files."""

import json
import logging
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from ..align import Bins, find_permutations, optimal
from ..compiled.threads import thread_count
from ..methods.registry import find_method
from ..methods.sawada2007 import analyse, sawada2007
from ..separation import make_task
from .cell import Cell, Row
from .rebuilding import cells_of
from .results import Results
from .scenes import Scene
from .scenes.recorded import NOTES
from .support.processes import run_apart
from .support.settings import leaves
from .support.tables import as_csv
from .support.versions import file_digest
from .sweep import jobs
from .sweep.grid import Grid
from .sweep.plan import plan, scene_labels
from .sweep.study import Study
from .trials import plugins
from .trials.imports import Imports, isolated

LISTING = "scenes.csv"


def iter_scenes(settings: dict[str, Any] | None = None) -> Iterator[Scene]:
    """The scenes that `run_sweep` would separate. Each has its conditions among its `facts`."""
    functions: dict[str, Callable] = {}
    given = dict(leaves(plugins.named(settings or {}, functions)))
    with isolated():
        cells = {cell.scene: cell for cell in plan(Grid(Study(given, functions))).cells}
    imports = Imports()
    with tempfile.TemporaryDirectory() as cache:
        for cell in cells.values():
            with imports.in_place(), chdir(cell.directory):
                scene = jobs.build_scene(cell, Path(cache))
            yield replace(scene, facts=scene_labels(cell) | scene.facts)


def labelled_bins(scene: Scene, seed: int = 0, **options: Any) -> tuple[Bins, np.ndarray]:
    """What an aligner is given, and the (sources, bins) permutations that Optimal answers.

    `options` are those of the first stage of `sawada2007`, such as `classifier` and `window`.
    """
    known = scene.mixture, scene.sample_rate, scene.n_sources, scene.reference
    usual = {k: v for k, v in (sawada2007.__kwdefaults__ or {}).items() if k != "aligner"}
    task = make_task(*known, seed, scene.microphones, method=find_method(sawada2007))
    analysis = analyse(task, **usual | options)
    informed = replace(analysis.bins, truth=analysis.stft.forward(scene.references))
    return analysis.bins, find_permutations(optimal, informed)


def export(results: Results, folder: Path | str) -> int:
    """Write every scene to a folder of its own, as room=recorded reads them. Returns how many."""
    folder = Path(folder).absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} is in use: a data set needs a new folder, or an empty one")
    if "scene_id" not in results.table:
        logging.getLogger("bss").warning(
            "%s has no fingerprints of its scenes: these are made from its files as they are now",
            results.folder,
        )
    with isolated():
        cells = list({cell.scene_id: cell for cell in cells_of(results, results.table)}.values())
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as work:
            stage, listing = Path(work, "scenes"), []
            tasks = deque((f"scene_{number:04}", cell) for number, cell in enumerate(cells, 1))
            write = partial(_write_scene, stage, Path(work), results.conditions)
            with closing(run_apart(write, tasks, thread_count())) as written:
                for _, row in written:
                    if isinstance(row, Exception):
                        raise row
                    listing.append(row)
            table = pd.DataFrame(listing).sort_values("recording")
            (stage / LISTING).write_text(as_csv(table), encoding="utf-8")
            if folder.exists():
                for path in stage.iterdir():
                    path.replace(folder / path.name)
            else:
                stage.replace(folder)
    return len(cells)


def _write_scene(stage: Path, cache: Path, conditions: list[str], task: tuple[str, Cell]) -> Row:
    """As float WAV files, which give back the very same samples."""
    name, cell = task
    with chdir(cell.directory):
        scene = jobs.build_scene(cell, cache)
    (folder := stage / name).mkdir(parents=True)
    signals = {"mix": scene.mixture} | {f"image_{k}": x for k, x in enumerate(scene.images, 1)}
    for stem, signal in signals.items():
        soundfile.write(folder / f"{stem}.wav", signal.T, scene.sample_rate, "FLOAT")
    labels = scene_labels(cell) | {"seed": cell.labels.get("seed", cell.settings["seed"])}
    facts = {key: value for key, value in scene.facts.items() if key != "recording"}
    notes = {
        "scene_id": cell.scene_id,
        "labels": labels,
        "conditions": [name for name in conditions if name in labels],
        "facts": facts,
        "reference": scene.reference,
        "microphones": scene.microphones,
        "directions": scene.directions,
        "digests": [file_digest(folder / f"{stem}.wav") for stem in signals],
    }
    (folder / NOTES).write_text(json.dumps(notes, indent=1, default=lambda x: x.tolist()) + "\n")
    return {"recording": name} | labels | facts | {"reference": scene.reference}
