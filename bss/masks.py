"""Time-frequency masks, and separation by masking (section 2.2)."""

from functools import partial

import numpy as np

from .stft import Stft
from .task import Separation, Task

PIECE = 1 << 18  # values at once, which stay in the cache


def binary_masks(posteriors: np.ndarray) -> np.ndarray:
    """Equation (5): each time-frequency bin goes to its most probable source, or the first such.

    (sources, bins, frames) to booleans of the same shape.
    """
    masks, step = np.empty(posteriors.shape, bool), max(1, PIECE // posteriors[:, :1].size)
    for first in range(0, posteriors.shape[1], step):
        own, part = masks[:, first : first + step], posteriors[:, first : first + step]
        np.equal(part, part.max(axis=0), out=own)
        taken = own[0].copy()
        for mask in own[1:]:
            mask &= ~taken
            taken |= mask
    return masks


def apply_masks(masks: np.ndarray, stft: Stft, reference: int, signals: np.ndarray) -> np.ndarray:
    """Mask one channel of (channels, samples) signals, giving (sources, samples)."""
    if stft.n_frames(signals.shape[-1]) != masks.shape[-1]:
        raise ValueError("masks apply only to signals as long as the mixture")
    return stft.inverse(stft.forward(signals[reference]), signals.shape[-1], masks)


def separate_by_masks(task: Task, stft: Stft, masks: np.ndarray) -> Separation:
    """The result of any masking method."""
    apply, images = partial(apply_masks, masks, stft, task.reference), None
    if task.want_images:
        images = stft.inverse(stft.forward(task.mixture), task.mixture.shape[-1], masks[:, None])
    return Separation(
        sources=apply(task.mixture), images=images, masks=masks, stft=stft, apply=apply
    )
