"""Given the parameters: how loud each class is in a stretch of audio, and the filter for it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..vectors import adjoint
from . import multiframe
from .covariances import shortened
from .gaps import bounded, observe
from .gating import gate_inactive
from .noise import NOISE_MARGIN
from .parameters import Parameters
from .ranges import RANGES
from .variances import LEAST, bin_powers

ROUGH_ITERATIONS = 2
OVERLAP_ITERATIONS = 2, 5  # where talkers overlap: from seldom, to all the time
CONTEXT = 6  # frames around an overlap that its echoes reach
MAX_EXCESS = 4.0  # an output's norm over the mixture's, in a bin that rounding has not ruined


@dataclass(frozen=True)
class Activity:
    """What holds for one stretch alone."""

    variances: np.ndarray
    """v, as (frames, classes, bins). After the classes come the noise and any missing channels."""
    present: np.ndarray
    """(channels, frames) booleans."""


class Fit(NamedTuple):
    parameters: Parameters
    variances: np.ndarray
    log_likelihood: float
    """Nats per time-frequency bin of z, before the last update."""


def iterate(
    z: np.ndarray, parameters: Parameters, variances: np.ndarray, iterations: int, learn: bool
) -> Fit:
    """Update the classes' variances and, with `learn`, the parameters."""
    count, hertz = parameters.n_classes, parameters.frequencies
    variances, covariances, likelihood = multiframe.fit(
        z, hertz, variances, parameters.covariances, count, iterations, learn
    )
    noise = variances[0, count:][: len(parameters.noise_variances)].copy()
    updated = replace(parameters, covariances=covariances, noise_variances=noise)
    return Fit(updated, variances, likelihood)


def infer(
    parameters: Parameters,
    spectrogram: np.ndarray,
    present: np.ndarray,
    known: np.ndarray | None = None,
) -> Activity:
    """Fit the variances to a (channels, bins, frames) spectrogram.

    For `known`, see `gate_inactive`.
    """
    z, extended, of_missing = observe(parameters, spectrogram, present)
    variances = np.hstack([even_variances(z, parameters), of_missing])
    variances = rough_variances(z, extended, variances)
    return Activity(
        _refine_overlaps(z, extended, gate_inactive(variances, extended, known)), present
    )


def even_variances(z: np.ndarray, parameters: Parameters) -> np.ndarray:
    """The classes share the power equally, and the noise keeps its level."""
    count = parameters.n_classes
    variances = bin_powers(z) / (count * parameters.traces() + np.float32(1e-12))
    variances += np.float32(LEAST)
    variances[:, count:] = parameters.noise_variances
    return variances


def rough_variances(z: np.ndarray, parameters: Parameters, variances: np.ndarray) -> np.ndarray:
    """Updated under a model with little reverberation, at a small part of the cost."""
    size, count = z.shape[1], parameters.n_classes
    short = [
        shortened(part, max(1, own.rough_size // size) * size, count)
        for part, own in zip(parameters.covariances, RANGES, strict=False)
    ]
    rough = replace(parameters, covariances=short)
    return iterate(z, rough, variances, ROUGH_ITERATIONS, learn=False).variances


def _refine_overlaps(z: np.ndarray, parameters: Parameters, variances: np.ndarray) -> np.ndarray:
    """Where one talks alone, only noise is to be removed, and rough variances will do."""
    overlaps = (variances[:, : parameters.n_classes, 0] > 0).sum(axis=1) > 1
    if overlaps.any():
        read, kept = (maximum_filter1d(overlaps, n * CONTEXT + 1) for n in (2, 1))
        iterations = round(np.interp(overlaps.mean(), [0, 1], OVERLAP_ITERATIONS))
        fit = iterate(z[..., read], parameters, variances[read], iterations, learn=False)
        variances[kept] = fit.variances[kept[read]]
    return variances


def log_likelihood(
    parameters: Parameters, activity: Activity, spectrogram: np.ndarray, frames: np.ndarray
) -> float:
    """Nats per time-frequency bin of these frames, for their part in the subspace."""
    z, extended, _ = observe(parameters, spectrogram, activity.present)
    whitening = parameters.subspace.whitening.astype(complex)
    jacobian = np.linalg.slogdet(whitening @ adjoint(whitening) / np.pi)[1].mean()
    fit = iterate(z[..., frames], extended, activity.variances[frames], 1, learn=False)
    return fit.log_likelihood + float(jacobian)


def wiener_filter(
    parameters: Parameters, activity: Activity, spectrogram: np.ndarray, channels: list[int]
) -> np.ndarray:
    """(classes, channels, bins, frames), at these channels."""
    dewhitening, count = parameters.subspace.dewhitening[:, channels], parameters.n_classes
    size = dewhitening.shape[-1] if dewhitening[..., 1:].any() else 1  # the reference is z's first
    dewhitening, present = dewhitening[..., :size], activity.present[channels]
    z, extended, _ = observe(parameters, spectrogram, activity.present)
    variances = activity.variances.copy()
    variances[:, count:] *= NOISE_MARGIN
    parts = multiframe.wiener_filter(z, variances, extended.covariances, count, size)
    excess = np.linalg.norm(parts, axis=(1, 3)) / (np.linalg.norm(z[:, :size], axis=(1, 2)) + 1e-20)
    ruined = ~(excess.max(axis=0) < MAX_EXCESS)
    parts[:, :, ruined] = z[ruined, :size].swapaxes(0, 1) / count
    images = np.einsum("fmi,nift->nmft", dewhitening, parts)
    if 1 < size < len(spectrogram):  # what lies outside the subspace is shared out by power
        inside = (dewhitening @ z).swapaxes(0, 1)
        power, noise = np.abs(images) ** 2, np.abs(inside - images.sum(axis=0)) ** 2
        outside = spectrogram[channels, : len(z)] - inside
        images += power / (power.sum(axis=0) + noise + 1e-20) * (outside * present[:, None])
    return bounded(images, spectrogram, present)
