"""Time-frequency masks, and separation by masking (section 2.2)."""

from functools import partial

import numpy as np

from .stft import Stft
from .task import Separation, Task


def binary_masks(posteriors: np.ndarray) -> np.ndarray:
    """Equation (5): each slot goes to its most probable source, or on a tie to the first of them.

    (sources, bins, frames) to booleans of the same shape.
    """
    masks = posteriors == posteriors.max(axis=0)
    taken = masks[0].copy()
    for mask in masks[1:]:
        mask &= ~taken
        taken |= mask
    return masks


def apply_masks(masks: np.ndarray, stft: Stft, reference: int, signals: np.ndarray) -> np.ndarray:
    """Mask one channel of (channels, samples) signals, giving (sources, samples)."""
    if stft.n_frames(signals.shape[-1]) != masks.shape[-1]:
        raise ValueError("masks apply only to signals as long as the mixture")
    return stft.inverse(stft.forward(signals[reference]), signals.shape[-1], masks)


def separate_by_masks(
    task: Task, stft: Stft, spectrogram: np.ndarray, masks: np.ndarray
) -> Separation:
    """The result of any masking method, from the mixture's spectrogram and the masks."""
    n_samples = task.mixture.shape[-1]
    return Separation(
        sources=stft.inverse(spectrogram[task.reference], n_samples, masks),
        images=stft.inverse(spectrogram, n_samples, masks[:, None]) if task.want_images else None,
        masks=masks,
        stft=stft,
        apply=partial(apply_masks, masks, stft, task.reference),
    )
