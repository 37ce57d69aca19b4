"""Each talker's direct path: one delay and a slowly varying gain per microphone.

Below a few hundred hertz, where speech has most of its energy, a small array hears little
difference between talkers and the two-stage method often errs. Delays fitted over the whole speech
band carry its good decisions down there, and up to bins that it never classified. No geometry is
needed.
"""

import numpy as np
import scipy.fft

from .subspace import Subspace, adjoint

OVERSAMPLING = 8  # of the cross-correlation, before its peak is interpolated
GAIN_BINS = 96  # gains are averaged over about a kilohertz
DIRECT_TO_DIFFUSE = 6.0
MISMATCH = 0.02  # how far, in relative power, a talker may lie from its direct path


def fit_direct_paths(centroids: np.ndarray, n_bins: int) -> np.ndarray:
    """From aligned (sources, channels, bins) centroids to steering vectors for `n_bins` bins."""
    n_known = centroids.shape[-1]
    size = 2 * OVERSAMPLING * n_known
    correlation = scipy.fft.irfft(centroids * centroids[:, :1].conj(), size)
    peak = np.abs(correlation).argmax(axis=-1)[..., None]
    before, top, after = (
        np.take_along_axis(correlation, (peak + k) % size, -1) for k in (-1, 0, 1)
    )
    curvature = before - 2 * top + after
    lag = peak + np.divide(before - after, 2 * curvature, where=curvature != 0, out=0 * top)
    phases = np.sign(top) * np.exp(-2j * np.pi * lag / size * np.arange(n_bins))  # sign: polarity

    centres = np.minimum(np.arange(n_bins), n_known - 1)
    low, high = np.clip(centres + np.array([[-1], [1]]) * GAIN_BINS // 2, 0, n_known - 1)
    cumulative = np.cumsum(np.abs(centroids) ** 2, axis=-1, dtype=float)
    return np.sqrt(cumulative[..., high] - cumulative[..., low]) * phases


def starting_covariances(steering: np.ndarray, subspace: Subspace) -> np.ndarray:
    """(bins, sources, dimensions, dimensions): a direct path plus sound from everywhere."""
    n_channels = steering.shape[1]
    diffuse = subspace.covariance * (1 + MISMATCH * n_channels * np.eye(n_channels))
    diffuse = subspace.whitening @ diffuse @ adjoint(subspace.whitening)
    diffuse += 1e-6 * np.eye(diffuse.shape[-1])
    paths = subspace.whitening @ steering.T
    norms = np.einsum("fin,fin->fn", paths.conj(), np.linalg.solve(diffuse, paths)).real
    direct = np.einsum("fin,fjn->fnij", paths, paths.conj()) / (norms[..., None, None] + 1e-30)
    return DIRECT_TO_DIFFUSE * direct + diffuse[:, None]
