"""Who may be talking, frame by frame. The model holds the others silent.

That spares their share of the work, and keeps them from taking a little of everyone else.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ..spatial import DIRECTION_BAND, SPEECH_BAND, bins_in, packed
from ..vectors import unit
from .parameters import Parameters

SYLLABLE = 7  # frames
# A class is active above this share of its usual dominance, and above what chance gives.
ACTIVE, CHANCE = 0.07, 0.005
PHRASE = 19  # frames, to which activity is widened: it covers echoes and short pauses
SAME_PLACE = 0.75  # of `place_likeness`. Most people who sit in one direction stay below it.


def dominance(variances: np.ndarray, parameters: Parameters) -> np.ndarray:
    """(frames, classes): by how much each outweighs all the rest together, over the bins.

    A silent talker gets a small share of many bins, but seldom more than half of any.
    """
    band, count = bins_in(parameters.frequencies, SPEECH_BAND), parameters.n_classes
    heard = slice(count + len(parameters.noise_variances))
    powers = variances[:, heard, band] * parameters.traces()[heard, band]
    shares = powers[:, :count] * (2 / powers.sum(axis=1, keepdims=True))
    return uniform_filter1d(np.maximum(shares, 1).mean(axis=-1) - 1, SYLLABLE, axis=0)


def place_likeness(parameters: Parameters) -> np.ndarray:
    """(classes, classes): cosines of the early sound's covariances, less what is diffuse."""
    size, count = parameters.subspace.whitening.shape[1], parameters.n_classes
    early = np.vstack([part[:, :count, :size, :size] for part in parameters.covariances])
    early = early[bins_in(parameters.frequencies, DIRECTION_BAND)]
    shapes = packed(early) / (np.einsum("fnii->fn", early).real[..., None, None] + 1e-30)
    shapes = unit((shapes - np.eye(size) / size).swapaxes(0, 1).reshape(count, -1))
    return shapes @ shapes.T


def gate_thresholds(variances: np.ndarray, parameters: Parameters) -> np.ndarray:
    """(classes,), from audio in which all speak. Each one's usual dominance sets its own."""
    values = dominance(variances, parameters)
    speaking = (values == values.max(axis=1, keepdims=True)) & (values > CHANCE)
    usual = [np.median([0, *a[b]]) for a, b in zip(values.T, speaking.T, strict=True)]
    return np.maximum(ACTIVE * np.array(usual), CHANCE)


def gate_inactive(
    variances: np.ndarray, parameters: Parameters, known: np.ndarray | None = None
) -> np.ndarray:
    """Zero the variances of inactive classes. One is always active, to take breaths and echoes.

    Where (frames, classes) are `known` to speak, they are active, and none else in their place.
    """
    values = dominance(variances, parameters)
    if known is not None:
        values[known @ (place_likeness(parameters) > SAME_PLACE)] = 0
        values[known] = 1
    active = values > parameters.thresholds
    active[np.arange(len(values)), uniform_filter1d(values, PHRASE, axis=0).argmax(axis=1)] = True
    active = maximum_filter1d(active, PHRASE, axis=0)
    gated = variances.copy()
    gated[:, : parameters.n_classes][~active] = 0
    return gated
