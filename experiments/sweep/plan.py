"""Turn a grid into cells, checking every scene and fingerprinting all that a cell depends on."""

import json
import logging
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..cell import Cell, Row
from ..scenes import Recipe, combination_count
from ..support.memory import remembered
from ..support.settings import Settings, digest, integer, leaves, without
from ..support.versions import code_digest, file_digest
from ..trials import plugins
from .grid import MAX_CELLS, Grid, Point, is_system_key

SCENE_KEYS = (
    "room",
    "corpus",
    "talkers",
    "array",
    "noise",
    "sample_rate",
    "duration",
    "seed",
    "reference",
)
METRICS = ("sir_improvement", "bss_eval", "si_sdr")
ORIGINALS = "trials.listening:originals"
SHORT_NAMES = {"room.rt60": "rt60", "room.distance": "distance"}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All the work of a sweep."""

    cells: list[Cell]
    """Those of the table, in its order."""
    originals: list[Cell]
    """The audio of the scenes to listen to."""
    examples: list[Cell]
    """The experiment's example, if it has one."""
    conditions: list[str]
    """The columns in which scenes differ, other than by their talkers."""

    @property
    def everything(self) -> list[Cell]:
        """Every cell to compute."""
        return self.cells + self.originals + self.examples


def plan(grid: Grid) -> Plan:
    """Refuses a sweep that cannot work, before any of it is done."""
    points = list({_identity(point): point for point in grid.points()}.values())
    if sum(combination_count(point.settings) for point in points) > MAX_CELLS:
        raise ValueError(f"the sweep has over {MAX_CELLS} cells: sweep fewer values")
    keys = [key for key in grid.axes if _varies(key, points)]
    systems = _system_names(points, [key for key in keys if is_system_key(key)])
    scenes: dict[str, list[Cell]] = {}
    for point, system in zip(points, systems, strict=True):
        _check_metrics(point.settings["metrics"])
        for combination in range(combination_count(point.settings)):
            labels = _labels(point, keys, combination, system)
            cell = _cell(point.settings, combination, grid.experiment["compute"], labels)
            scenes.setdefault(cell.scene, []).append(cell)

    originals = []
    for scene in _spread(scenes, integer(grid.run, "listen", 0, 100)):
        scenes[scene] = [
            replace(cell, listen=True, key=f"{cell.key}-audio") for cell in scenes[scene]
        ]
        first = scenes[scene][0]
        labels = {k: v for k, v in first.labels.items() if not is_system_key(k) and k != "system"}
        silent = first.settings | {"method": None, "aligner": None}
        originals.append(replace(_cell(silent, 0, ORIGINALS, labels), listen=True))
    conditions = [key for key in keys if not is_system_key(key) and key != "seed"]
    return Plan(
        cells=[cell for cells in scenes.values() for cell in cells],
        originals=originals,
        examples=_examples(grid),
        conditions=[SHORT_NAMES.get(key, key) for key in conditions],
    )


def _examples(grid: Grid) -> list[Cell]:
    """An example that cannot be made, for want of talkers say, does not hold up the sweep."""
    if not grid.experiment["example"]:
        return []
    try:
        point = grid.point({key: values[0] for key, values in grid.axes.items()}, grid.example)
        return [_cell(point.settings, 0, grid.experiment["example"], {"example": grid.name})]
    except ValueError as error:
        logging.getLogger("bss").warning("leaving out the figures of the example: %s", error)
        return []


def _cell(settings: Settings, combination: int, compute: str, labels: Row) -> Cell:
    scene = {key: settings[key] for key in SCENE_KEYS if key in settings}
    scene_key = _checked_scene(json.dumps(scene | {"combination": combination}))
    settings = without(settings, "combinations") | {"combination": combination}
    systems = {kind: settings[kind] for kind in ("method", "aligner") if settings[kind]}
    fingerprints = {
        kind: plugins.load(kind, s["target"]).fingerprint for kind, s in systems.items()
    }
    values = [value for system in systems.values() for _, value in leaves(system["parameters"])]
    named_files = [file_digest(value) for value in values if isinstance(value, str)]
    identity = digest([settings, compute])
    return Cell(
        settings=settings,
        compute=compute,
        scene=scene_key,
        identity=identity,
        key=digest([identity, scene_key, fingerprints, named_files]),
        fingerprints=fingerprints,
        labels=labels,
    )


@remembered
def _checked_scene(settings: str) -> str:
    """The fingerprint of all that a scene is made from."""
    recipe = Recipe(json.loads(settings))
    speech = [(part.talker, [piece[1:] for piece in part.pieces]) for part in recipe.speech]
    files = [(path.name, file_digest(path)) for path in recipe.files]
    return digest([settings, speech, files, code_digest()])


def _identity(point: Point) -> str:
    return digest([point.settings, point.chosen.get("case"), point.chosen.get("variant")])


def _varies(key: str, points: list[Point]) -> bool:
    """Among the points where it takes effect."""
    values = {repr(point.chosen[key]) for point in points if key in point.chosen}
    return len(values) > 1 or key in ("case", "variant")


def _labels(point: Point, keys: list[str], combination: int, system: str | None) -> Row:
    room, method, aligner = (point.settings[key] for key in ("room", "method", "aligner"))
    labels = {name: room[name] for name in SHORT_NAMES.values() if name in room}
    varying = {SHORT_NAMES.get(key, key): _shown(point.chosen.get(key)) for key in keys}
    labels = {key: value for key, value in varying.items() if not is_system_key(key)} | labels
    labels["combination"] = combination
    if method:
        labels |= {"system": system, "method": method["name"]}
        labels["classifier"] = method["parameters"].get("classifier")
        labels["aligner"] = aligner and aligner["name"]
    return labels | {key: value for key, value in varying.items() if key not in labels}


def _system_names(points: list[Point], keys: list[str]) -> list[str | None]:
    """Short names for legends, such as `posterior` or `mine.py:align (width=3)`."""
    names = {s["name"] for p in points for kind in ("method", "aligner") if (s := p.settings[kind])}
    clashes = Counter(Path(name).name for name in names)

    def short(system: Settings) -> str:
        name = Path(system["name"]).name
        return name if clashes[name] == 1 else system["name"]

    def named(point: Point) -> str | None:
        method, aligner = point.settings["method"], point.settings["aligner"]
        if not method:
            return None
        parts = [str(point.chosen["variant"])] if "variant" in keys else []
        if "method" in keys or not (parts or aligner):
            parts.append(short(method))
        if aligner and ("aligner" in keys or "variant" not in keys):
            parts.append(short(aligner))
        details = [
            f"{key.partition('.')[2]}={point.chosen[key]}" if "." in key else point.chosen[key]
            for key in keys
            if key in point.chosen and key not in ("variant", "method", "aligner")
        ]
        return " + ".join(parts) + (f" ({', '.join(map(str, details))})" if details else "")

    return [named(point) for point in points]


def _shown(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value


def _spread(scenes: dict[str, list[Cell]], count: int) -> list[str]:
    """Scenes of the first combination, evenly spaced from the first condition to the last."""
    firsts = [key for key, cells in scenes.items() if cells[0].settings["combination"] == 0]
    places = np.linspace(0, len(firsts) - 1, min(count, len(firsts)))
    return [firsts[round(place)] for place in places]


def _check_metrics(names: Any) -> None:
    if not isinstance(names, list) or not all(name in METRICS for name in names):
        raise ValueError(
            f"metrics must be a list out of 'metrics=[{','.join(METRICS)}]', not {names}"
        )
