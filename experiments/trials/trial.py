"""The usual cell: separate a scene with one method and aligner, and score the result."""

import json
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ... import metrics
from ...metrics.projection import Span
from ...separation import separate
from ...task import Separation
from ..cell import Cell, NotApplicable, Row
from ..scenes import Scene
from ..support.files import keep_arrays, load_arrays
from ..support.settings import Settings, digest
from . import plugins
from .first_stage import TWO_STAGE, FirstStage, Masked

DETERMINED = ("ica", "fdica", "auxiva", "ilrma")


def compute(cell: Cell, scene: Scene) -> Row:
    """The scores of one separation, each the mean over the talkers."""
    separation, details = run(cell, scene)
    return score(cell, scene, separation) | details


def run(cell: Cell, scene: Scene) -> tuple[Separation, Row]:
    """The cell's separation, with its timing, its audio and any diagnostics of its aligner."""
    settings, start = cell.settings, time.perf_counter()
    aligner = settings["aligner"] and _bind("aligner", settings["aligner"])
    if aligner and settings["method"]["target"] in TWO_STAGE:
        separation, details = first_stage(cell, scene).continue_with(aligner)
    elif getattr(aligner, "oracle", False):
        raise NotApplicable(f"an oracle aligner works only in {' and '.join(TWO_STAGE)}")
    else:
        options = {"aligner": aligner} if aligner else {}
        separation = _separate(settings["method"], settings["seed"], scene, **options)
        details = {"seconds": time.perf_counter() - start}
    return separation, details | {"audio": separation.sources}


def score(cell: Cell, scene: Scene, separation: Separation) -> Row:
    """At the reference microphone. The paper's SIR needs the separation's masks or filters."""
    names = cell.settings["metrics"]
    scores: dict[str, np.ndarray] = {}
    if "sir_improvement" in names and separation.apply:
        if isinstance(separation, Masked):
            sir = metrics.sir_from_components(scene.references, separation.components())
        else:
            sir = metrics.sir_improvement(scene.images, separation.apply, scene.reference)
        scores |= {
            "sir_improvement": sir.improvement,
            "input_sir": sir.input_sir,
            "output_sir": sir.output_sir,
        }
    if "bss_eval" in names:
        images = _image_scorer(scene, cell.scene)(separation.sources)
        scores |= {f"image_{name}": getattr(images, name) for name in ("sdr", "isr", "sir", "sar")}
    if "si_sdr" in names:
        scores["si_sdr"] = metrics.si_sdr(scene.references, separation.sources).si_sdr
    return {column: np.mean(values) for column, values in scores.items()}


def first_stage(cell: Cell, scene: Scene) -> FirstStage:
    """Computed once for cells that differ in their aligner alone."""
    method = json.dumps(cell.settings["method"])
    return _first_stage(scene, cell.scene, method, cell.settings["seed"])


def _separate(method: Settings, seed: int, scene: Scene, **options: Any) -> Separation:
    plugin = plugins.load("method", method["target"])
    parameters = method["parameters"] | options
    if plugin.oracle:
        parameters["truth"] = scene.references
    steered = "directions" in plugin.parameters and parameters.get("directions") is None
    if steered and scene.directions is not None:
        parameters["directions"] = scene.directions.tolist()
    try:
        return separate(
            scene.mixture,
            scene.sample_rate,
            scene.n_sources,
            method=plugin.bind(method["name"], parameters),
            reference=scene.reference,
            seed=seed,
            microphones=scene.microphones,
        )
    except ValueError as error:
        too_few_channels = method["target"] in DETERMINED and len(scene.mixture) < scene.n_sources
        if too_few_channels or (steered and scene.directions is None):
            raise NotApplicable(str(error)) from None
        raise


def _bind(kind: str, choice: Settings) -> Callable[..., Any]:
    return plugins.load(kind, choice["target"]).bind(choice["name"], choice["parameters"])


@lru_cache(maxsize=1)
def _first_stage(scene: Scene, scene_key: str, method_json: str, seed: int) -> FirstStage:
    method = json.loads(method_json)
    cache = scene.cache and scene.cache / "stages" / f"{digest([scene_key, method])}.npz"
    masking = method["target"] == "sawada2007"
    return FirstStage(scene, partial(_separate, method, seed, scene), masking, cache)


@lru_cache(maxsize=1)
def _image_scorer(scene: Scene, scene_key: str) -> metrics.ImageScorer:
    """Its factorisation is kept, for systems that later sweeps add."""
    path = scene.cache and scene.cache / "scorers" / f"{scene_key}.npz"
    if path and (kept := load_arrays(path)):
        each = map(Span, kept["whiteners"], kept["rotations"])
        whole = Span(kept["joint_whitener"], kept["joint_rotations"])
        return metrics.ImageScorer(scene.references, spans=[*each, whole])
    scorer = metrics.ImageScorer(scene.references)
    if path:
        whiteners, rotations = zip(*scorer.spans, strict=True)
        own = {"whiteners": np.array(whiteners[:-1]), "rotations": np.array(rotations[:-1])}
        keep_arrays(path, own | {"joint_whitener": whiteners[-1], "joint_rotations": rotations[-1]})
    return scorer
