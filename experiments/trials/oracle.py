"""The ideal binary mask: a point of comparison for blind methods, and not one of them."""

import numpy as np

from ...masks import binary_masks, separate_by_masks
from ...stft import Stft
from ...task import Separation, Task


def ideal_mask(
    task: Task, *, truth: np.ndarray, window: float = 0.128, hop: float = 0.032
) -> Separation:
    """Give each time-frequency bin to the source that is loudest there. Knows the sources."""
    stft = Stft.from_seconds(task.sample_rate, window, hop)
    masks = binary_masks(np.abs(stft.forward(truth)))
    return separate_by_masks(task, stft, masks)


ideal_mask.oracle = True  # type: ignore[attr-defined]
