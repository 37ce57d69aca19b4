"""Other starts, in case one talker has two classes while two talkers share one.

Two who sit in one direction differ in their echoes. So their class's spatial covariance varies with
who is louder, and we split it along the leading eigenvector of that variation.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import eigsh
from scipy.special import expit

from ..spatial import SPEECH_BAND, bins_in, packed
from ..vectors import unit
from .refinement import Classes, Start

OVERLAP = 3  # frames closer than this share samples, and so vary alike by chance
MAX_SPLITS = 3  # each costs a trial


def splits(
    z: np.ndarray, frequencies: np.ndarray, start: Start, classes: Classes
) -> Iterator[Start]:
    """The two most alike classes are merged, and the one so freed takes half of another."""
    bins = bins_in(frequencies, SPEECH_BAND, step=2)
    z, shapes, shares = z[bins], classes.covariances[bins], classes.posteriors[..., bins]
    likeness = np.einsum("fnij,fmji->nm", shapes, shapes).real
    likeness /= np.sqrt(np.outer(likeness.diagonal(), likeness.diagonal()))
    alike = np.unravel_index(np.triu(likeness, 1).argmax(), likeness.shape)
    freed, merged = sorted(alike, key=lambda n: shares[:, n].sum())
    others = [n for n in range(len(likeness)) if n != freed]
    variations = {n: _variation(z, shapes[:, n], shares[:, n].T) for n in others}
    for n in sorted(others, key=lambda n: -variations[n][0])[:MAX_SPLITS]:
        covariances, activity = start.covariances.copy(), start.activity.copy()
        covariances[:, freed] = covariances[:, n]
        activity[:, merged] += activity[:, freed]
        activity[:, freed] = activity[:, n] * variations[n][1][:, None]
        activity[:, n] -= activity[:, freed]
        yield Start(covariances, activity, handicap=start.handicap)


def _variation(z: np.ndarray, shape: np.ndarray, shares: np.ndarray) -> tuple[float, np.ndarray]:
    """The leading eigenvalue of a class's variation, and each frame's side of it, 0 to 1."""
    identity = np.eye(z.shape[1], dtype=np.float32)
    u = unit(np.linalg.inv(np.linalg.cholesky(shape + 1e-4 * identity)) @ z, 1)
    products, weights = u[:, :, None] * u[:, None].conj(), shares[:, None, None] ** 2
    values = packed(products)
    values -= (values * weights).sum(-1, keepdims=True) / (weights.sum(-1, keepdims=True) + 1e-20)
    deviations = (values * weights).reshape(-1, z.shape[-1])
    apart = np.triu(deviations.T @ deviations, OVERLAP).astype(float)
    (strength,), way = eigsh(apart + apart.T + 1e-9, 1, which="LA", v0=np.ones(len(apart)))
    way = gaussian_filter1d(way[:, 0], 1)
    return strength, expit(2 * way / (way.std() + 1e-12))
