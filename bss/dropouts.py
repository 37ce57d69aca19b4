"""When a channel has dropped out, and when it is rightly silent.

A call's track, or a gated microphone, is silent while others talk. So silence is a dropout only
while channels go on sounding that this one otherwise follows.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import label, maximum_filter1d

DROPOUT = 1e-5  # of the other channels' relative power: no place in a room is that much quieter
AUDIBLE = 1e-6  # of their mean power, below which the others are silent too
HISS_RISE = 2.0  # times its median power, which a channel's hiss does not pass
FOLLOWS = 0.5  # correlation of the changes of level: over 0.6 in one room, under 0.1 in a call
STEADY = 1.0  # decibels from step to step: steady noise changes less, and alike everywhere
GATED = 0.2  # of the time, in silences that recur: a loose plug takes less, and a listener more


def find_dropouts(powers: np.ndarray, channels: Sequence[int]) -> np.ndarray:
    """(channels, steps) booleans, for all channels' powers. Only `channels` are compared with."""
    relative = powers / (powers.mean(axis=1, keepdims=True) + 1e-30)
    silent = np.array([_silent(own, relative[channels]) for own in relative])
    longest, heard = np.array([*map(_longest, silent)]), relative >= AUDIBLE
    dropouts, follows = np.zeros_like(silent), np.zeros((len(silent),) * 2, bool)
    for c in (suspects := np.flatnonzero(silent.any(axis=1))):
        others = [other for other in channels if other != c]
        kept = ~longest[c] & heard[others].any(axis=0)  # a recorder may have failed elsewhere
        follows[c, others] = _correlations(relative[c], relative[others], silent[c], kept) > FOLLOWS
    for c in suspects:
        dropouts[c] = _silent(relative[c], relative[channels][(follows | follows.T)[c, channels]])
    recurring = (dropouts & ~longest)[channels].sum(axis=1) / max(1, heard[channels].any(0).sum())
    are_gated = np.sort(recurring)[:2].max() > GATED  # no two are mostly steady
    return dropouts & ~are_gated


def _silent(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Where it is far below the others, or as quiet as it is there."""
    loudest = others.max(axis=0, initial=0)
    far_below = (own < DROPOUT * loudest) & (loudest >= AUDIBLE)
    return far_below | ((own <= HISS_RISE * np.median([0, *own[far_below]])) & (loudest >= AUDIBLE))


def _longest(silent: np.ndarray) -> np.ndarray:
    """The longest run of true values, with the step on each side."""
    spans = label(maximum_filter1d(silent, 3))[0]
    return spans == 1 + np.bincount(spans, minlength=2)[1:].argmax()


def _correlations(
    own: np.ndarray, others: np.ndarray, silent: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """Of its changes of level with each other channel's, in the `kept` steps."""
    levels = 10 * np.log10(np.vstack([own, others]) + DROPOUT)
    changes = np.diff(levels, prepend=levels[:, :1])[:, kept]
    changes[0] *= ~maximum_filter1d(silent, 5)[kept]
    products = changes @ changes.T + STEADY**2 * (kept.sum() + 1)
    return (products[0] / np.sqrt(products[0, 0] * products.diagonal()))[1:]
