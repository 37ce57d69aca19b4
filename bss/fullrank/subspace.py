"""Whitening: the later stages work on z = W x, whose first entry is the reference channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

PART = 1 << 20  # values conjugated at once, which would else be a copy of the spectrogram
FLOOR = 1e-6  # of a bin's power: weaker directions are not raised to unit variance


@dataclass(frozen=True)
class Subspace:
    """Per-bin matrices, stacked along the first axis as NumPy's linear algebra wants them."""

    covariance: np.ndarray
    """(bins, channels, channels)."""
    whitening: np.ndarray
    """(bins, dimensions, channels)."""
    colouring: np.ndarray
    """(bins, channels, dimensions): the least-squares way back."""

    def whiten(self, spectrogram: np.ndarray) -> np.ndarray:
        """z, as (bins, dimensions, frames)."""
        return self.whitening @ spectrogram[:, : len(self.whitening)].swapaxes(0, 1)


def find_subspace(spectrogram: np.ndarray, distinct: Sequence[int], dimensions: int) -> Subspace:
    """Keep the reference `distinct[0]`, and the strongest directions that it does not explain."""
    x = spectrogram.swapaxes(0, 1)
    parts = np.array_split(x, 1 + x.size // PART)
    sums = np.concatenate([part @ adjoint(part) for part in parts], dtype=complex)
    covariance = sums / x.shape[-1]
    power = np.einsum("fii->f", covariance).real[:, None]
    floor = FLOOR * power + 1e-14 * power.max()
    reference, *others = distinct
    reference_power = covariance[:, reference, reference, None].real + floor

    identity = np.eye(x.shape[1])
    slopes = covariance[:, others, reference] / reference_power
    residual = identity[others] - slopes[..., None] * identity[reference]
    variances, directions = np.linalg.eigh(residual @ covariance @ adjoint(residual))
    components = adjoint(directions) @ residual / np.sqrt(np.abs(variances) + floor)[..., None]
    first = identity[reference] / np.sqrt(reference_power)
    whitening = np.concatenate([first[:, None], components[:, :-dimensions:-1]], axis=1)

    colouring = covariance @ adjoint(whitening)
    colouring[:, reference] = np.sqrt(reference_power) * np.eye(dimensions)[0]
    return Subspace(covariance, whitening.astype(np.complex64), colouring.astype(np.complex64))


def adjoint(matrices: np.ndarray) -> np.ndarray:
    return matrices.conj().swapaxes(-1, -2)
