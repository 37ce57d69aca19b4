"""Classification with full-rank classes, under priors that tie the bins together.

Each class is a complex angular central Gaussian (Ito, Araki and Nakatani 2016):
p(z) is proportional to 1 / (det B (z^H B^-1 z)^M) for z of unit norm. The prior is the product of
two averages of the posteriors: over the frame's nearby bands, and over adjacent frames and bins.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..compiled.cholesky import factorise, invert, log_determinant
from ..compiled.groups import NATIVE, from_lanes
from ..compiled.hermitian import add_scaled, dot, fill, normalise, outer, pack, trace, unpack
from ..compiled.jit import inline, kernel
from ..compiled.lanes import Lanes, exp, log, maximum
from ..compiled.threads import map_threads
from .pooling import band_means, band_size, nearby_bands, pooled

ITERATIONS_PER_ROUND = 2  # between two updates of the bands' activity
NEIGHBOUR_WEIGHT = 0.27  # of each adjacent frame and bin
LOCAL_FLOOR, BAND_FLOOR = 0.1, 1e-4  # the priors can favour a class, but not rule one out


class Start(NamedTuple):
    covariances: np.ndarray
    """(bins, classes, dimensions, dimensions), of the whitened observations."""
    activity: np.ndarray
    """(frames, classes, bands): each one's share of the lowest bands, or of all."""
    allowed: np.ndarray | None = None
    """(frames, classes) booleans, if it is known who speaks when. Other frames are learnt last."""
    handicap: float = 0.0
    """Nats per time-frequency bin by which it must beat other starts."""


@dataclass(frozen=True)
class Classes:
    posteriors: np.ndarray
    """(frames, classes, bins)."""
    covariances: np.ndarray
    """B, as (bins, classes, dimensions, dimensions)."""


class _Work(NamedTuple):
    """One bin's classes, and the kernel's scratch space."""

    covariances: Lanes
    scatters: Lanes
    precisions: Lanes
    log_determinants: Lanes
    distances: Lanes
    scores: Lanes
    product: Lanes
    vector: Lanes


def refine(z: np.ndarray, frequencies: np.ndarray, start: Start, rounds: int) -> Classes:
    """Classify (bins, dimensions, frames) observations. The start may cover more bins."""
    covariances, activity = start.covariances, start.activity
    (n_bins, size, n_frames), n_classes = z.shape, covariances.shape[1]
    observations = map_threads(
        lambda bins: NATIVE.to_lanes(z[bins].T, axis=-1), NATIVE.groups(n_bins)
    )
    works = [_work(covariances[bins]) for bins in NATIVE.groups(n_bins)]
    posteriors = NATIVE.padded(n_frames, n_classes, n_bins)
    width = band_size(frequencies)

    def iterate(group: int) -> None:
        _iterate(observations[group], NATIVE.view(posteriors, group), works[group])

    posteriors[..., n_bins:] = 1
    for iteration in range(max(1, ITERATIONS_PER_ROUND * rounds)):
        known = posteriors[..., :n_bins]
        if iteration % ITERATIONS_PER_ROUND == 0:
            activity = band_means(known, frequencies) if iteration else activity
            nearby = nearby_bands(activity, -(-n_bins // width)) + np.float32(BAND_FLOOR)
            nearby = nearby.repeat(width, axis=-1)[..., :n_bins]
        priors = pooled(known, NEIGHBOUR_WEIGHT, NEIGHBOUR_WEIGHT)
        priors += np.float32(LOCAL_FLOOR)
        np.multiply(priors, nearby, out=known)
        map_threads(iterate, range(len(works)))
    shapes = np.empty((n_bins, n_classes, size, size), np.complex64)
    for bins, work in zip(NATIVE.groups(n_bins), works, strict=True):
        from_lanes(work.covariances, shapes[bins], axis=0)
    return Classes(posteriors[..., :n_bins], shapes)


def _work(covariances: np.ndarray) -> _Work:
    _, n_classes, size, _ = covariances.shape
    return _Work(
        covariances=NATIVE.to_lanes(covariances, axis=0),
        scatters=NATIVE.real(n_classes, size**2),
        precisions=NATIVE.real(n_classes, size**2),
        log_determinants=NATIVE.real(n_classes),
        distances=NATIVE.real(n_classes),
        scores=NATIVE.real(n_classes),
        product=NATIVE.real(size**2),
        vector=NATIVE.complex(size),
    )


@kernel
def _iterate(z: Lanes, shares: Lanes, work: _Work) -> None:
    """`shares` holds the priors, in any scale, and is left with the posteriors."""
    set_precisions(work)
    expectation(z, shares, work)
    maximisation(work)


@inline
def set_precisions(classes: _Work) -> None:
    for n in range(len(classes.covariances)):
        matrix = classes.covariances[n]
        factorise(matrix, 1e-6)
        classes.log_determinants[n] = log_determinant(matrix)
        invert(matrix, classes.vector)
        pack(matrix, classes.precisions[n])
        fill(classes.scatters[n], 0.0)


@inline
def expectation(z: Lanes, shares: Lanes, work: _Work) -> None:
    """Update the posteriors, and sum P z z^H / (z^H B^-1 z) for each class."""
    (n_frames, size), distances, scores = z.shape, work.distances, work.scores
    for t in range(n_frames):
        for i in range(size):
            work.vector[i] = z[t, i]
        normalise(work.vector)
        outer(work.vector, work.product)
        heard = trace(work.product, size)  # 1, or 0 where z was left out
        best = -1e30
        for n in range(len(scores)):
            distances[n] = maximum(dot(work.precisions[n], work.product), 1e-6)
            scores[n] = -heard * (work.log_determinants[n] + size * log(distances[n]))
            best = maximum(scores[n], best)
        total = 0.0
        for n in range(len(scores)):
            scores[n] = exp(scores[n] - best) * shares[t, n]
            total += scores[n]
        for n in range(len(scores)):
            shares[t, n] = scores[n] / total
            add_scaled(work.scatters[n], shares[t, n] / distances[n], work.product)


@inline
def maximisation(classes: _Work) -> None:
    """B is the scatter, scaled to unit trace: the density does not depend on its scale."""
    for n in range(len(classes.scatters)):
        scatter = classes.scatters[n]
        scale = 1.0 / (trace(scatter, len(classes.vector)) + 1e-20)
        for d in range(len(scatter)):
            scatter[d] *= scale
        unpack(scatter, classes.covariances[n])
