"""Write what a sweep computed into its folder, as `Results` reads it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from ..cell import FORMAT_VERSION, Cell, Outcome
from ..results import ARRAYS, CONFIG, TABLE
from ..support.files import save_arrays, write_bytes, write_text
from ..support.settings import Settings, without
from ..support.tables import as_csv
from ..support.versions import versions
from .grid import Grid
from .plan import Plan


def record(folder: Path, grid: Grid, plan: Plan, outcomes: dict[str, Outcome]) -> None:
    """The table goes last, so a folder that has one has all the rest."""
    rows = []
    arrays: dict[str, np.ndarray] = {}
    for cell in plan.cells:
        outcome = outcomes[cell.key]
        closing = {"status": outcome.status, "message": outcome.message, "cell": cell.identity}
        rows += [cell.labels | row | closing for row in outcome.rows]
        arrays |= _arrays(cell.identity, outcome)
    for cell in plan.examples:
        arrays |= _arrays("example", outcomes[cell.key])
    table = pd.DataFrame(rows)
    last = ["status", "message", "cell"]
    config = {
        "format_version": FORMAT_VERSION,
        "experiment": grid.experiment,
        "overrides": grid.overrides,
        "axes": grid.axes,
        "conditions": plan.conditions,
        "baseline": grid.run["baseline"],
        "settings": without(plan.cells[0].settings, "combination"),
        "systems": _systems(plan.cells),
        "audio": _write_audio(folder, plan, outcomes),
        "versions": versions(),
    }
    save_arrays(folder / ARRAYS, arrays, compressed=True)
    write_text(
        folder / CONFIG, yaml.dump(config, Dumper=_Plain, sort_keys=False, allow_unicode=True)
    )
    write_text(folder / TABLE, as_csv(table[[*table.columns.drop(last), *last]]))


class _Plain(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _arrays(prefix: str, outcome: Outcome) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": a for name, a in outcome.arrays.items() if "/audio/" not in name}


def _systems(cells: list[Cell]) -> Settings:
    return {
        cell.labels["system"]: {kind: cell.settings[kind] for kind in ("method", "aligner")}
        for cell in cells
        if "system" in cell.labels
    }


def _write_audio(folder: Path, plan: Plan, outcomes: dict[str, Outcome]) -> list[Settings]:
    """Files are numbered, as names of systems may hold any character."""
    stale = set(folder.glob("audio/scene_*.ogg"))

    def write(cell: Cell, stem: str) -> list[str]:
        clips = [a for name, a in outcomes[cell.key].arrays.items() if "/audio/" in name]
        paths = [f"audio/{stem}_{index}.ogg" for index in range(len(clips))]
        for path, clip in zip(paths, clips, strict=True):
            write_bytes(folder / path, clip.tobytes())
            stale.discard(folder / path)
        return paths

    scenes = []
    heard = [cell for cell in plan.cells if cell.listen and "system" in cell.labels]
    for number, original in enumerate(plan.originals, 1):
        if truth := write(original, f"scene_{number}_original"):
            cells = [cell for cell in heard if cell.scene == original.scene]
            outputs = {
                cell.labels["system"]: write(cell, f"scene_{number}_system_{index}")
                for index, cell in enumerate(cells, 1)
            }
            scenes.append({
                "labels": original.labels,
                "mixture": truth[0],
                "references": truth[1:],
                "outputs": {system: paths for system, paths in outputs.items() if paths},
            })  # fmt: skip
    for path in stale:
        path.unlink()
    return scenes
