"""The usual cell: separate a scene with one method and aligner, and score the result."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from .. import metrics
from ..align import Bins, find_permutations, optimal, permute
from ..align.diagnostics import class_energies, permutation_errors
from ..masks import apply_masks, binary_masks
from ..separation import separate
from ..stft import Stft
from ..task import Separation
from . import plugins
from .cell import Cell, NotApplicable, Row
from .scenes import Scene
from .settings import Settings

TWO_STAGE = ("sawada2007", "fdica")  # they call their aligner once, on bins that it cannot affect
DETERMINED = ("ica", "fdica", "auxiva", "ilrma")


def compute(cell: Cell, scene: Scene) -> Row:
    """The scores of one separation, each the mean over the talkers."""
    separation, details = run(cell, scene)
    return score(separation, scene, cell.settings["metrics"]) | details


def run(cell: Cell, scene: Scene) -> tuple[Separation, Row]:
    """The cell's separation, with its timing, its audio and any diagnostics of its aligner."""
    settings, start = cell.settings, time.perf_counter()
    aligner = settings["aligner"] and _bind("aligner", settings["aligner"])
    if aligner and settings["method"]["target"] in TWO_STAGE:
        separation, details = first_stage(cell, scene).continue_with(aligner)
    else:
        options = {"aligner": aligner} if aligner else {}
        separation = _separate(settings["method"], settings["seed"], scene, **options)
        details = {"seconds": time.perf_counter() - start}
    return separation, details | {"audio": separation.sources}


def score(separation: Separation, scene: Scene, names: list[str]) -> Row:
    """At the reference microphone. The paper's SIR needs the separation's masks or filters."""
    scores = {}
    if "sir_improvement" in names and separation.apply:
        sir = metrics.sir_improvement(scene.images, separation.apply, scene.reference)
        scores |= {
            "sir_improvement": sir.improvement,
            "input_sir": sir.input_sir,
            "output_sir": sir.output_sir,
        }
    if "bss_eval" in names:
        images = _image_scorer(scene)(separation.sources)
        scores |= {f"image_{name}": getattr(images, name) for name in ("sdr", "isr", "sir", "sar")}
    if "si_sdr" in names:
        scores["si_sdr"] = metrics.si_sdr(scene.references, separation.sources).si_sdr
    return {column: np.mean(values) for column, values in scores.items()}


class FirstStage:
    """A two-stage method, stopped before alignment, so that all aligners get the same bins."""

    def __init__(self, scene: Scene, method: Settings, seed: int) -> None:
        self._scene, self._masking = scene, method["target"] == "sawada2007"
        self._separate = partial(_separate, method, seed, scene)
        start = time.perf_counter()
        stft = self._separate(aligner=self._keep_order).stft
        self._seconds = time.perf_counter() - start
        assert stft
        self.stft: Stft = stft
        self.bins = replace(self.bins, truth=stft.forward(_truth(scene)))
        self.optimal = find_permutations(optimal, self.bins)
        self.energies = class_energies(self.bins)

    def continue_with(self, aligner: Callable[[Bins], np.ndarray]) -> tuple[Separation, Row]:
        """What the method returns with this aligner, and how the aligner did."""
        start = time.perf_counter()
        permutations = find_permutations(aligner, self.bins)
        seconds = time.perf_counter() - start
        errors = permutation_errors(permutations, self.optimal, self.energies)
        return self._finish(permutations), {
            "permutation_error_rate": errors.rate,
            "weighted_error_rate": errors.weighted_rate,
            "permutation_errors": errors.wrong,
            "highest_frequency": self.bins.frequencies[-1],
            **self._correlations,
            "aligner_seconds": seconds,
            "seconds": self._seconds + seconds,
        }

    def _keep_order(self, bins: Bins) -> np.ndarray:
        self.bins: Bins = bins
        return np.indices(bins.posteriors.shape[:2])[0]

    def _finish(self, permutations: np.ndarray) -> Separation:
        if not self._masking:
            return self._separate(aligner=lambda bins: permutations)
        masks = binary_masks(permute(self.bins.posteriors, permutations))
        apply = partial(apply_masks, masks, self.stft, self._scene.reference)
        sources = apply(self._scene.mixture)
        return Separation(sources=sources, masks=masks, stft=self.stft, apply=apply)

    @cached_property
    def _correlations(self) -> Row:
        sequences = {"envelope": np.abs(self.bins.separated()), "posterior": self.bins.posteriors}
        return {
            f"{name}_correlation": same_source_correlation(permute(values, self.optimal))
            for name, values in sequences.items()
        }


def first_stage(cell: Cell, scene: Scene) -> FirstStage:
    """Computed once for cells that differ in their aligner alone."""
    return _first_stage(scene, json.dumps(cell.settings["method"]), cell.settings["seed"])


def standardised(sequences: np.ndarray) -> np.ndarray:
    """Zero mean and unit norm along time, which makes rho an inner product."""
    centred = sequences - sequences.mean(axis=-1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-12)


def same_source_correlation(sequences: np.ndarray) -> float:
    """The diagonal of section 4's matrix, averaged over sources and all pairs of different bins."""
    n_sources, n_bins, _ = sequences.shape
    standard = standardised(sequences)
    total = np.square(standard.sum(axis=1)).sum() - np.square(standard).sum()
    return float(total / (n_sources * n_bins * (n_bins - 1)))


def _separate(method: Settings, seed: int, scene: Scene, **options: Any) -> Separation:
    plugin = plugins.load("method", method["target"])
    parameters = method["parameters"] | options
    if plugin.oracle:
        parameters["truth"] = _truth(scene)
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


def _truth(scene: Scene) -> np.ndarray:
    """The references, on the scale at which `separate` hands the mixture to a method."""
    return scene.references / np.abs(scene.mixture).max()


@lru_cache(maxsize=1)
def _first_stage(scene: Scene, method: str, seed: int) -> FirstStage:
    return FirstStage(scene, json.loads(method), seed)


@lru_cache(maxsize=1)
def _image_scorer(scene: Scene) -> metrics.ImageScorer:
    return metrics.ImageScorer(scene.references)
