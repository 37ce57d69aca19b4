"""The usual cell: separate a scene with one method and aligner, and score the result."""

import logging
import time
from typing import Any

from ...methods.registry import find_method
from ...separation import make_task, separate
from ...sync.corrections import Correction
from ...task import NotApplicable, Separation
from ..cell import Cell, Row
from ..scenes import Scene
from ..support.settings import digest
from .files import realigned
from .first_stage import FirstStage
from .scoring import score


def compute(cell: Cell, scene: Scene) -> Row:
    """The scores of one separation."""
    separation, details = run(cell, scene)
    row = score(cell, scene, separation) | details | {"audio": separation}
    if cell.settings["withhold_count"]:
        count = len(separation.sources)
        row = {"counted": count, "counted_right": float(count == scene.n_sources)} | row
    return row


def run(cell: Cell, scene: Scene) -> tuple[Separation, Row]:
    """The cell's separation, with its timing and any diagnostics of its aligner."""
    method, start = cell.plugins["method"], time.perf_counter()
    if method.reads:
        return _read(cell, scene)
    supplied = {"aligner": cell.plugins["aligner"].bind()} if "aligner" in cell.plugins else {}
    if supplied and find_method(method.code).two_stage:
        return first_stage(cell, scene).continue_with(supplied["aligner"])
    if supplied and supplied["aligner"].oracle:
        raise NotApplicable("an oracle aligner works only in a two-stage method: sawada2007, fdica")
    supplied |= _classifier(cell)
    if method.is_oracle:
        supplied["truth"] = scene.references
    unsteered = "directions" in method.accepted and method.parameters.get("directions") is None
    if unsteered and scene.directions is not None:
        if cell.settings["withhold_count"]:
            raise NotApplicable(f"{method.name} needs each talker's direction, and so their number")
        supplied["directions"] = scene.directions.tolist()
    logging.getLogger("bss").addFilter(_is_no_correction)
    try:
        separation = separate(**_inputs(cell, scene), method=method.bind(**supplied))
    finally:
        logging.getLogger("bss").removeFilter(_is_no_correction)
    return separation, {"seconds": time.perf_counter() - start}


def first_stage(cell: Cell, scene: Scene) -> FirstStage:
    """Computed once for cells that differ in their aligner alone."""
    method, inputs = cell.plugins["method"], _inputs(cell, scene)

    def analyse() -> FirstStage:
        start = time.perf_counter()
        options = {key: value for key, value in method.parameters.items() if key != "aligner"}
        needs = find_method(method.code)
        task = make_task(**inputs, method=needs)
        analysis = needs.load("analyse")(task, **options | _classifier(cell))
        return FirstStage(analysis, time.perf_counter() - start, scene.references)

    given = [method.settings, cell.settings.get("classifier"), inputs["seed"], inputs["n_sources"]]
    return scene.shared("first stage", digest(given), analyse)


def _read(cell: Cell, scene: Scene) -> tuple[Separation, Row]:
    sources, delay = realigned(cell.plugins["method"].bind()(scene), scene)
    if len(sources) < scene.n_sources and not cell.settings["withhold_count"]:
        raise ValueError(
            f"{scene.facts['recording']} has {scene.n_sources} talkers and {len(sources)} outputs:"
            " add the missing files, or withhold_count=true if their maker had to count"
        )
    return Separation(sources=sources), {"removed_delay": delay}


def _is_no_correction(record: logging.LogRecord) -> bool:
    """Or every cell with a faulty recorder would print its corrections."""
    return not isinstance(record.msg, Correction)


def _classifier(cell: Cell) -> dict[str, Any]:
    return {"classifier": cell.plugins["classifier"].bind()} if "classifier" in cell.plugins else {}


def _inputs(cell: Cell, scene: Scene) -> dict[str, Any]:
    is_told = not cell.settings["withhold_count"] or any(p.is_oracle for p in cell.plugins.values())
    known = ("mixture", "sample_rate", "reference", "microphones")
    inputs = {name: getattr(scene, name) for name in known}
    return inputs | {"n_sources": scene.n_sources if is_told else None, "seed": cell.method_seed}
