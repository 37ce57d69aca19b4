"""A take that its recorder split into several files."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from ..checks import Signal
from ..vectors import unit
from .patterns import find_patterns
from .tracks import Curve, Track

ORDER = 32  # of the linear predictor
CONTEXT = 1000  # samples to each side of a seam, and so about as many false seams to compare with
NEAR_SEAM = 30.0  # seconds to each side, in which the talkers' places are compared
DETAIL = 15  # bins. What changes within fewer is the room's echoes, and not the direct sound.
BEST_PAIRS = 5  # of segments, one from each file
SAME_PLACES = 2.5  # their likeness over chance: up to 2.3 between rooms, and mostly over 3 in one


@dataclass(frozen=True)
class Joined:
    """(channels, samples) of several signals, end to end."""

    parts: list[Signal]

    @property
    def shape(self) -> tuple[int, int]:
        return self.parts[0].shape[0], sum(part.shape[1] for part in self.parts)

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, samples = key
        start, stop, _ = samples.indices(self.shape[1])
        blocks = []
        for part in self.parts:
            blocks.append(part[:, max(0, start) : max(0, stop)])
            start, stop = start - part.shape[1], stop - part.shape[1]
        return np.hstack(blocks)[channels]


def continues(first: Signal, second: Signal) -> bool:
    """Whether the end of `first` predicts the start of `second` better than its earlier parts do.

    It must also halve the error that silence leaves, since any fade-out comes near to that.
    """
    tails = np.asarray(first[:, max(0, first.shape[1] - CONTEXT) : first.shape[1]], float)
    heads = np.asarray(second[:, :CONTEXT], float)
    if not heads[:, :ORDER].any():  # many recorders begin with digital silence
        return False
    errors = np.sum([_errors(*pair) for pair in zip(tails, heads, strict=True)], axis=0)
    return bool(errors[-1] < min(errors[0] / 2, errors[:-1].min()))


def hear_the_same_places(first: list[Track], second: list[Track]) -> bool:
    """Whether two channels at the end of one file have the patterns of two at another's start."""
    start = max(0, first[0].n_samples - round(NEAR_SEAM * first[0].sample_rate))
    details = []
    for (one, other), at in (first, start), (second, 0):
        values = find_patterns(one, other, Curve.constant(0), at, NEAR_SEAM).values
        details.append(unit(values - uniform_filter1d(values, DETAIL, axis=1)))
    likeness, *chance = (
        np.sort((details[0] @ np.roll(details[1], bins, axis=1).conj().T).real, None)[
            -BEST_PAIRS:
        ].mean()
        for bins in (0, DETAIL // 2 + 1, -DETAIL // 2)
    )
    return bool(likeness > SAME_PLACES * np.abs(chance).max())


def _errors(tail: np.ndarray, head: np.ndarray) -> np.ndarray:
    """Of predicting the start of `head`: from silence, and then from each place in `tail`."""
    scale = np.hstack([tail, head]).std() or 1.0
    tail, head = (tail - tail.mean()) / scale, (head - tail.mean()) / scale
    rows = np.vstack([sliding_window_view(each, ORDER + 1) for each in (tail, head)])
    whitener = np.append(-np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0], 1)
    pasts = np.vstack([np.zeros(ORDER), sliding_window_view(tail, ORDER)])
    seams = np.hstack([pasts, np.tile(head[:ORDER], (len(pasts), 1))])
    errors = sliding_window_view(seams, ORDER + 1, axis=1) @ whitener
    return (errors**2).mean(axis=1) / (np.mean((rows @ whitener) ** 2) + 1e-12)
