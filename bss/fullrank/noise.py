"""A first estimate of stationary noise, so that it does not take a talker's class."""

from dataclasses import dataclass

import numpy as np

from ..compiled.threads import map_threads
from ..spatial import DIRECTION_BAND, QUIETEST, noise_floor, smoothed
from ..vectors import adjoint
from .pooling import band_size

ABOVE_FLOOR = 4.0  # in power, over the noise floor in each direction: noise seldom gets there
LOADING = 0.01  # of the noise's power, in every direction
STEADY = 0.3  # the 1st percentile of power over the 25th: more in noise, far less in speech
TONAL = 0.35  # the 5th percentile of one bin over the 33rd: 0.13 in noise, near 1 in a hum
NOISE_MARGIN = 2.0  # in power: the noise's bursts reach so far above its mean, and pass for speech
LOUD = 0.1  # a share of the power, in most bins


@dataclass(frozen=True)
class Noise:
    covariance: np.ndarray
    """(bins, dimensions, dimensions)."""
    ratios: np.ndarray
    """(bins, frames): the power over the noise's."""

    def audible(self) -> np.ndarray:
        return self.ratios > NOISE_MARGIN

    def is_loud(self, frequencies: np.ndarray) -> bool:
        """At the reference channel, whose power is 1 in every bin."""
        return bool(np.median(self.covariance[frequencies < DIRECTION_BAND[1], 0, 0].real) > LOUD)

    def speech_shares(self) -> np.ndarray:
        return np.maximum(1 - NOISE_MARGIN / (self.ratios + 1e-12), 0.03)


def above_floor(x: np.ndarray, power: np.ndarray) -> np.ndarray:
    """Where (bins, channels, frames) stand out from their bin's quietest moments with sound."""
    smooth, sounding = smoothed(power), power.any(axis=0)
    if not sounding.any():
        return np.zeros(power.shape, bool)
    quiet = sounding & (smooth <= noise_floor(smooth[:, sounding])[:, None])
    covariance = (x * quiet[:, None]) @ adjoint(x) / np.float32(QUIETEST * sounding.sum())
    return _over_noise(x, covariance, 1e-8 * power.mean() + 1e-30) > ABOVE_FLOOR


def _over_noise(x: np.ndarray, covariance: np.ndarray, least: float) -> np.ndarray:
    """(bins, frames): the power over the noise's, in each direction. `covariance` gets loaded."""
    loading = LOADING * np.einsum("fii->f", covariance).real + least
    covariance += loading[:, None, None] * np.eye(x.shape[1], dtype=np.float32)
    return _inner(x, np.linalg.inv(covariance) @ x) / x.shape[1]


def estimate_noise(z: np.ndarray, frequencies: np.ndarray) -> Noise:
    """For (bins, dimensions, frames) whitened observations, from each band's quietest frames.

    When several people talk at once, even those frames hold speech. The estimate is scaled down as
    far as they are unsteady, except in bins that hold a tone throughout.
    """
    size = band_size(frequencies)
    parts = map_threads(lambda first: _in_band(z[first : first + size]), range(0, len(z), size))
    covariances, ratios, steadiness, tones = zip(*parts, strict=True)
    steady = np.array(steadiness, np.float32)
    steady[0] = steady[:2].max()  # low voices never leave the lowest band
    trust = (np.clip(steady / STEADY, 0.03, 1) ** 4).repeat(size)[: len(z), None]
    trust[np.concatenate(tones)] = 1
    return Noise(np.concatenate(covariances) * trust[..., None], np.concatenate(ratios) / trust)


def _in_band(z: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """The covariance, the ratios, how steady the band's quietest frames are, and its tones."""
    n_frames = z.shape[-1]
    power = _pooled(_inner(z, z))
    levels = (power / (np.sort(power)[:, n_frames // 10, None] + 1e-12)).mean(axis=0)
    quiet = z[..., np.argsort(levels, kind="stable")[: 1 + int(QUIETEST * n_frames)]]
    covariance = quiet @ adjoint(quiet) / quiet.shape[-1]
    ratios = _pooled(_over_noise(z, covariance, 1e-9))

    edge = min(3, (n_frames - 1) // 2)  # the first and last frames are partly padding
    rumble = len(z) // 3  # in the lowest band, these bins are steady in any room
    levels = np.sort(ratios[rumble:, edge : n_frames - edge].mean(axis=0))
    steadiness = levels[len(levels) // 100] / (levels[len(levels) // 4] + 1e-12)
    own = np.sort(np.abs(z[:, 0, edge : n_frames - edge]) ** 2)
    is_tone = own[:, own.shape[1] // 20] > TONAL * own[:, own.shape[1] // 3]
    return covariance, ratios, steadiness, is_tone & (n_frames > 40)


def _inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a.conj() * b).real.sum(axis=1)


def _pooled(power: np.ndarray) -> np.ndarray:
    """The mean over 3 bins by 3 frames."""
    for _ in range(2):
        padded = np.concatenate([power[:1], power, power[-1:]])
        power = (padded[:-2] + padded[1:-1] + padded[2:]).T
    return power / 9
