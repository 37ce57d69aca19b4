"""Who may be talking, frame by frame. The model holds the others silent.

That spares their share of the work, and keeps them from taking a little of everyone else.
"""

import numpy as np
from scipy.ndimage import binary_closing, maximum_filter1d, uniform_filter1d

from ..spatial import SPEECH_BAND, bins_in
from .parameters import Parameters

SYLLABLE, PHRASE = 7, 31  # frames
# A class is active above this share of its usual dominance, and above what chance gives.
ACTIVE, CHANCE = 0.07, 0.005
MARGIN, PAUSE = 15, 9  # frames: activity is widened to the first, and then pauses are closed


def dominance(variances: np.ndarray, parameters: Parameters) -> np.ndarray:
    """(frames, classes): by how much each outweighs all the rest together, over the bins.

    A silent talker gets a small share of many bins, but seldom more than half of any.
    """
    band, count = bins_in(parameters.frequencies, SPEECH_BAND), parameters.n_classes
    heard = slice(count + len(parameters.noise_variances))
    powers = variances[:, heard, band] * parameters.traces()[heard, band]
    shares = powers[:, :count] * (2 / powers.sum(axis=1, keepdims=True))
    return uniform_filter1d(np.maximum(shares, 1).mean(axis=-1) - 1, SYLLABLE, axis=0)


def gate_thresholds(variances: np.ndarray, parameters: Parameters) -> np.ndarray:
    """(classes,), from audio in which all speak. Each one's usual dominance sets its own."""
    values = dominance(variances, parameters)
    speaking = (values == values.max(axis=1, keepdims=True)) & (values > CHANCE)
    usual = [np.median([0, *a[b]]) for a, b in zip(values.T, speaking.T, strict=True)]
    return np.maximum(ACTIVE * np.array(usual), CHANCE)


def gate_inactive(
    variances: np.ndarray, parameters: Parameters, known: np.ndarray | bool = False
) -> np.ndarray:
    """Zero the variances of inactive classes. One is always active, to take breaths and echoes."""
    values = dominance(variances, parameters)
    active = (values > parameters.thresholds) | known
    active[np.arange(len(values)), uniform_filter1d(values, PHRASE, axis=0).argmax(axis=1)] = True
    active = maximum_filter1d(active, MARGIN, axis=0)
    active |= binary_closing(active, np.ones((PAUSE, 1), bool))
    gated = variances.copy()
    gated[:, : parameters.n_classes][~active] = 0
    return gated
