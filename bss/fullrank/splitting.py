"""Other starts, in case one talker has two classes while two talkers share one.

Two who sit in one direction differ in their echoes. As first one and then the other is louder,
their class's slots lean one way and then the other, in all bins together.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import eigsh
from scipy.special import expit

from ..spatial import SPEECH_BAND, bins_in, packed
from ..vectors import unit
from .refinement import Classes, Start
from .starts import TIE

OVERLAP = 3  # frames closer than this share samples, and so lean alike by chance
MAX_SPLITS = 3  # each costs a trial


def splits(
    z: np.ndarray, frequencies: np.ndarray, start: Start, classes: Classes
) -> Iterator[Start]:
    """The two most alike classes are merged, and the one so freed takes half of another."""
    bins = bins_in(frequencies, SPEECH_BAND, step=2)
    z, shapes, shares = z[bins], classes.covariances[bins], classes.posteriors[..., bins]
    likeness = np.einsum("fnij,fmji->nm", shapes, shapes).real
    likeness /= np.sqrt(np.outer(likeness.diagonal(), likeness.diagonal()))
    twins = np.unravel_index(np.triu(likeness, 1).argmax(), likeness.shape)
    freed, merged = sorted(twins, key=lambda n: shares[:, n].sum())
    others = [n for n in range(len(likeness)) if n != freed]
    leanings = {n: _leaning(z, shapes[:, n], shares[:, n].T) for n in others}
    for n in sorted(others, key=lambda n: -leanings[n][0])[:MAX_SPLITS]:
        covariances, activity = start.covariances.copy(), start.activity.copy()
        covariances[:, freed] = covariances[:, n]
        activity[:, merged] += activity[:, freed]
        activity[:, freed] = activity[:, n] * leanings[n][1][:, None]
        activity[:, n] -= activity[:, freed]
        yield Start(covariances, activity, handicap=start.handicap + TIE / 2)


def _leaning(z: np.ndarray, shape: np.ndarray, shares: np.ndarray) -> tuple[float, np.ndarray]:
    """How much a class's frames lean, and which way each does, from 0 to 1."""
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
