"""Where a peak lies between samples."""

import numpy as np


def vertex(before: np.ndarray, top: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The offset, in samples, of the top of the parabola through a maximum and its neighbours."""
    return ((before - after) / np.minimum(2 * (before - 2 * top + after), -1e-30)).clip(-1, 1)
