"""Frames in which a channel is missing: it dropped out, or its recorder was not running."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation

from ..survey import DROPOUT
from ..vectors import unit

OVERLAP = 3  # frames on each side, which hold part of a gap
LEAST_INTACT = 0.25  # of the frames; with fewer, a gap is rather what that channel is like
UNKNOWN = 3.0  # a missing channel's variance, over the power in its slot


def find_gaps(x: np.ndarray, channels: list[int] | slice = slice(None)) -> np.ndarray:
    """(channels, frames) booleans, for (bins, channels, frames)."""
    levels = np.abs(x[2::8, channels]).sum(axis=0)  # an offset reaches only bins 0 and 1
    levels /= levels.mean(axis=1, keepdims=True) + 1e-30
    gaps = (levels**2 < DROPOUT * levels.max(axis=0) ** 2) & (levels.max(axis=0) > 1e-3)
    return binary_dilation(gaps, np.ones((1, 2 * OVERLAP + 1), bool)) if gaps.any() else gaps


def intact_frames(x: np.ndarray, channels: Sequence[int]) -> np.ndarray:
    """Those without a gap, if enough are. A gap would pass for a talker."""
    intact = ~find_gaps(x, list(channels)).any(axis=0)
    return intact | (intact.mean() < LEAST_INTACT)


@dataclass(frozen=True)
class Gaps:
    """Each missing channel gets a class of loud noise on it alone, and is thus ignored."""

    when: np.ndarray
    """(missing channels, frames) booleans."""
    vectors: np.ndarray
    """(bins, missing channels, dimensions): where each lies in z, at unit norm."""

    @classmethod
    def of(cls, x: np.ndarray, whitening: np.ndarray) -> Gaps:
        used = np.abs(whitening).sum(axis=0) > 0  # the first row holds the reference, which stays
        gaps = find_gaps(x) & (used[1:].any(axis=0) & ~used[0])[:, None]
        vectors = whitening[..., gaps.any(axis=1)].swapaxes(1, 2)
        return cls(gaps[gaps.any(axis=1)], unit(vectors))

    def bridged(self, z: np.ndarray) -> np.ndarray:
        """z with each missing channel as the others predict it. Silence there would look loud."""
        for missing in np.unique(self.when[:, self.when.any(axis=0)], axis=1).T:
            frames, basis = (missing == self.when.T).all(axis=1), self.vectors[:, missing].mT
            z[..., frames] -= basis @ (np.linalg.pinv(basis, rtol=1e-3) @ z[..., frames])
        return z

    def classes(self, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their covariances over one frame, and their variances, for (frames, 1, bins) powers."""
        covariances = self.vectors[..., :, None] * self.vectors[..., None, :].conj()
        return covariances, self.when.T[..., None] * (UNKNOWN * powers)
