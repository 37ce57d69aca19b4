"""Stage one: bin-wise classification (section 3 of Sawada, Araki and Makino 2007).

The kernels below are written for one bin. They hold x x^H as a packed matrix, so that the distance
in (7) and the matrix R of the M-step are real dot products and sums. Those take four frames at a
time, which keeps the arithmetic units busy.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .compiled.cholesky import factorise, forward_substitute
from .compiled.groups import FIXED, from_lanes
from .compiled.hermitian import (
    TINY,
    add_scaled,
    dot,
    fill,
    four_dots,
    normalise,
    outer,
    trace,
    unpack,
)
from .compiled.jit import inline, kernel
from .compiled.lanes import Lanes, abs2, any_exceeds, exp, log, maximum
from .compiled.threads import map_threads

START_VARIANCE = 0.1
MIN_VARIANCE = 1e-6  # single precision cannot resolve smaller distances
WHITENED_PSEUDO_COUNTS = 99.0
LEAST_BAND = 1 << 23  # values of the spectrogram that are read at once


@dataclass(frozen=True)
class Classification:
    """The model (8) of every bin. The order of its classes differs from bin to bin."""

    posteriors: np.ndarray
    """(sources, bins, frames): equation (9)."""
    centroids: np.ndarray
    """(sources, channels, bins): the unit-norm a_i, from the unwhitened data in either variant."""
    variances: np.ndarray
    """(sources, bins): sigma_i^2."""
    weights: np.ndarray
    """(sources, bins): alpha_i."""
    log_likelihood: np.ndarray
    """(bins,): the sum of log p(x | theta) over the frames that are not digital silence."""
    converged: np.ndarray
    """(bins,): whether the last iteration gained under 1e-4 per frame."""


def classify(
    spectrogram: np.ndarray,
    n_sources: int,
    *,
    whitened: bool = False,
    iterations: int = 50,
    seed: int = 0,
) -> Classification:
    """Fit the mixture (7)-(8) to each bin of a (channels, bins, frames) spectrogram by EM.

    `whitened` departs from the 2007 text in three ways: each bin is whitened and normalised again,
    the density has M - 1 dimensions in place of M, and each weight gets 99 pseudo-counts.
    """
    if len(shape := np.shape(spectrogram)) != 3 or shape[0] < 2 or 0 in shape:
        raise ValueError(
            "the spectrogram must be (channels, bins, frames) with at least 2 channels,"
            f" not {shape}"
        )
    if n_sources < 1 or iterations < 0:
        raise ValueError(f"cannot fit {n_sources} classes in {iterations} iterations")
    n_channels, n_bins, n_frames = spectrogram.shape
    draws = np.random.default_rng(seed).random((n_sources, n_bins))
    dimensions = float(n_channels - 1 if whitened else n_channels)
    pseudo_counts = WHITENED_PSEUDO_COUNTS if whitened else 0.0

    posteriors = np.empty((n_sources, n_bins, n_frames), np.float32)
    centroids = np.empty((n_sources, n_channels, n_bins), np.complex64)
    variances, weights = np.empty((2, n_sources, n_bins), np.float32)
    likelihoods = np.empty((2, n_bins), np.float32)

    def classify_group(part: np.ndarray, first: int, own: slice) -> None:
        observations, bins = _rescaled(part[:, own]), slice(first + own.start, first + own.stop)
        x = FIXED.to_lanes(observations.transpose(2, 0, 1), axis=-1)
        samples = _draw_samples(observations, draws[:, bins])
        del observations  # a long recording's are large
        model = _start(samples, n_frames)
        _fit(x, model, whitened, iterations, dimensions, pseudo_counts)
        from_lanes(model.posteriors[:n_frames], posteriors[:, bins].transpose(2, 0, 1), axis=-1)
        from_lanes(model.centroids, centroids[..., bins], axis=-1)
        from_lanes(model.variances, variances[:, bins], axis=-1)
        from_lanes(model.weights, weights[:, bins], axis=-1)
        from_lanes(model.likelihoods, likelihoods[:, bins], axis=-1)

    for band in _bands(n_bins, n_channels * n_frames):
        groups = FIXED.groups(band.stop - band.start)
        map_threads(partial(classify_group, spectrogram[:, band], band.start), groups)
    previous, last = likelihoods
    converged = (last - previous < 1e-4 * n_frames) & (iterations > 0)
    return Classification(posteriors, centroids, variances, weights, last, converged)


def _bands(n_bins: int, bin_size: int) -> Iterator[slice]:
    """The parts in which a deferred spectrogram is read. They shrink as the posteriors fill up."""
    first, step = 0, 2 * FIXED.width
    while first < n_bins:
        size = max(LEAST_BAND // bin_size, (n_bins - first) // 3) // step * step + step
        yield slice(first, first := min(first + size, n_bins))


def _rescaled(observations: np.ndarray) -> np.ndarray:
    """Bring any level within the range of single precision."""
    peak = np.abs(observations).max()
    if not np.isfinite(peak):
        raise ValueError("the spectrogram holds NaN or infinite values")
    return (observations * (1 / max(peak, TINY))).astype(np.complex64, copy=False)


def _draw_samples(observations: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """One observation per class and bin, each from its own equal share of the bin's energy.

    The paper leaves the start open. Loud frames are the likeliest to hold one source alone.
    """
    n_sources, n_bins = draws.shape
    energy = np.cumsum((np.abs(observations) ** 2).sum(axis=0), axis=-1)
    marks = (np.arange(n_sources)[:, None] + draws) / n_sources * energy[:, -1]
    frames = (energy > marks[..., None].astype(np.float32)).argmax(axis=-1)
    return observations[:, np.arange(n_bins), frames].swapaxes(0, 1)


class _Model(NamedTuple):
    """The parameters of one bin, and the kernel's working space. Frames come first here."""

    centroids: Lanes
    variances: Lanes
    weights: Lanes
    posteriors: Lanes
    likelihoods: Lanes  # the last two
    observations: Lanes  # x at unit norm, and whitened if asked
    products: Lanes  # x x^H of four frames: all would not stay in the cache
    scatters: Lanes  # R of each class
    forms: Lanes  # the matrix of each class's log-density
    offsets: Lanes  # and its constant term
    matrix: Lanes
    vector: Lanes


