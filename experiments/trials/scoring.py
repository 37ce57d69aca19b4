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
    if _heard(separation).sum() < scene.n_sources:
        reasons.append("a talker has no output, so scores that forgive a gain take the mixture")
    row = {column: np.mean(values) for column, values in scores.items()}
    return row | ({"message": "; ".join(dict.fromkeys(reasons))} if reasons else {})


def outputs(scene: Scene, separation: Separation) -> np.ndarray:
    """At least one for each talker: whoever was not counted gets silence."""
    missing = scene.n_sources - len(separation.sources)
    return np.pad(separation.sources, ((0, missing), (0, 0))) if missing > 0 else separation.sources


def audible_outputs(scene: Scene, separation: Separation) -> np.ndarray:
    """With the mixture in the place of silence, which has no score that forgives a gain.

    Leaving such a scene out would spare a system its worst failures.
    """
    heard = separation.sources[_heard(separation)]
    return np.vstack([heard, *[scene.mixture[scene.reference]] * (scene.n_sources - len(heard))])


def _heard(separation: Separation) -> np.ndarray:
    return np.asarray(separation.sources.any(axis=1))


def matched(scene: Scene, separation: Separation) -> np.ndarray:
    """A copy of the outputs, in the order of the references that gives the best SI-SDR."""
    return outputs(scene, separation)[matching(scene, separation)]


def matching(scene: Scene, separation: Separation) -> np.ndarray:
    return metrics.si_sdr(scene.references, outputs(scene, separation)).matching


def gain_loss(references: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    """By how many dB each output's SDR would change at the nearest gain that is a right one.

    Any gain is right from Wiener's, which leaves the least error, up to the one that keeps the
    talker at their level.
    """
    shared = np.einsum("kt,kt->k", references, estimates, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.sort([shared / energies(estimates), energies(references) / shared], axis=0)
    mended = np.nan_to_num(np.clip(1, *ends))[:, None] * estimates
    errors = energies(references - estimates), energies(references - mended)
    return np.abs(np.nan_to_num(decibels(*errors)))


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
    found = forgiving = scorer(outputs(scene, separation))
    if _heard(separation).sum() < scene.n_sources:
        forgiving = scorer(audible_outputs(scene, separation))
    return {
        "image_sdr": found.sdr,
        "image_isr": found.isr,
        "image_sir": forgiving.sir,
        "image_sar": found.sar,
        "source_sdr": forgiving.source_sdr,
    }


def _source_sdr(scene: Scene, separation: Separation) -> Row:
    return {"source_sdr": _bss_eval(scene, separation)["source_sdr"]}


def _si_sdr(scene: Scene, separation: Separation) -> Row:
    return {"si_sdr": metrics.si_sdr(scene.references, audible_outputs(scene, separation)).si_sdr}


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
