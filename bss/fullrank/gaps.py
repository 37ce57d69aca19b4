"""Frames in which a channel is missing: it dropped out, or its recorder was not running.

Each missing channel gets a class of loud noise on it alone, and so the filter ignores it. What it
would have heard is predicted from the others.
"""

from dataclasses import replace

import numpy as np

from ..vectors import unit
from .parameters import Parameters
from .ranges import in_ranges
from .variances import bin_powers

UNKNOWN = 3.0  # a missing channel's variance, over the power in its time-frequency bin


def observe(
    parameters: Parameters, spectrogram: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, Parameters, np.ndarray]:
    """z; the parameters with a class for each missing channel; and those classes' variances."""
    whitening, z = parameters.subspace.whitening, parameters.subspace.whiten(spectrogram)
    channels = ~present.all(axis=1) & whitening.any(axis=(0, 1))
    missing, vectors = ~present[channels], unit(whitening[..., channels].swapaxes(1, 2))
    if not channels.any():
        return z, parameters, np.zeros((z.shape[-1], 0, len(z)), np.float32)
    for together in np.unique(missing[:, missing.any(axis=0)], axis=1).T:
        # The other channels predict these. Silence there would look loud after whitening.
        frames, basis = (together == missing.T).all(axis=1), vectors[:, together].mT
        z[..., frames] -= basis @ (np.linalg.pinv(basis, rtol=1e-3) @ z[..., frames])
    added = in_ranges(vectors[..., :, None] * vectors[..., None, :].conj(), parameters.frequencies)
    covariances = [
        np.hstack([own, np.pad(more, [(0, 0)] * 2 + [(0, own.shape[-1] - more.shape[-1])] * 2)])
        for own, more in zip(parameters.covariances, added, strict=True)
    ]
    variances = missing.T[..., None] * (UNKNOWN * bin_powers(z))
    return z, replace(parameters, covariances=covariances), variances


def bounded(images: np.ndarray, spectrogram: np.ndarray, present: np.ndarray) -> np.ndarray:
    """(classes, channels, bins, frames), where missing no louder than all channels together.

    Someone who talks only in a channel's gaps was never learnt, and may be predicted at any level.
    So the more a prediction overshoots, the fainter it is made.
    """
    frames = ~present.all(axis=0)
    heard = (np.abs(spectrogram[..., frames]) ** 2).sum(axis=(0, 1)) + np.float32(1e-30)
    predicted = (np.abs(images[..., frames]) ** 2).sum(axis=(0, 2)) * ~present[:, frames]
    images[..., frames] *= (heard / np.maximum(predicted, heard))[:, None]
    return images
