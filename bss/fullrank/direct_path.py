"""Each talker's direct path: one delay and a slowly varying gain per microphone.

Below a few hundred hertz, where speech has most of its energy, a small array hears little
difference between talkers and the two-stage method often errs. Delays fitted over the whole speech
band carry its good decisions down there, and up to bins that it never classified. No geometry is
needed.
"""

import numpy as np

from ..spatial import peak_delays, steering
from ..vectors import adjoint
from .subspace import Subspace

GAIN_BAND = 1000  # hertz over which gains are averaged
DIRECT_TO_DIFFUSE = 6.0
MISMATCH = 0.03  # of a microphone's power, which no delay explains


def fit_direct_paths(centroids: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """From aligned (sources, channels, bins) centroids to steering vectors at these frequencies."""
    n_known, reach = centroids.shape[-1], round(GAIN_BAND / frequencies[1] / 2)
    phases = steering(
        peak_delays(centroids * centroids[:, :1].conj(), frequencies[1])[0], frequencies
    )
    centres = np.minimum(np.arange(len(frequencies)), n_known - 1)
    low, high = np.clip(centres + np.array([[-reach], [reach]]), 0, n_known - 1)
    cumulative = np.cumsum(np.abs(centroids) ** 2, axis=-1, dtype=float)
    return np.sqrt(cumulative[..., high] - cumulative[..., low]) * phases


def starting_covariances(paths: np.ndarray, subspace: Subspace) -> np.ndarray:
    """(bins, sources, dimensions, dimensions): a direct path plus sound from everywhere."""
    n_channels = subspace.covariance.shape[1]
    diffuse = subspace.covariance * (1 + MISMATCH * (n_channels - 1) * np.eye(n_channels))
    diffuse = subspace.whitening @ diffuse @ adjoint(subspace.whitening)
    diffuse += 1e-6 * np.eye(diffuse.shape[-1])
    paths = subspace.whitening @ paths.T
    norms = np.einsum("fin,fin->fn", paths.conj(), np.linalg.solve(diffuse, paths)).real
    direct = np.einsum("fin,fjn->fnij", paths, paths.conj()) / (norms[..., None, None] + 1e-30)
    return DIRECT_TO_DIFFUSE * direct + diffuse[:, None]
