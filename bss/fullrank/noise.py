"""A first estimate of stationary noise, so that it does not take a talker's class."""

from dataclasses import dataclass

import numpy as np

from .subspace import adjoint

QUIET_SHARE = 0.2  # of the frames
STEADY = 0.4  # the 1st percentile of power over the 25th: more in noise, far less in speech
TONAL = 0.35  # the 5th percentile of one bin over the 33rd: 0.13 in noise, near 1 in a hum
AUDIBLE = 2.5  # slots with a lower ratio to the noise are left out of the classification
OVERSUBTRACTION = 2.0


@dataclass(frozen=True)
class Noise:
    covariance: np.ndarray
    """(bins, dimensions, dimensions)."""
    ratios: np.ndarray
    """(bins, frames): each slot's power over the noise's."""

    def audible(self) -> np.ndarray:
        return self.ratios > AUDIBLE

    def speech_shares(self) -> np.ndarray:
        return np.maximum(1 - OVERSUBTRACTION / (self.ratios + 1e-12), 0.03)


def estimate_noise(z: np.ndarray) -> Noise:
    """From the quietest frames of one group's (bins, dimensions, frames) whitened observations.

    When several people talk at once, even those frames hold speech. The estimate is scaled down as
    far as they are unsteady, except in bins that hold a tone throughout.
    """
    _, size, n_frames = z.shape
    power = _smoothed(_inner(z, z))
    levels = (power / (np.sort(power)[:, n_frames // 10, None] + 1e-12)).mean(axis=0)
    quiet = z[..., np.argsort(levels, kind="stable")[: 1 + int(QUIET_SHARE * n_frames)]]
    covariance = quiet @ adjoint(quiet) / quiet.shape[-1]
    loading = 0.01 * np.einsum("fii->f", covariance).real + 1e-9
    covariance += loading[:, None, None] * np.eye(size, dtype=np.float32)
    ratios = _smoothed(_inner(z, np.linalg.inv(covariance) @ z)) / size

    edge = min(3, (n_frames - 1) // 2)  # the first and last frames are partly padding
    rumble = len(z) // 3  # in the lowest group, these bins are steady in any room
    levels = np.sort(ratios[rumble:, edge : n_frames - edge].mean(axis=0))
    steadiness = levels[len(levels) // 100] / (levels[len(levels) // 4] + 1e-12)
    trust = np.clip(steadiness / STEADY, 0.03, 1) ** 4
    own = np.sort(np.abs(z[:, 0, edge : n_frames - edge]) ** 2)
    is_tone = own[:, own.shape[1] // 20] > TONAL * own[:, own.shape[1] // 3]
    trust = np.where(is_tone & (n_frames > 40), np.float32(1), trust)[:, None]
    return Noise(covariance * trust[..., None], ratios / trust)


def _inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a.conj() * b).real.sum(axis=1)


def _smoothed(power: np.ndarray) -> np.ndarray:
    """The mean over 3 x 3 slots."""
    for _ in range(2):
        padded = np.concatenate([power[:1], power, power[-1:]])
        power = (padded[:-2] + padded[1:-1] + padded[2:]).T
    return power / 9
