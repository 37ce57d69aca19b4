"""The fitted model, as plain arrays. It filters any stretch, and can go on learning from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import multiframe
from .gaps import Gaps
from .noise import sounding_frames
from .subspace import Subspace

ADAPTING_ITERATIONS = 6
MAX_EXCESS = 4.0  # an output's norm over the mixture's, in a bin that rounding has not ruined


@dataclass(frozen=True)
class Model:
    """Where the talkers are, which lasts; and how loud they are in one stretch, which does not."""

    frequencies: np.ndarray
    subspace: Subspace
    covariances: list[np.ndarray]
    """R, as (bins, classes, L M, L M) for each range of frequencies. Noise comes last."""
    n_talkers: int
    variances: np.ndarray
    """v, as (frames, classes, bins)."""
    frames: np.ndarray | slice
    """The frames that `variances` describe; the others are digital silence."""
    log_likelihood: float = np.nan
    """Nats per slot, of the whitened stretch before the last update."""
    gaps: Gaps | None = None

    def adapted(self, spectrogram: np.ndarray) -> "Model":
        """The same talkers in another stretch."""
        frames = sounding_frames(spectrogram)
        x = spectrogram[..., frames]
        gaps = Gaps.of(x.swapaxes(0, 1), self.subspace.whitening)
        z = gaps.bridged(self.subspace.whiten(x))
        model = replace(self.restarted(z, frames), gaps=gaps)
        if len(gaps.when):
            model = model._with(*gaps.classes(slot_powers(z)))
        return model.updated(z, ADAPTING_ITERATIONS, learn=False)

    def filter(self, spectrogram: np.ndarray, reference: int | None) -> np.ndarray:
        """(sources, channels, bins, frames): at the `reference` channel alone, or else at all."""
        colouring = self.subspace.colouring
        if reference is not None:
            colouring = colouring[:, reference : reference + 1, :1]
        n_bins, n_outputs, size = colouring.shape
        x = spectrogram[:, :n_bins, self.frames]
        z = self.subspace.whiten(x)
        z = self.gaps.bridged(z) if self.gaps else z
        parts = multiframe.wiener_filter(z, self.variances, self.covariances, self.n_talkers, size)
        excess = np.linalg.norm(parts[:, 0], axis=-1) / (np.linalg.norm(z[:, 0], axis=-1) + 1e-20)
        ruined = ~(excess.max(axis=0) < MAX_EXCESS)
        parts[:, :, ruined] = z[ruined, :size].swapaxes(0, 1) / self.n_talkers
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

    def _with(self, covariances: np.ndarray, variances: np.ndarray) -> "Model":
        """With more classes, which do not reverberate."""
        parts = np.split(covariances, np.cumsum([len(each) for each in self.covariances[:-1]]))
        joined = [
            np.hstack([own, np.pad(more, [(0, 0)] * 2 + [(0, own.shape[-1] - more.shape[-1])] * 2)])
            for own, more in zip(self.covariances, parts, strict=True)
        ]
        return replace(self, covariances=joined, variances=np.hstack([self.variances, variances]))


def slot_powers(z: np.ndarray) -> np.ndarray:
    """(frames, 1, bins): the squared norm of each observation."""
    return np.ascontiguousarray((z.real**2 + z.imag**2).sum(axis=1).T[:, None])
