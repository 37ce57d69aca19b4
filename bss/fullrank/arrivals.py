"""From which directions sound arrives, for talkers who are seldom alone.

Where a sound begins, its direct path is heard before its echoes. Such slots are modelled as a mixture
of sound from everywhere and of pure delays between the microphones, with weights that change in time.
Delays are added one at a time. Each talker raises the likelihood much; an echo hardly does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft
import scipy.sparse

from ..stft import Stft
from .direct_path import peak_delays
from .noise import above_floor
from .solos import spread
from .subspace import adjoint

WINDOW = 0.032  # seconds: short, to end before most echoes arrive
BAND = 200, 4000  # hertz
MAX_CHANNELS = 6
RISE = 1.5  # in power over the frames just before, at an onset
PATCH = 3  # frames that share their weights
DIRECT_TO_DIFFUSE = 12.0  # in power, at an onset
MISMATCH = 0.03  # of a microphone's power, which no delay explains
CANDIDATES = 32  # patches whose delays are tried for each new talker
MAX_SLOTS = 20_000


@dataclass(frozen=True)
class Arrivals:
    delays: np.ndarray
    """(talkers, channels) in seconds, for all distinct channels."""
    likelihood: float
    """Nats per slot, over sound from everywhere."""
    nearest: float
    """How alike the two most similar directions are, from 0 to 1."""


def pursue(mixture: np.ndarray, sample_rate: float, distinct: Sequence[int]) -> Iterator[Arrivals]:
    """The best single direction, then the best two, and so on."""
    onsets = _Onsets(mixture[list(distinct)], sample_rate)
    delays = np.zeros((0, len(distinct)))
    density = unexplained = np.ones(onsets.count, np.float32)
    while True:
        candidates = onsets.patch_delays(unexplained)
        gains = np.log(0.6 + 0.4 * onsets.densities(candidates) / density) @ onsets.patches
        delays = np.vstack([delays, candidates[gains.clip(0).sum(axis=1).argmax()]])
        weights = np.full(
            (len(delays) + 1, onsets.patches.shape[1]), 1 / (len(delays) + 1), np.float32
        )
        for refits_left in 2, 1, 0:
            densities = np.vstack([np.ones_like(density), onsets.densities(delays)])
            for _ in range(3):
                posteriors = weights.repeat(onsets.per_patch, axis=1) * densities
                density = posteriors.sum(axis=0)
                posteriors /= density
                weights = posteriors @ onsets.patches + np.float32(0.3)
                weights /= weights.sum(axis=0)
            if refits_left:
                delays = onsets.delays_of(posteriors[1:] ** 2)
        unexplained = posteriors[0]
        yield Arrivals(
            delays, float(np.log(density).sum()) / max(1, onsets.count), onsets.nearest(delays)
        )


class _Onsets:
    """The slots in which a sound begins, in order of time."""

    def __init__(self, mixture: np.ndarray, sample_rate: float) -> None:
        stft = Stft.from_seconds(sample_rate, WINDOW, WINDOW / 2)
        hertz = stft.frequencies(sample_rate)[:-1]
        self.hertz = hertz = hertz[hertz < BAND[1]]
        x = stft.forward(mixture)[:, : len(hertz)].swapaxes(0, 1)
        power = (x.real**2 + x.imag**2).sum(axis=1)
        before = (np.roll(power, 2, axis=1) + np.roll(power, 3, axis=1)) / 2
        chosen = above_floor(x, power) & (power > RISE * before) & (hertz[:, None] > BAND[0])
        patch = np.arange(chosen.shape[1]) // PATCH
        chosen &= patch % (1 + chosen.sum() // MAX_SLOTS) == 0
        frames, self.bins = np.nonzero(chosen.T)
        self.count, patch = len(frames), patch[frames]

        self.channels = spread(range(len(mixture)), MAX_CHANNELS)
        u = _unit(
            x[:, self.channels] / (np.linalg.norm(x, axis=(0, 2))[self.channels, None] + 1e-20), 1
        )
        identity = np.eye(len(self.channels))
        diffuse = u @ adjoint(u) / u.shape[-1] * (1 + MISMATCH * identity) + 1e-6 * identity
        self.whitening = np.linalg.inv(np.linalg.cholesky(diffuse)).astype(np.complex64)
        z = _unit(np.einsum("sij,sj->si", self.whitening[self.bins], u[self.bins, :, frames]), 1)
        cross = x[self.bins, :, frames] * x[self.bins, :1, frames].conj()
        self.phases = cross / (np.abs(cross) + np.float32(1e-30))

        size, slots = len(self.channels), np.arange(self.count)
        self.per_patch = np.bincount(patch, minlength=1)
        self.patches = _matrix(
            np.ones(self.count, np.float32), slots, patch, (self.count, len(self.per_patch))
        )
        columns = self.bins[:, None] * size + np.arange(size)
        self.z = _matrix(
            z.conj().ravel(), slots.repeat(size), columns.ravel(), (self.count, len(hertz) * size)
        )
        self.patch = patch

    def densities(self, delays: np.ndarray) -> np.ndarray:
        """(directions, slots): complex angular central Gaussians, over the uniform density."""
        likeness = np.abs(self.z @ self._steering(delays).reshape(-1, len(delays))).T ** 2
        share = np.float32(DIRECT_TO_DIFFUSE / (1 + DIRECT_TO_DIFFUSE))
        return (1 - share) * np.exp(-len(self.channels) * np.log(1 - share * likeness))

    def delays_of(self, weights: np.ndarray) -> np.ndarray:
        """(directions, channels), from each direction's weights over the slots."""
        return peak_delays(self._cross_spectra(weights), self.hertz[1])[0]

    def patch_delays(self, unexplained: np.ndarray) -> np.ndarray:
        """Of the patches in which what is not yet explained comes most clearly from one place."""
        patches, n_bins = len(self.per_patch), len(self.hertz)
        places = self.patch * n_bins + self.bins, np.arange(self.count)
        sums = _matrix(unexplained, *places, (patches * n_bins, self.count)) @ self.phases
        cross = sums.reshape(patches, n_bins, -1).mT
        heights = scipy.fft.irfft(cross[:, 1:], 4 * n_bins).max(axis=-1).sum(axis=-1)
        return peak_delays(cross[np.argsort(-heights, kind="stable")[:CANDIDATES]], self.hertz[1])[
            0
        ]

    def _cross_spectra(self, weights: np.ndarray) -> np.ndarray:
        n_bins = len(self.hertz)
        rows, slots = np.nonzero(weights > 1e-3)
        sums = _matrix(
            weights[rows, slots],
            rows * n_bins + self.bins[slots],
            slots,
            (len(weights) * n_bins, self.count),
        )
        return (sums @ self.phases).reshape(len(weights), n_bins, -1).mT

    def nearest(self, delays: np.ndarray) -> float:
        steering = self._steering(delays)[len(self.hertz) // 4 :]
        return float(np.triu((np.abs(adjoint(steering) @ steering) ** 2).mean(axis=0), 1).max())

    def _steering(self, delays: np.ndarray) -> np.ndarray:
        """(bins, channels, directions), whitened and at unit norm."""
        angles = (-2 * np.pi * self.hertz[:, None, None] * delays[:, self.channels].T).astype(
            np.float32
        )
        return _unit(self.whitening @ (np.cos(angles) + 1j * np.sin(angles)), 1)


def _matrix(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array((values, (rows, columns)), shape)


def _unit(vectors: np.ndarray, axis: int) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=axis, keepdims=True) + np.float32(1e-20))
