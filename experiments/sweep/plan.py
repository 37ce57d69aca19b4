"""Turn a grid into cells, checking every scene."""

import json
import logging
from dataclasses import dataclass, replace

import numpy as np

from ..cell import Cell, Row
from ..scenes import SCENE_KEYS, Recipe, combination_count
from ..support.memory import remembered
from ..support.settings import digest, integer, leaves, without
from ..support.versions import code_digest, file_digest
from ..trials.plugins import Plugin
from .grid import MAX_CELLS, METRICS, Grid, Point, stage
from .systems import default_baseline, system_names

# These count in a row's identity only if set, so that folders from before them can still grow.
OPTIONAL: Row = {"talkers.levels": 0, "talkers.sway": 0, "talkers.walk": 0, "noise.kind": "white"}
OPTIONAL |= dict.fromkeys(["talkers.overlap", "array.positions"])
OPTIONAL |= dict.fromkeys(["recorders.offset", "recorders.drift", "recorders.gain_step"], 0)
RESERVED_COLUMNS = (
    *("system", "method", "aligner", "classifier", "combination", "talkers", "rt60", "distance"),
    *("status", "message", "cell", "seconds", "audio"),
)
SHORT_NAMES = {"room.rt60": "rt60", "room.distance": "distance"}


@dataclass(frozen=True)
class Plan:
    """All the work of a sweep."""

    cells: list[Cell]  # those of the table, in its order
    originals: list[Cell]  # the audio of the scenes to listen to
    examples: list[Cell]
    conditions: list[str]  # the columns in which scenes differ, other than by their talkers
    baseline: str  # empty if no system would be a fair one


def plan(grid: Grid) -> Plan:
    """Refuses a sweep that cannot work, before any of it is done."""
    labelled = {digest([p.settings, *map(p.chosen.get, grid.presets)]): p for p in grid.points()}
    points = list(labelled.values())
    if sum(combination_count(point.settings) for point in points) > MAX_CELLS:
        raise ValueError(f"the sweep has over {MAX_CELLS} cells: sweep fewer values")
    values = {key: {repr(p.chosen[key]) for p in points if key in p.chosen} for key in grid.axes}
    varying = [key for key in grid.axes if len(values[key]) > 1 or key in grid.presets]
    systems = system_names(grid, points, varying)
    if grid.run["baseline"] not in (None, *systems):
        listed = ", ".join(map(str, dict.fromkeys(systems)))
        raise ValueError(f"baseline must be one of {listed}, not {grid.run['baseline']}")
    scenes: dict[str, list[Cell]] = {}
    for point, system in zip(points, systems, strict=True):
        for metric in (p for p in point.plugins.values() if p.role == "metric"):
            if metric.short_name in (*RESERVED_COLUMNS, *varying):
                raise ValueError(f"a metric may not be called {metric.short_name}: rename it")
        for number in range(combination_count(point.settings)):
            cell = _cell(
                grid, point, grid.experiment["compute"], _labels(point, varying, number, system)
            )
            scenes.setdefault(cell.scene, []).append(cell)

    originals, firsts = [], [key for key in scenes if scenes[key][0].labels["combination"] == 0]
    n_heard = min(integer(grid.run, "listen", 0, 100), len(firsts))
    for scene in (firsts[round(place)] for place in np.linspace(0, len(firsts) - 1, n_heard)):
        first, *_ = scenes[scene] = [replace(cell, listen=True) for cell in scenes[scene]]
        labels = {k: v for k, v in first.labels.items() if not stage(k) and k != "system"}
        source = {role: plugin for role, plugin in first.plugins.items() if role == "scene"}
        point = Point(first.settings | {"method": None, "aligner": None}, source, {})
        originals.append(
            replace(_cell(grid, point, "trials.listening:originals", labels), listen=True)
        )
    cells = [cell for cells in scenes.values() for cell in cells]
    conditions = [SHORT_NAMES.get(key, key) for key in varying if not stage(key) and key != "seed"]
    baseline = grid.run["baseline"] or default_baseline(points, systems)
    return Plan(cells, originals, _examples(grid), conditions, baseline)


def _examples(grid: Grid) -> list[Cell]:
    """An example that cannot be made, for want of talkers say, does not hold up the sweep."""
    if not grid.experiment["example"]:
        return []
    try:
        point = grid.point({key: axis[0] for key, axis in grid.axes.items()}, grid.base["example"])
        numbers = range(combination_count(point.settings))
        labels = ({"example": grid.name, "combination": number} for number in numbers)
        return [_cell(grid, point, grid.experiment["example"], each) for each in labels]
    except ValueError as error:
        logging.getLogger("bss").warning("leaving out the figures of the example: %s", error)
        return []


def _cell(grid: Grid, point: Point, compute: str, labels: Row) -> Cell:
    settings = without(point.settings, "combinations") | {"combination": labels["combination"]}
    unset = [key for key, value in leaves(settings) if key in OPTIONAL and value == OPTIONAL[key]]
    scored = [key for key in settings if key.startswith("metric ")]
    measured = without(settings, *unset, *scored) | {"metrics": METRICS}  # more may be added later
    measured = {key: value for key, value in measured.items() if value != {} or key != "recorders"}
    task = Plugin("compute", compute, grid.functions.get(compute, compute))
    task.check_arguments()
    return Cell(
        settings=settings,
        plugins=point.plugins | {"compute": task},
        scene=_checked_scene(json.dumps({k: settings[k] for k in SCENE_KEYS if k in settings})),
        identity=digest([measured, compute]),
        labels=labels,
    )


@remembered
def _checked_scene(settings: str) -> str:
    """The fingerprint of all that a scene is made from."""
    recipe = Recipe(json.loads(settings))
    speech = [(part.talker, [piece[1:] for piece in part.pieces]) for part in recipe.speech]
    files = [(path.name, file_digest(path)) for path in recipe.files]
    return digest([settings, speech, files, code_digest()])


def _labels(point: Point, keys: list[str], combination: int, system: str | None) -> Row:
    room, method, aligner = (point.settings[key] for key in ("room", "method", "aligner"))
    varying = {SHORT_NAMES.get(key, key): point.chosen.get(key) for key in keys}
    labels = {key: value for key, value in varying.items() if not stage(key)}
    labels |= {name: room[name] for name in SHORT_NAMES.values() if name in room}
    labels["combination"] = combination
    if method:
        labels |= {"system": system, "method": method["name"]}
        own = point.plugins.get("classifier")
        labels["classifier"] = own.name if own else method["parameters"].get("classifier")
        labels["aligner"] = aligner and aligner["name"]
    labels |= {key: value for key, value in varying.items() if key not in labels}
    return {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in labels.items()}
