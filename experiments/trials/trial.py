"""The usual cell: separate a scene with one method and aligner, and score the result."""

import time
from typing import Any

import numpy as np

from ... import metrics
from ...separation import make_task, separate
from ...task import NotApplicable, Separation
from ..cell import Cell, Row
from ..scenes import Scene
from ..support.settings import digest
from .first_stage import FirstStage


def compute(cell: Cell, scene: Scene) -> Row:
    """The scores of one separation, each the mean over the talkers."""
    separation, details = run(cell, scene)
    return score(cell, scene, separation) | details


def run(cell: Cell, scene: Scene) -> tuple[Separation, Row]:
    """The cell's separation, with its timing, its audio and any diagnostics of its aligner."""
    method, start = cell.plugins["method"], time.perf_counter()
    supplied = {"aligner": cell.plugins["aligner"].bind()} if "aligner" in cell.plugins else {}
    if supplied and hasattr(method.code, "analyse"):
        separation, details = first_stage(cell, scene).continue_with(supplied["aligner"])
        return separation, details | {"audio": separation.sources}
    if supplied and supplied["aligner"].oracle:
        raise NotApplicable("an oracle aligner works only in a two-stage method: sawada2007, fdica")
    supplied |= _classifier(cell)
    if getattr(method.code, "oracle", False):
        supplied["truth"] = scene.references
    unsteered = "directions" in method.accepted and method.parameters.get("directions") is None
    if unsteered and scene.directions is not None:
        supplied["directions"] = scene.directions.tolist()
    separation = separate(**_inputs(cell, scene), method=method.bind(**supplied))
    return separation, {"seconds": time.perf_counter() - start, "audio": separation.sources}


def score(cell: Cell, scene: Scene, separation: Separation) -> Row:
    """At the reference microphone. The paper's SIR needs the separation's masks or filters."""
    names, scores = cell.settings["metrics"], {}
    if "sir_improvement" in names and separation.apply:
        sir = metrics.sir_improvement(scene.images, separation.apply, scene.reference)
        scores["sir_improvement"] = sir.improvement
        scores |= {"input_sir": sir.input_sir, "output_sir": sir.output_sir}
    if "bss_eval" in names:
        scorer = scene.shared("scorer", "", lambda: metrics.ImageScorer(scene.references))
        images = scorer(separation.sources)
        scores |= {f"image_{name}": getattr(images, name) for name in ("sdr", "isr", "sir", "sar")}
    if "si_sdr" in names:
        scores["si_sdr"] = metrics.si_sdr(scene.references, separation.sources).si_sdr
    for metric in (plugin for plugin in cell.plugins.values() if plugin.role == "metric"):
        values = metric.bind()(scene.references, matched(scene, separation), scene.sample_rate)
        if np.shape(values) not in ((), (scene.n_sources,)) or values is None:
            raise ValueError(f"metric {metric.name} must return a number, or one for each talker")
        scores[metric.short_name] = values
    return {column: np.mean(values) for column, values in scores.items()}


def matched(scene: Scene, separation: Separation) -> np.ndarray:
    """A copy of the outputs, in the order of the references that gives the best SI-SDR."""
    return separation.sources[metrics.si_sdr(scene.references, separation.sources).matching]


def first_stage(cell: Cell, scene: Scene) -> FirstStage:
    """Computed once for cells that differ in their aligner alone."""
    method = cell.plugins["method"]

    def analyse() -> FirstStage:
        start = time.perf_counter()
        options = {key: value for key, value in method.parameters.items() if key != "aligner"}
        options |= _classifier(cell)
        analysis = method.code.analyse(make_task(**_inputs(cell, scene))[0], **options)
        return FirstStage(analysis, time.perf_counter() - start, scene.references)

    key = digest([method.settings, cell.settings.get("classifier")])
    return scene.shared("first stage", key, analyse)


def _classifier(cell: Cell) -> dict[str, Any]:
    return {"classifier": cell.plugins["classifier"].bind()} if "classifier" in cell.plugins else {}


def _inputs(cell: Cell, scene: Scene) -> dict[str, Any]:
    known = ("mixture", "sample_rate", "n_sources", "reference", "microphones")
    return {name: getattr(scene, name) for name in known} | {"seed": cell.settings["seed"]}