def _start(samples: np.ndarray, n_frames: int) -> _Model:
    n_sources, n_channels, _ = samples.shape
    n_frames += -n_frames % 4  # filled up with silence, which is no evidence
    model = _Model(
        centroids=FIXED.to_lanes(samples, axis=-1),
        variances=FIXED.real(n_sources),
        weights=FIXED.real(n_sources),
        posteriors=FIXED.real(n_frames, n_sources),
        likelihoods=FIXED.real(2),
        observations=FIXED.complex(n_frames, n_channels),
        products=FIXED.real(4, n_channels**2),
        scatters=FIXED.real(n_sources, n_channels**2),
        forms=FIXED.real(n_sources, n_channels**2),
        offsets=FIXED.real(n_sources),
        matrix=FIXED.complex(n_channels, n_channels),
        vector=FIXED.complex(n_channels),
    )
    model.variances["real"][:] = START_VARIANCE
    model.weights["real"][:] = 1 / n_sources
    return model


@kernel
def _fit(
    x: Lanes,
    model: _Model,
    whitened: bool,
    iterations: int,
    dimensions: float,
    pseudo_counts: float,
) -> None:
    observe(x, model, whitened)
    for iteration in range(iterations + 1):
        model.likelihoods[0] = model.likelihoods[1]
        model.likelihoods[1] = expectation(model, dimensions, iteration == iterations)
        if iteration < iterations:
            maximisation(model, dimensions, pseudo_counts)
    if whitened:
        unwhiten_centroids(x, model)


@inline
def observe(x: Lanes, model: _Model, whitened: bool) -> None:
    """Normalise x and the starting centroids to unit norm, and whiten them if asked."""
    covariance = model.scatters[0]
    for t in range(len(x)):
        normalise(x[t])
        add_scaled(model.observations[t], 1.0, x[t])
        outer(x[t], model.products[0])
        add_scaled(covariance, 1.0, model.products[0])
    if whitened:
        unpack(covariance, model.matrix)
        factorise(model.matrix, 1e-6 * len(x))
        for t in range(len(x)):
            forward_substitute(model.matrix, model.observations[t])
            normalise(model.observations[t])
    for i in range(len(model.centroids)):
        if whitened:
            forward_substitute(model.matrix, model.centroids[i])
        normalise(model.centroids[i])


@inline
def set_densities(model: _Model, dimensions: float) -> None:
    """Equation (7): log(alpha p(x)) = offset + x^H form x, with form = (a a^H - I) / sigma^2."""
    n_sources, n_channels = model.centroids.shape
    for i in range(n_sources):
        form, variance = model.forms[i], model.variances[i]
        outer(model.centroids[i], form)
        for j in range(n_channels):
            form[j * n_channels + j] -= 1.0
        precision = 1.0 / variance
        for d in range(len(form)):
            form[d] *= precision
        model.offsets[i] = log(model.weights[i]) - dimensions * log(math.pi * variance)


