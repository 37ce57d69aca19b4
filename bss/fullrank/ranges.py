"""The ranges of frequencies, and how much work each gets.

Speech has most of its energy, and rooms ring longest, in the lowest. Higher up, a larger or longer
fit gains little, and lets the classes drift away from talkers who move.
"""

from typing import NamedTuple

import numpy as np


class Range(NamedTuple):
    top: float
    """Hertz."""
    size: int
    """The most frames times dimensions in a covariance."""
    rough_size: int
    """The same in a rough fit, which keeps at least one frame."""
    effort: float
    """Its share of any number of iterations."""


RANGES = (
    Range(4000 / 3, 24, 9, 1.0),
    Range(4000, 24, 9, 0.45),
    Range(8000, 16, 0, 0.3),
    Range(np.inf, 12, 0, 0.2),
)


def in_ranges(values: np.ndarray, frequencies: np.ndarray) -> list[np.ndarray]:
    """Split (bins, ...) values, whose first bin lies in the lowest range."""
    edges = np.searchsorted(frequencies, [each.top - 1 for each in RANGES[:-1]])
    return [part for part in np.split(values, edges) if len(part)]
