"""The scores of one separation, at the reference microphone: each the mean over the talkers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ... import metrics
from ...metrics.common import decibels, energies
from ...task import NotApplicable, Separation
from ...turns import Turn, find_turns, turns_of
from ..cell import Cell, Row
from ..scenes import Scene
from .plugins import Plugin

# A dry talker speaks, in steps of 10 ms, while within 30 dB of their loud moments.
STEP, RANGE, MAX_PAUSE = 0.01, 30, 0.3


def score(cell: Cell, scene: Scene, separation: Separation) -> Row:
    """A score that does not exist is left empty, and the row's `message` says why."""
    plugins = {p.name: partial(_own, p) for p in cell.plugins.values() if p.role == "metric"}
    chosen = {name: METRICS[name] for name in METRICS if name in cell.settings["metrics"]}
    scores: Row = {}
    reasons = []
    for metric in (chosen | plugins).values():
        try:
            scores |= metric(scene, separation)
        except NotApplicable as reason:
            reasons.append(str(reason))
    if not (cell.plugins["method"].is_ours and scene.has_images):
        scores["gain_loss"] = gain_loss(scene.references, matched(scene, separation))
    row = {column: np.mean(values) for column, values in scores.items()}
    if np.isnan(list(row.values())).any() and not matched(scene, separation).any(axis=1).all():
        reasons.append("a talker's output is silent, which has no SIR and no scale-invariant score")
    return row | ({"message": "; ".join(dict.fromkeys(reasons))} if reasons else {})


def outputs(scene: Scene, separation: Separation) -> np.ndarray:
    """At least one for each talker: whoever was not counted gets silence."""
    missing = scene.n_sources - len(separation.sources)
    return np.pad(separation.sources, ((0, missing), (0, 0))) if missing > 0 else separation.sources


def matched(scene: Scene, separation: Separation) -> np.ndarray:
    """A copy of the outputs, in the order of the references that gives the best SI-SDR."""
    return outputs(scene, separation)[matching(scene, separation)]


def matching(scene: Scene, separation: Separation) -> np.ndarray:
    return metrics.si_sdr(scene.references, outputs(scene, separation)).matching


def gain_loss(references: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    """By how many dB each output's error would fall at its best gain. Nothing, if it is silent."""
    shared = np.einsum("kt,kt->k", references, estimates, dtype=float)
    least = energies(references) - shared**2 / np.maximum(energies(estimates), np.finfo(float).tiny)
    return np.nan_to_num(decibels(energies(references - estimates), least))


def true_turns(speech: np.ndarray, sample_rate: int) -> list[Turn]:
    size = round(STEP * sample_rate)
    powers = np.add.reduceat(speech**2, np.arange(0, speech.shape[1], size), axis=1)
    loud = np.array([np.quantile(row[row > 0], 0.95) for row in powers])
    return turns_of(powers > loud[:, None] / 10 ** (RANGE / 10), size / sample_rate, MAX_PAUSE)


def _sir_improvement(scene: Scene, separation: Separation) -> Row:
    """The paper's SIR passes each talker's images through that talker's mask or filter."""
    if not separation.apply or not scene.has_images or len(separation.sources) != scene.n_sources:
        return {}
    sir = metrics.sir_improvement(scene.images, separation.apply, scene.reference)
    parts = {"input_sir": sir.input_sir, "output_sir": sir.output_sir}
    return {"sir_improvement": sir.improvement} | parts


def _bss_eval(scene: Scene, separation: Separation) -> Row:
    scorer = scene.shared("scorer", "", lambda: metrics.ImageScorer(scene.references))
    found = scorer(outputs(scene, separation))
    images = {f"image_{name}": getattr(found, name) for name in ("sdr", "isr", "sir", "sar")}
    return images | {"source_sdr": found.source_sdr}


def _source_sdr(scene: Scene, separation: Separation) -> Row:
    return {"source_sdr": _bss_eval(scene, separation)["source_sdr"]}


def _si_sdr(scene: Scene, separation: Separation) -> Row:
    return {"si_sdr": metrics.si_sdr(scene.references, outputs(scene, separation)).si_sdr}


def _diarisation(scene: Scene, separation: Separation) -> Row:
    if scene.speech is None:
        raise NotApplicable("diarisation needs the dry speech, to know who speaks when")
    turns = separation.turns
    if turns is None:
        turns = find_turns(separation.sources, scene.sample_rate)
    truth = true_turns(scene.speech, scene.sample_rate)
    return {"diarisation_error_rate": metrics.diarisation_error_rate(truth, turns)}


def _own(metric: Plugin, scene: Scene, separation: Separation) -> Row:
    values = metric.bind()(scene.references, matched(scene, separation), scene.sample_rate)
    if np.shape(values) not in ((), (scene.n_sources,)) or values is None:
        raise ValueError(f"metric {metric.name} must return a number, or one for each talker")
    return {metric.short_name: values}


METRICS: dict[str, Callable[[Scene, Separation], Row]] = {
    "sir_improvement": _sir_improvement,
    "bss_eval": _bss_eval,
    "source_sdr": _source_sdr,
    "si_sdr": _si_sdr,
    "diarisation": _diarisation,
}
"""Those that need more than the signals, or share their work. All others are plug-ins."""