@inline
def expectation(model: _Model, dimensions: float, keep: bool) -> Lanes:
    """Equations (8) and (9). Returns the log-likelihood, and leaves R ready for the M-step.

    Unless the posteriors are to be kept, all frames use the first rows, which stay in the cache.
    """
    set_densities(model, dimensions)
    clear_scatters(model)
    n_sources, n_channels = model.centroids.shape
    likelihood = 0.0
    for first in range(0, len(model.observations), 4):
        row = first if keep else 0
        set_products(model, first)
        for i in range(n_sources):
            for k, form in enumerate(four_dots(model.forms[i], model.products)):
                model.posteriors[row + k, i] = form
        evidence = 1.0
        for k in range(4):
            sounding = trace(model.products[k], n_channels)  # 1, or 0 in silence
            add_scaled(model.posteriors[row + k], sounding, model.offsets)
            largest, total = softmax(model.posteriors[row + k])
            likelihood += largest
            evidence *= 1.0 + sounding * (total - 1.0)
        likelihood += log(evidence)
        add_to_scatters(model, row)
    return likelihood


@inline
def softmax(values: Lanes) -> tuple[Lanes, Lanes]:
    """Turn logarithms into shares of 1. The sum that they stood for is e^largest times `total`."""
    largest, total = values[0], 0.0
    for i in range(1, len(values)):
        largest = maximum(values[i], largest)
    for i in range(len(values)):
        values[i] = exp(values[i] - largest)
        total += values[i]
    scale = 1.0 / total
    for i in range(len(values)):
        values[i] *= scale
    return largest, total


@inline
def set_products(model: _Model, first: int) -> None:
    for k in range(4):
        outer(model.observations[first + k], model.products[k])


@inline
def clear_scatters(model: _Model) -> None:
    for i in range(len(model.scatters)):
        fill(model.scatters[i], 0.0)


@inline
def add_to_scatters(model: _Model, row: int) -> None:
    """Four terms of R = sum over t of P(C_i | x) x x^H."""
    p, x = model.posteriors, model.products
    for i in range(len(model.scatters)):
        a, b, c, e = p[row, i], p[row + 1, i], p[row + 2, i], p[row + 3, i]
        for d in range(x.shape[1]):
            model.scatters[i, d] += a * x[0, d] + b * x[1, d] + c * x[2, d] + e * x[3, d]


@inline
def maximisation(model: _Model, dimensions: float, pseudo_counts: float) -> None:
    """The a_i, sigma_i^2 and alpha_i that maximise (10)."""
    n_sources, n_channels = model.centroids.shape
    total = 0.0
    for i in range(n_sources):
        count = trace(model.scatters[i], n_channels) + 1e-12  # the posteriors' sum, as |x| = 1
        explained = principal_eigenvector(model, i)
        model.variances[i] = maximum((count - explained) / (dimensions * count), MIN_VARIANCE)
        model.weights[i] = count + pseudo_counts
        total += model.weights[i]
    for i in range(n_sources):
        model.weights[i] /= total


@inline
def principal_eigenvector(model: _Model, i: int) -> Lanes:
    """Move a_i to the leading eigenvector of R by power iteration, and return a^H R a."""
    centroid, image = model.centroids[i], model.vector
    unpack(model.scatters[i], model.matrix)
    for _ in range(100):
        for j in range(len(centroid)):
            image[j] = dot(model.matrix[j], centroid) + 1e-12  # a start of zero must not stay zero
        normalise(image)
        movement = 0.0
        for j in range(len(centroid)):
            movement += abs2(image[j] - centroid[j])
            centroid[j] = image[j]
        if not any_exceeds(movement, 1e-10):
            break
    outer(centroid, model.forms[i])
    return dot(model.forms[i], model.scatters[i])


@inline
def unwhiten_centroids(x: Lanes, model: _Model) -> None:
    """Replace the centroids with those that the same posteriors give on the unwhitened x."""
    for t in range(len(x)):
        fill(model.observations[t], 0.0)
        add_scaled(model.observations[t], 1.0, x[t])
    clear_scatters(model)
    for first in range(0, len(x), 4):
        set_products(model, first)
        add_to_scatters(model, first)
    for i in range(len(model.centroids)):
        principal_eigenvector(model, i)
