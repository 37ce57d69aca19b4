"""The permutation problem once more, for a fit that no direct path has tied across frequencies.

Its outputs are far cleaner than the masks from which it started. They are aligned by their onsets,
which reverberation smears least.
"""

from dataclasses import replace

import numpy as np

from ..align import Bins, permute, regional
from . import multiframe
from .inference import Fit
from .ranges import in_ranges

RISE_FRAMES = 2  # over which an onset is measured
FLOOR = 0.02  # of a bin's mean power: what rises below this is noise


def realigned(z: np.ndarray, fit: Fit) -> Fit:
    """The same fit, with its classes in one order in all bins."""
    parameters, variances = fit.parameters, fit.variances.copy()
    count, hertz = parameters.n_classes, parameters.frequencies
    outputs = multiframe.wiener_filter(z, variances, parameters.covariances, count, z.shape[1])
    powers = (np.abs(outputs) ** 2).sum(axis=1)
    levels = np.log(powers / (powers.sum(axis=0).mean(axis=-1, keepdims=True) + 1e-20) + FLOOR)
    rises = (levels - np.roll(levels, RISE_FRAMES, axis=-1)).clip(0)
    unused = np.empty((0, 0, 0))
    orders = regional(
        Bins(
            posteriors=rises - rises.mean(axis=0),
            centroids=unused,
            spectrogram=unused,
            frequencies=hertz,
        )
    )
    variances[:, :count] = permute(variances[:, :count].transpose(1, 2, 0), orders).transpose(
        2, 0, 1
    )
    covariances = [part.copy() for part in parameters.covariances]
    for part, order in zip(covariances, in_ranges(orders.T, hertz), strict=True):
        part[:, :count] = np.take_along_axis(part, order[..., None, None], axis=1)
    return fit._replace(
        parameters=replace(parameters, covariances=covariances), variances=variances
    )
