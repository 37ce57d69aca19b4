"""Whitening: the later stages work on z = W x, whose first entry is the reference channel."""

from dataclasses import dataclass

import numpy as np

from ..vectors import adjoint

PART = 1 << 20  # values conjugated at once, which would else be a copy of the spectrogram
FLOOR = 1e-6  # of a bin's power: weaker directions are not raised to unit variance


@dataclass(frozen=True)
class Subspace:
    """Per-bin matrices, stacked along the first axis as NumPy's linear algebra wants them."""

    covariance: np.ndarray
    """(bins, channels, channels)."""
    whitening: np.ndarray
    """(bins, dimensions, channels)."""
    dewhitening: np.ndarray
    """(bins, channels, dimensions): the least-squares way back."""

    @classmethod
    def of(cls, covariance: np.ndarray, whitening: np.ndarray) -> Subspace:
        """The first row of `whitening` scales the reference channel, which is restored exactly."""
        dewhitening, reference = covariance @ adjoint(whitening), np.abs(whitening[0, 0]).argmax()
        dewhitening[:, reference] = np.eye(whitening.shape[1])[0] / whitening[:, :1, reference]
        return cls(covariance, whitening.astype(np.complex64), dewhitening.astype(np.complex64))

    def whiten(self, spectrogram: np.ndarray) -> np.ndarray:
        """z, as (bins, dimensions, frames)."""
        return self.whitening @ spectrogram[:, : len(self.whitening)].swapaxes(0, 1)


def covariance_of(spectrogram: np.ndarray) -> np.ndarray:
    """(bins, channels, channels)."""
    x = spectrogram.swapaxes(0, 1)
    parts = np.array_split(x, 1 + x.size // PART)
    return np.concatenate([part @ adjoint(part) for part in parts], dtype=complex) / x.shape[-1]


def coherence_of(covariance: np.ndarray) -> np.ndarray:
    """(channels, channels): magnitude-squared, as a mean over the bins."""
    powers = np.einsum("fii->fi", covariance).real
    return (np.abs(covariance) ** 2 / (powers[..., None] * powers[:, None] + 1e-30)).mean(axis=0)


def find_subspace(covariance: np.ndarray, dimensions: int) -> Subspace:
    """Keep channel 0, and the strongest directions that it does not explain."""
    power = np.einsum("fii->f", covariance).real[:, None]
    floor = FLOOR * power + 1e-14 * power.max()
    reference_power = covariance[:, 0, :1].real + floor

    identity = np.eye(covariance.shape[1])
    residual = identity[1:] - (covariance[:, 1:, 0] / reference_power)[..., None] * identity[0]
    variances, directions = np.linalg.eigh(residual @ covariance @ adjoint(residual))
    components = adjoint(directions) @ residual / np.sqrt(np.abs(variances) + floor)[..., None]
    first = identity[0] / np.sqrt(reference_power)
    return Subspace.of(covariance, np.hstack([first[:, None], components[:, :-dimensions:-1]]))
