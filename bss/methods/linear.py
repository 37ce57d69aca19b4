"""What ICA, its relatives and the beamformers share: one demixing matrix per frequency bin.

Stacks of matrices have the bins first, as NumPy's linear algebra wants them.
"""

from functools import partial

import numpy as np

from ..stft import Stft
from ..task import Separation, Task

DITHER = 1e-5
"""Noise, relative to the mixture, that keeps silence and empty bands from being singular."""


def dithered(signals: np.ndarray, seed: int) -> np.ndarray:
    """Signals to fit a model to: in double precision, without offset and with a little noise."""
    centred = signals - signals.mean(axis=-1, keepdims=True, dtype=np.float64)
    noise = np.random.default_rng(seed).standard_normal(signals.shape, np.float32)
    return centred + DITHER * centred.std() * noise


def covariances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The mean of `left right^H` over the frames of two spectrograms, as (bins, rows, columns)."""
    return left.swapaxes(0, 1) @ right.conj().transpose(1, 2, 0) / left.shape[-1]


def transform(matrices: np.ndarray, spectrogram: np.ndarray) -> np.ndarray:
    """Multiply each bin of (columns, bins, frames) by its one of (bins, rows, columns) matrices."""
    return (matrices.astype(spectrogram.dtype) @ spectrogram.swapaxes(0, 1)).swapaxes(0, 1)


def regress(targets: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """The matrices for which `transform(matrices, inputs)` comes closest to `targets`."""
    solution = np.linalg.solve(covariances(inputs, inputs), covariances(inputs, targets))
    return solution.conj().swapaxes(1, 2)


def whitening(spectrogram: np.ndarray, n_components: int) -> np.ndarray:
    """Matrices that give each bin's strongest principal components, at unit power."""
    powers, axes = np.linalg.eigh(covariances(spectrogram, spectrogram))
    powers = np.maximum(powers, np.finfo(powers.dtype).eps * powers[:, -1:])
    return (axes.conj().swapaxes(1, 2) / np.sqrt(powers)[..., None])[:, ::-1][:, :n_components]


def separate_by_filters(
    task: Task, stft: Stft, channels: list[int], demixing: np.ndarray, mixing: np.ndarray
) -> Separation:
    """Demix `channels`, and give each output its scale at the microphones.

    `demixing` is (bins, sources, len(channels)), and `mixing` is (bins, all channels, sources).
    """
    filters = mixing.transpose(1, 0, 2)[..., None] * demixing  # for each microphone
    apply = partial(_filter, stft, channels, filters[task.reference])
    if not task.want_images:
        return Separation(sources=apply(task.mixture), stft=stft, apply=apply)
    images = np.stack([_filter(stft, channels, each, task.mixture) for each in filters], axis=1)
    return Separation(sources=images[:, task.reference], images=images, stft=stft, apply=apply)


def _filter(
    stft: Stft, channels: list[int], matrices: np.ndarray, signals: np.ndarray
) -> np.ndarray:
    return stft.inverse(transform(matrices, stft.forward(signals[channels])), signals.shape[-1])
