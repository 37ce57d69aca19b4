"""From which directions sound arrives, for talkers who are seldom alone.

Where a sound begins, its direct path is heard before its echoes. Such time-frequency bins, the
*onsets*, are modelled as a mixture of sound from everywhere and of pure delays between the
microphones, with weights that change in time. Delays are added one by one. A talker raises the
likelihood much; an echo, little.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy.sparse import csr_array

from ..sampling import spread
from ..spatial import (
    DIRECTION_BAND,
    ONSET_WINDOW,
    coarse_stft,
    peak_delays,
    phase_transform,
    steering,
)
from ..vectors import adjoint, unit
from .direct_path import MISMATCH
from .noise import above_floor

MAX_CHANNELS = 6
RISE = 1.5  # in power over the frames just before, at an onset
PATCH = 3  # frames that share their weights
DIRECT_TO_DIFFUSE = 12.0  # in power, at an onset
CANDIDATES = 48  # patches whose delays are tried for each new talker
NEWCOMER = 0.4  # the weight that a candidate is tried at, in the patches where it gains
PSEUDO_COUNT = 0.3  # for each class in a patch, so that no weight is ever zero
MAX_ONSETS = 20_000  # more would only cost time


@dataclass(frozen=True)
class Directions:
    delays: np.ndarray
    """(talkers, channels) in seconds."""
    gains: np.ndarray
    """(talkers, channels), at unit norm."""
    likelihood: float
    """Nats per onset, over sound from everywhere."""
    dominance: float
    """The share of its onsets by which the weakest direction outweighs the rest in its patches."""
    nearest: float
    """How alike the two most similar directions are, from 0 to 1."""


def pursue(samples: np.ndarray, sample_rate: float) -> Iterator[Directions]:
    """The best single direction, then the best two, and so on."""
    onsets = _Onsets(samples, sample_rate)
    delays = np.zeros((0, len(samples)))
    density = unexplained = np.ones(onsets.count, np.float32)
    candidates = first = onsets.patch_delays(unexplained)
    tried = first_tried = onsets.densities(first)
    while True:
        if len(delays):  # the first candidates stay, since an early direction may cover two talkers
            more = onsets.patch_delays(unexplained)
            candidates = np.vstack([first, more])
            tried = np.vstack([first_tried, onsets.densities(more)])
        gained = np.log(tried * (NEWCOMER / density) + (1 - NEWCOMER)) @ onsets.patches
        delays = np.vstack([delays, candidates[gained.clip(0).sum(axis=1).argmax()]])
        n_classes = len(delays) + 1
        weights = np.full((n_classes, len(onsets.per_patch)), 1 / n_classes, np.float32)
        for refits_left in 2, 1, 0:  # EM, for the weights and then the delays
            densities = np.vstack([np.ones_like(density), onsets.densities(delays)])
            for _ in range(3):
                posteriors = weights.repeat(onsets.per_patch, axis=1) * densities
                density = posteriors.sum(axis=0)
                posteriors /= density
                weights = posteriors @ onsets.patches + np.float32(PSEUDO_COUNT)
                weights /= weights.sum(axis=0)
            if refits_left:
                delays = onsets.delays_of(posteriors[1:] ** 2)
        unexplained, likelihood = posteriors[0], float(np.log(density).sum()) / max(1, onsets.count)
        dominance = _least_dominance(posteriors[1:] @ onsets.patches)
        gains = unit(np.sqrt(posteriors[1:] ** 2 @ onsets.shares))
        yield Directions(delays, gains, likelihood, dominance, onsets.nearest(delays))


def _least_dominance(counts: np.ndarray) -> float:
    """From each direction's onsets in each patch. An echo never prevails over its own talker."""
    runner_up = np.sort(counts, axis=0)[-2] if len(counts) > 1 else 0
    return float(((counts - runner_up).clip(0).sum(axis=1) / (counts.sum(axis=1) + 1e-9)).min())


