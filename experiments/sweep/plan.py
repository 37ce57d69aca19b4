"""Turn a grid into cells, checking every scene."""

import json
import logging
from dataclasses import dataclass, replace

import numpy as np

from ..cell import Cell, Row
from ..results import SHORT_NAMES
from ..scenes import Recipe, combination_count
from ..support.memory import remembered
from ..support.schema import SCENE_KEYS
from ..support.settings import Settings, digest, integer, without
from ..support.versions import code_digest, file_digest
from ..system import System
from .code import source
from .grid import MAX_CELLS, PATH_KEYS, Grid, Point, stage
from .systems import default_baseline, describe

RESERVED_COLUMNS = (
    *("system", "method", "aligner", "classifier", "combination", "talkers", "rt60", "distance"),
    *("status", "message", "cell", "scene_id", "recording", "start", "seconds", "audio"),
)


@dataclass(frozen=True)
class Plan:
    """All the work of a sweep."""

    cells: list[Cell]  # those of the table, in its order
    originals: list[Cell]  # the audio of the scenes to listen to
    examples: list[Cell]
    conditions: list[str]  # the columns in which scenes differ, other than by their talkers
    systems: dict[str, System]
    baseline: str  # empty if no system would be a fair one


def plan(grid: Grid) -> Plan:
    """Refuses a sweep that cannot work, before any of it is done."""
    points = _distinct(grid)
    if sum(combination_count(point.settings) for point in points) > MAX_CELLS:
        raise ValueError(f"the sweep has over {MAX_CELLS} cells: sweep fewer values")
    values = {key: {repr(p.chosen[key]) for p in points if key in p.chosen} for key in grid.axes}
    varying = [key for key in grid.axes if len(values[key]) > 1 or key in grid.presets]
    conditions = [SHORT_NAMES.get(key, key) for key in varying if not stage(key) and key != "seed"]
    systems = describe(grid, points, varying)
    named = {system.name: system for system in systems if system}
    if grid.run["baseline"] not in (None, *named):
        raise ValueError(f"baseline must be one of {', '.join(named)}, not {grid.run['baseline']}")
    scenes: dict[str, list[Cell]] = {}
    for point, system in zip(points, systems, strict=True):
        integer(point.settings, "start", 0, 2**31)
        for metric in (p for p in point.plugins.values() if p.role == "metric"):
            if metric.short_name in (*RESERVED_COLUMNS, *varying):
                raise ValueError(f"a metric may not be called {metric.short_name}: rename it")
        for number in range(combination_count(point.settings)):
            labels = _labels(point, varying, number, system)
            cell = _cell(grid, point, grid.experiment["compute"], labels)
            notes = _checked_scene(_scene_settings(cell.settings))[1].notes
            if kept := notes.get("labels"):  # an exported scene keeps its conditions
                cell = replace(cell, labels=kept | labels | {"combination": kept["combination"]})
                conditions += [name for name in notes["conditions"] if name not in conditions]
            scenes.setdefault(cell.scene, []).append(cell)
    originals = [_heard(grid, scenes[scene]) for scene in _scenes_to_hear(grid, scenes)]
    cells = [cell for cells in scenes.values() for cell in cells]
    baseline = grid.run["baseline"] or default_baseline(points, systems)
    return Plan(cells, originals, _examples(grid, points[0]), conditions, named, baseline)


def scene_labels(cell: Cell) -> Row:
    """Those that all systems share."""
    return {key: value for key, value in cell.labels.items() if not stage(key) and key != "system"}


def _distinct(grid: Grid) -> list[Point]:
    """Equal points are one, unless they have different labels."""
    alike: dict[str, dict[str, Point]] = {}
    points = []
    for point in grid.points():
        label = " / ".join(point.chosen[axis] for axis in grid.presets)
        if label not in (labelled := alike.setdefault(digest(_as_floats(point.settings)), {})):
            labelled[label] = point
            points.append(point)
    if same := next((labels for labels in alike.values() if len(labels) > 1), None):
        logging.getLogger("bss").warning("%s have the same settings", " and ".join(same))
    return points


