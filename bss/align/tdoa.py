"""Alignment by time differences of arrival, the baseline of Sawada, Araki and Makino (2007).

Each source is a set of delays, one per microphone. Classes go to the source whose delays explain
the phases of their centroids, and the delays are fitted to the classes they got, in turn. A fit is
the peak of a cross-correlation, so phases are never unwrapped and any spacing works.
"""

from dataclasses import dataclass

import numpy as np
import scipy.fft

from ..acoustics import SPEED_OF_SOUND
from ..spatial import vertex
from .assignment import assign
from .diagnostics import class_energies
from .interface import Bins, permute

MAX_APERTURE = 5.0  # metres, assumed when the positions are unknown
OVERSAMPLING = 4
STARTS = 3
MAX_ROUNDS = 10


def tdoa(bins: Bins) -> np.ndarray:
    """Cluster the delays between microphones that the classes' centroids imply."""
    energies = class_energies(bins)
    shares = energies / np.where(energies.any(axis=0), energies.sum(axis=0), 1)
    weights = np.sqrt(shares, dtype=np.float32)  # a faint class has an unreliable centroid
    centroids = bins.centroids.swapaxes(1, 2)
    correlator = _Correlator.for_bins(bins)
    n_channels = centroids.shape[-1]
    opposite = [sorted((j, (j + n_channels // 2) % n_channels)) for j in range(n_channels)]
    pairs = list(dict.fromkeys(map(tuple, opposite)))[:STARTS]
    starts = (_find_sources(centroids, weights, pair, correlator) for pair in pairs)
    fits = (_cluster(centroids, weights, steering, correlator) for steering in starts)
    return max(fits, key=lambda fit: fit[0])[1]


@dataclass(frozen=True)
class _Correlator:
    """Fits delays to phases. Here, centroids and steering vectors are (..., bins, channels)."""

    size: int
    lags: np.ndarray

    @classmethod
    def for_bins(cls, bins: Bins) -> _Correlator:
        aperture = MAX_APERTURE
        if bins.microphones is not None:
            aperture = np.linalg.norm(bins.microphones[:, None] - bins.microphones, axis=-1).max()
        size = 2 * OVERSAMPLING * (len(bins.frequencies) - 1)
        reach = min(int(aperture / SPEED_OF_SOUND * size * bins.frequencies[1]) + 2, size // 2 - 2)
        return cls(size, np.arange(-reach, reach + 1))

    def steering(self, spectra: np.ndarray) -> np.ndarray:
        """For each channel of the cross-spectra, the pure delay that is most like it."""
        correlation = scipy.fft.irfft(spectra, self.size, axis=-2)
        peaks = self.lags[correlation[..., self.lags, :].argmax(axis=-2, keepdims=True)]
        around = np.take_along_axis(correlation, peaks + np.arange(-1, 2)[:, None], axis=-2)
        before, top, after = around[..., :1, :], around[..., 1:2, :], around[..., 2:, :]
        delays = (peaks + vertex(before, top, after)) * (2 * np.pi / self.size)
        phases = (delays * np.arange(spectra.shape[-2])[:, None]).astype(np.float32)
        return np.cos(phases) - 1j * np.sin(phases)

    def refit(self, centroids: np.ndarray, weights: np.ndarray, steering: np.ndarray) -> np.ndarray:
        """Better steering vectors, once the present ones have removed each centroid's own phase."""
        return self.steering(centroids * (weights * np.vecdot(centroids, steering))[..., None])


def _find_sources(
    centroids: np.ndarray, weights: np.ndarray, pair: tuple[int, ...], correlator: _Correlator
) -> np.ndarray:
    """Take the strongest delay of a microphone pair, remove its class from each bin, and repeat."""
    weights = weights.copy()
    every_bin = np.arange(weights.shape[1])
    cross = centroids[..., pair[1]] * centroids[..., pair[0]].conj()
    sources = []
    for _ in centroids:
        steering = np.zeros_like(centroids[0])
        steering[:, pair[0]] = 1
        steering[:, pair[1:]] = correlator.steering((weights * cross).sum(axis=0)[:, None])
        for refits_left in 3, 2, 1, 0:
            nearest = (_likeness(centroids, steering) * (weights > 0)).argmax(axis=0), every_bin
            if refits_left:
                steering = correlator.refit(centroids[nearest], weights[nearest], steering)
        weights[nearest] = 0
        sources.append(steering)
    return np.array(sources)


def _cluster(
    centroids: np.ndarray, weights: np.ndarray, steering: np.ndarray, correlator: _Correlator
) -> tuple[float, np.ndarray]:
    """Alternate permutations and delays. Returns how well they fit, and the permutations."""
    best = 0.0
    for _ in range(MAX_ROUNDS):
        scores = weights * _likeness(centroids, steering[:, None])
        permutations = assign(scores)
        fit = float(np.take_along_axis(scores, permutations[:, None], axis=1).sum())
        if fit <= best * (1 + 1e-4):
            break
        best = fit
        chosen = permute(centroids, permutations), permute(weights, permutations)
        steering = correlator.refit(*chosen, steering)
    return fit, permutations


def _likeness(centroids: np.ndarray, steering: np.ndarray) -> np.ndarray:
    return np.abs(np.einsum("...m,...m->...", centroids, steering.conj())) ** 2
