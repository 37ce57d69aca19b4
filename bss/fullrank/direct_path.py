"""Each talker's direct path: one delay and one gain per microphone.

Below a few hundred hertz, where speech has most of its energy, a small array hears little
difference between talkers and the two-stage method often errs. Delays fitted over the whole speech
band carry its good decisions down there, and up to bins that it never classified. No geometry is
needed.
"""

import numpy as np

from ..spatial import peak_delays, steering
from ..vectors import adjoint
from .subspace import Subspace

DIRECT_TO_DIFFUSE = 6.0
MISMATCH = 0.03  # of a microphone's power, which no delay explains


def fit_direct_paths(centroids: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """From aligned (sources, channels, bins) centroids to steering vectors at these frequencies."""
    delays = peak_delays(centroids * centroids[:, :1].conj(), frequencies[1])[0]
    return np.linalg.norm(centroids, axis=-1, keepdims=True) * steering(delays, frequencies)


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
