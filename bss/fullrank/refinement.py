"""Classification with full-rank classes, under priors that tie the bins together.

Each class is a complex angular central Gaussian (Ito, Araki and Nakatani 2016):
p(z) is proportional to 1 / (det B (z^H B^-1 z)^M) for z of unit norm. The prior of a slot is the
product of two averages of the posteriors: over the frame's nearby bands, and over adjacent slots.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.cholesky import factorise, invert, log_determinant
from ..compiled.groups import complex_lanes, real_lanes, to_lanes
from ..compiled.hermitian import add_scaled, dot, fill, normalise, outer, pack, trace, unpack
from ..compiled.jit import inline, kernel
from ..compiled.lanes import WIDTH, Lanes, exp, log, maximum, neighbours
from ..compiled.threads import map_threads

ITERATIONS_PER_ROUND = 2  # between two exchanges of activity among the groups
BAND_REACH = 3.0  # in groups of bins, each about 330 Hz wide
BROADBAND_SHARE = 0.25
LOCAL_FLOOR = 0.1  # adjacent slots can favour a class, but not rule one out


class Classes(NamedTuple):
    """The classes of one bin, and the kernel's working space. Frames come first."""

    posteriors: Lanes
    covariances: Lanes  # B of each class
    scatters: Lanes
    precisions: Lanes
    terms: Lanes
    product: Lanes
    vector: Lanes


def refine(
    whitened: Sequence[Lanes], covariances: list[np.ndarray], activity: np.ndarray, rounds: int
) -> list[Classes]:
    """Classify each group's (frames, dimensions) observations.

    `covariances` are each group's start, (bins, sources, dimensions, dimensions). `activity` is
    (groups, frames, sources): the mean posteriors so far, in the lowest groups or in all.
    """
    classes = [_start(start, len(whitened[0])) for start in covariances]
    for _ in range(max(rounds, 1)):
        priors = band_priors(activity, len(classes))
        iterations = ITERATIONS_PER_ROUND if rounds else 1

        def run(group: int, priors: np.ndarray = priors, count: int = iterations) -> np.ndarray:
            _iterate(whitened[group], priors[group], classes[group], count)
            return classes[group].posteriors["real"] @ np.full(WIDTH, 1 / WIDTH, np.float32)

        activity = np.array(map_threads(run, range(len(classes))))
    return classes


def _start(covariances: np.ndarray, n_frames: int) -> Classes:
    _, n_sources, size, _ = covariances.shape
    return Classes(
        posteriors=real_lanes(n_frames, n_sources),
        covariances=to_lanes(covariances, axis=0),
        scatters=real_lanes(n_sources, size**2),
        precisions=real_lanes(n_sources, size**2),
        terms=real_lanes(4, n_sources),
        product=real_lanes(size**2),
        vector=complex_lanes(size),
    )


def band_priors(activity: np.ndarray, n_groups: int) -> np.ndarray:
    """Each group's activity, averaged with that of nearby groups and of all."""
    known = np.arange(len(activity))
    distance = np.abs(np.minimum(np.arange(n_groups), known[-1])[:, None] - known)
    nearby = np.maximum(0, 1 - distance / BAND_REACH)
    nearby /= nearby.sum(axis=1, keepdims=True)
    weights = (1 - BROADBAND_SHARE) * nearby + BROADBAND_SHARE / len(known)
    return np.einsum("gh,htn->gtn", weights.astype(np.float32), activity) + np.float32(1e-4)


@kernel
def _iterate(z: Lanes, priors: np.ndarray, classes: Classes, iterations: int) -> None:
    for _ in range(iterations):
        set_precisions(classes)
        expectation(z, priors, classes)
        maximisation(classes)


@inline
def set_precisions(classes: Classes) -> None:
    for n in range(len(classes.covariances)):
        matrix = classes.covariances[n]
        factorise(matrix, 1e-6)
        classes.terms[0, n] = log_determinant(matrix)
        invert(matrix, classes.vector)
        pack(matrix, classes.precisions[n])
        fill(classes.scatters[n], 0.0)


@inline
def expectation(z: Lanes, priors: np.ndarray, classes: Classes) -> None:
    """Update the posteriors frame by frame, and sum P z z^H / (z^H B^-1 z) for each class."""
    n_frames, size = z.shape
    posteriors, terms = classes.posteriors, classes.terms
    log_determinants, distances, scores, previous = terms[0], terms[1], terms[2], terms[3]
    for n in range(len(previous)):
        previous[n] = posteriors[0, n]
    for t in range(n_frames):
        for i in range(size):
            classes.vector[i] = z[t, i]
        normalise(classes.vector)
        outer(classes.vector, classes.product)
        heard = trace(classes.product, size)  # 1, or 0 in a slot that was left out
        best = -1e30
        for n in range(len(scores)):
            distances[n] = maximum(dot(classes.precisions[n], classes.product), 1e-6)
            scores[n] = -heard * (log_determinants[n] + size * log(distances[n]))
            best = maximum(scores[n], best)
        total = 0.0
        for n in range(len(scores)):
            local = 0.5 * posteriors[t, n] + 0.25 * (
                previous[n] + posteriors[min(t + 1, n_frames - 1), n]
            )
            local = 0.4 * local + 0.3 * neighbours(local) + LOCAL_FLOOR
            scores[n] = exp(scores[n] - best) * local * priors[t, n]
            total += scores[n]
        for n in range(len(scores)):
            previous[n] = posteriors[t, n]
            posteriors[t, n] = scores[n] / total
            add_scaled(classes.scatters[n], posteriors[t, n] / distances[n], classes.product)


@inline
def maximisation(classes: Classes) -> None:
    """B is the scatter, scaled to unit trace: the density does not depend on its scale."""
    for n in range(len(classes.scatters)):
        scatter = classes.scatters[n]
        scale = 1.0 / (trace(scatter, len(classes.vector)) + 1e-20)
        for d in range(len(scatter)):
            scatter[d] *= scale
        unpack(scatter, classes.covariances[n])