class _Onsets:
    """The time-frequency bins in which a sound begins, in order of time."""

    def __init__(self, samples: np.ndarray, sample_rate: float) -> None:
        stft = coarse_stft(sample_rate, ONSET_WINDOW)
        hertz = stft.frequencies(sample_rate)[:-1]
        self.hertz = hertz = hertz[hertz < DIRECTION_BAND[1]]
        x = stft.forward(samples, len(hertz)).swapaxes(0, 1)
        power = (x.real**2 + x.imag**2).sum(axis=1)
        before = (np.roll(power, 2, axis=1) + np.roll(power, 3, axis=1)) / 2
        chosen = (
            above_floor(x, power) & (power > RISE * before) & (hertz[:, None] > DIRECTION_BAND[0])
        )
        patch = np.arange(chosen.shape[1]) // PATCH
        chosen &= patch % (1 + chosen.sum() // MAX_ONSETS) == 0
        frames, self.bins = np.nonzero(chosen.T)
        self.count, patch = len(frames), patch[frames]

        self.channels = spread(range(len(samples)), MAX_CHANNELS)
        u = unit(x[:, self.channels], 1)
        identity = np.eye(len(self.channels))
        diffuse = u @ adjoint(u) / u.shape[-1] * (1 + MISMATCH * identity) + 1e-6 * identity
        self.whitening = np.linalg.inv(np.linalg.cholesky(diffuse)).astype(np.complex64)
        z = unit(np.einsum("sij,sj->si", self.whitening[self.bins], u[self.bins, :, frames]), 1)
        self.shares = np.abs(unit(x[self.bins, :, frames])) ** 2
        self.phases = phase_transform(x[self.bins, :, frames] * x[self.bins, :1, frames].conj())

        # Sparse matrices sum over the onsets of each patch, and pick each one's steering vector.
        size, onsets = len(self.channels), np.arange(self.count)
        self.patch, self.per_patch = patch, np.bincount(patch, minlength=1)
        ones = np.ones(self.count, np.float32)
        self.patches = csr_array((ones, (onsets, patch)), (self.count, len(self.per_patch)))
        places = onsets.repeat(size), (self.bins[:, None] * size + np.arange(size)).ravel()
        self.z = csr_array((z.conj().ravel(), places), (self.count, len(hertz) * size))

    def densities(self, delays: np.ndarray) -> np.ndarray:
        """(directions, onsets): complex angular central Gaussians, over the uniform density."""
        likeness = np.abs(self.z @ self._steering(delays).reshape(-1, len(delays))).T ** 2
        share = np.float32(DIRECT_TO_DIFFUSE / (1 + DIRECT_TO_DIFFUSE))
        return (1 - share) * np.exp(-len(self.channels) * np.log(1 - share * likeness))

    def delays_of(self, weights: np.ndarray) -> np.ndarray:
        """(directions, channels), from each direction's weights over the onsets."""
        rows, onsets = np.nonzero(weights > 1e-3)
        cross = self._cross_spectra(weights[rows, onsets], rows, onsets, len(weights))
        return peak_delays(cross, self.hertz[1])[0]

    def patch_delays(self, unexplained: np.ndarray) -> np.ndarray:
        """Of the patches in which what is not yet explained comes most clearly from one place."""
        onsets = np.arange(self.count)
        cross = self._cross_spectra(unexplained, self.patch, onsets, len(self.per_patch))
        heights = scipy.fft.irfft(cross[:, 1:], 4 * len(self.hertz)).max(axis=-1).sum(axis=-1)
        clearest = np.argsort(-heights, kind="stable")[:CANDIDATES]
        return peak_delays(cross[clearest], self.hertz[1])[0]

    def _cross_spectra(
        self, weights: np.ndarray, rows: np.ndarray, onsets: np.ndarray, n_rows: int
    ) -> np.ndarray:
        """(rows, channels, bins): each of these onsets' phases, weighted, added to its row."""
        n_bins = len(self.hertz)
        places = rows * n_bins + self.bins[onsets], onsets
        sums = csr_array((weights, places), (n_rows * n_bins, self.count)) @ self.phases
        return sums.reshape(n_rows, n_bins, -1).mT

    def nearest(self, delays: np.ndarray) -> float:
        paths = self._steering(delays)[len(self.hertz) // 4 :]
        return float(np.triu((np.abs(adjoint(paths) @ paths) ** 2).mean(axis=0), 1).max())

    def _steering(self, delays: np.ndarray) -> np.ndarray:
        """(bins, channels, directions), whitened and at unit norm."""
        return unit(self.whitening @ steering(delays[:, self.channels], self.hertz).T, 1)