def _scenes_to_hear(grid: Grid, scenes: dict[str, list[Cell]]) -> list[str]:
    """Evenly spread over the conditions, with the first talkers."""
    firsts = [key for key in scenes if scenes[key][0].labels["combination"] == 0]
    count = min(integer(grid.run, "listen", 0, 100), len(firsts))
    return [firsts[round(place)] for place in np.linspace(0, len(firsts) - 1, count)]


def _heard(grid: Grid, cells: list[Cell]) -> Cell:
    """Marks a scene's cells to keep their audio, and returns one for its mixture and sources."""
    first = cells[0]
    cells[:] = [replace(c, listen=c.settings["start"] == first.settings["start"]) for c in cells]
    plugins = {role: plugin for role, plugin in first.plugins.items() if role == "scene"}
    return replace(
        first,
        settings=first.settings | {"method": None, "aligner": None},
        plugins=plugins | {"compute": grid.plugin("compute", "trials.listening:originals")},
        fingerprint="originals",
        labels=scene_labels(first),
        listen=True,
    )


def _examples(grid: Grid, first: Point) -> list[Cell]:
    """An example that cannot be made, for want of talkers say, does not hold up the sweep."""
    forced = grid.study.declared.example
    if not grid.experiment["example"] or (
        "talkers" not in first.settings and "talkers.count" in forced
    ):
        return []
    try:
        point = grid.example()
        numbers = range(min(combination_count(each.settings) for each in (point, first)))
        labels = ({"example": grid.study.name, "combination": number} for number in numbers)
        return [_cell(grid, point, grid.experiment["example"], each) for each in labels]
    except ValueError as error:
        logging.getLogger("bss").warning("leaving out the figures of the example: %s", error)
        return []


def _cell(grid: Grid, point: Point, compute: str, labels: Row) -> Cell:
    """A setting at its default is no part of an identity, so that new settings change none."""
    counting, combination = (
        ("combinations", "reuse_talkers"),
        {"combination": labels["combination"]},
    )
    settings = without(point.settings, *counting) | combination
    changed = {
        k: v for k, v in point.changed.items() if k not in (*counting, *PATH_KEYS, "metrics")
    }
    plugins = {slot: p.settings for slot, p in point.plugins.items() if p.role != "metric"}
    key, recipe = _checked_scene(_scene_settings(settings))
    shaping = {k: v for k, v in changed.items() if k.partition(".")[0] in SCENE_KEYS} | combination
    if own := point.plugins.get("scene"):
        shaping["scene"] = [source(own.code).splitlines() or own.name, own.parameters]
    return Cell(
        settings=settings,
        paths={key: point.changed[key] for key in PATH_KEYS if key in point.changed},
        plugins=point.plugins | {"compute": grid.plugin("compute", compute)},
        directory=grid.study.places.root,
        scene=key,
        scene_id=recipe.identify(_as_floats(shaping)),
        fingerprint=digest(_as_floats([changed | combination, plugins, compute])),
        labels=labels,
    )


def _as_floats(value: object) -> Settings:
    """So that 20 and 20.0 are one setting."""
    return json.loads(json.dumps(value), parse_int=float)


def _scene_settings(settings: Settings) -> str:
    return json.dumps({key: settings[key] for key in SCENE_KEYS if key in settings})


@remembered
def _checked_scene(settings: str) -> tuple[str, Recipe]:
    """The fingerprint of all that a scene is made from on this machine, and its recipe."""
    recipe = Recipe(json.loads(settings))
    files = [(path.name, file_digest(path)) for path in recipe.files]
    return digest([settings, recipe.identify({}), files, recipe.notes, code_digest()]), recipe


def _labels(point: Point, keys: list[str], combination: int, system: System | None) -> Row:
    room, method, aligner = (point.settings[key] for key in ("room", "method", "aligner"))
    varying = {SHORT_NAMES.get(key, key): point.chosen.get(key) for key in keys}
    labels = {key: value for key, value in varying.items() if not stage(key)}
    labels |= {name: room[name] for name in SHORT_NAMES.values() if name in room}
    labels["combination"] = combination
    if system:
        labels |= {"system": system.name, "method": method["name"]}
        own = point.plugins.get("classifier")
        labels["classifier"] = own.name if own else method["parameters"].get("classifier")
        labels["aligner"] = aligner and aligner["name"]
    labels |= {key: value for key, value in varying.items() if key not in labels}
    return {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in labels.items()}
