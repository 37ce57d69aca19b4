"""Conversations: is the count right, how good is the separation, and who spoke when?"""

from collections.abc import Iterator

import numpy as np

from ...metrics import diarisation_error_rate
from ...metrics.common import best_pairs, decibels, energies
from ...separation import separate
from ...turns import Turn, turns_of
from ..cell import Cell, NotApplicable, Row
from ..presentation.comparison import plots
from ..presentation.exhibits import Table
from ..results import Results
from ..scenes import Scene

__all__ = ["compute", "plots", "tables"]

STEP, RANGE, MAX_PAUSE = 0.01, 30, 0.3  # a dry talker speaks within 30 dB of their loud moments


def compute(cell: Cell, scene: Scene) -> Row:
    """A talker without an output scores 0 dB, as silence would."""
    if scene.speech is None:
        raise NotApplicable("this experiment needs the dry speech, to know who speaks when")
    known = {"reference": scene.reference, "microphones": scene.microphones}
    method, seed = cell.plugins["method"].bind(), cell.settings["seed"]
    result = separate(scene.mixture, scene.sample_rate, method=method, seed=seed, **known)  # type: ignore[arg-type]
    count, truth = len(result.sources), scene.references
    outputs = np.pad(result.sources, ((0, max(0, scene.n_sources - count)), (0, 0)))
    sdr = decibels(energies(truth)[:, None], np.array([energies(outputs - s) for s in truth]))
    return {
        "counted": count,
        "counted_right": float(count == scene.n_sources),
        "image_sdr": sdr[best_pairs(sdr)].mean(),
        "diarisation_error_rate": diarisation_error_rate(true_turns(scene), result.turns or []),
        "audio": outputs,
    }


def true_turns(scene: Scene) -> list[Turn]:
    assert scene.speech is not None
    size = round(STEP * scene.sample_rate)
    powers = np.add.reduceat(scene.speech**2, np.arange(0, scene.speech.shape[1], size), axis=1)
    loud = np.array([np.quantile(row[row > 0], 0.95) for row in powers])
    return turns_of(
        powers > loud[:, None] / 10 ** (RANGE / 10), size / scene.sample_rate, MAX_PAUSE
    )


def tables(results: Results) -> Iterator[Table]:
    """The count's accuracy, SDR and the diarisation error rate, by condition."""
    groups = results.ok.groupby(["system", *results.conditions], sort=False, dropna=False)
    means = groups[["counted_right", "image_sdr", "diarisation_error_rate"]].mean().reset_index()
    readable = means.assign(
        counted_right=100 * means.counted_right,
        diarisation_error_rate=100 * means.diarisation_error_rate,
    )
    headers = {"system": "System", "talkers.count": "Talkers", "image_sdr": "Image SDR (dB)"}
    headers |= {"counted_right": "Counted right (%)", "diarisation_error_rate": "DER (%)"}
    caption = "Means over talker combinations. DER is the diarisation error rate, with no collar."
    yield Table("summary", caption, means, readable.rename(columns=headers))
