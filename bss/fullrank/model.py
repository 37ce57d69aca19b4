"""The fitted model, as plain arrays. It filters any stretch, and can go on learning from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import multiframe
from .noise import sounding_frames
from .subspace import Subspace

ADAPTING_ITERATIONS = 6


@dataclass(frozen=True)
class Model:
    """Where the talkers are, which lasts; and how loud they are in one stretch, which does not."""

    frequencies: np.ndarray
    subspace: Subspace
    covariances: list[np.ndarray]
    """R, as (bins, classes, L M, L M) for each range of frequencies. Noise is the last class."""
    n_talkers: int
    variances: np.ndarray
    """v, as (frames, classes, bins)."""
    frames: np.ndarray | slice
    """The frames that `variances` describe; the others are digital silence."""
    log_likelihood: float = np.nan
    """Nats per slot, of the whitened stretch before the last update."""

    def adapted(self, spectrogram: np.ndarray, learning: int = 0) -> "Model":
        """The same talkers in another stretch. `learning` iterations then move their places too."""
        frames = sounding_frames(spectrogram)
        z = self.subspace.whiten(spectrogram[..., frames])
        model = self.restarted(z, frames).updated(z, ADAPTING_ITERATIONS, learn=False)
        return model.updated(z, learning)

    def filter(self, spectrogram: np.ndarray, reference: int | None) -> np.ndarray:
        """(sources, channels, bins, frames): at the `reference` channel alone, or else at all."""
        colouring = self.subspace.colouring
        if reference is not None:
            colouring = colouring[:, reference : reference + 1, :1]
        n_bins, n_outputs, size = colouring.shape
        x = spectrogram[:, :n_bins, self.frames]
        z = self.subspace.whiten(x)
        parts = multiframe.wiener_filter(z, self.variances, self.covariances, self.n_talkers, size)
        found = np.einsum("fmi,nift->nmft", colouring, parts)
        if n_outputs > size:  # what lies outside the subspace is shared out by power
            power, noise = np.abs(parts[:, :1]) ** 2, np.abs(z[:, 0] - parts[:, 0].sum(0)) ** 2
            found += (
                power / (power.sum(axis=0) + noise + 1e-20) * (x - (colouring @ z).swapaxes(0, 1))
            )
        images = np.zeros((self.n_talkers, n_outputs, *spectrogram.shape[1:]), np.complex64)
        images[:, :, :n_bins, self.frames] = found
        return images

    def reordered(self, order: Sequence[int]) -> "Model":
        """With talker `order[k]` as talker `k`."""
        classes = [*order, *range(self.n_talkers, self.variances.shape[1])]
        covariances = [each[:, classes] for each in self.covariances]
        return replace(self, covariances=covariances, variances=self.variances[:, classes])

    def restarted(self, z: np.ndarray, frames: np.ndarray | slice) -> "Model":
        """For other frames: the talkers share each slot equally, and the noise keeps its level."""
        traces = np.hstack([np.einsum("fnii->nf", each).real for each in self.covariances])
        variances = slot_powers(z) / (self.n_talkers * traces) + np.float32(1e-9)
        variances[:, self.n_talkers :] = self.variances[0, self.n_talkers :]
        return replace(self, variances=variances, frames=frames)

    def updated(self, z: np.ndarray, iterations: int, learn: bool = True) -> "Model":
        """After iterations on z. Without `learn`, only the talkers' variances change."""
        if not iterations:
            return self
        variances, covariances, likelihood = multiframe.fit(
            z, self.frequencies, self.variances, self.covariances, self.n_talkers, iterations, learn
        )
        return replace(
            self, variances=variances, covariances=covariances, log_likelihood=likelihood
        )


def slot_powers(z: np.ndarray) -> np.ndarray:
    """(frames, 1, bins): the squared norm of each observation."""
    return np.ascontiguousarray((z.real**2 + z.imag**2).sum(axis=1).T[:, None])
