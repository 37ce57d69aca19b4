"""Fit the model from one start."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .covariances import spread
from .gating import gate_inactive, gate_thresholds
from .inference import Fit, even_variances, iterate, rough_variances
from .observations import Observations
from .options import Options
from .parameters import Parameters
from .ranges import RANGES, in_ranges
from .realignment import realigned
from .refinement import Classes, Start, refine
from .variances import LEAST, bin_powers

SINGLE_FRAME_ITERATIONS, RESTART_ROUNDS = 2, 2  # more drift towards a worse fit, without echoes
EARLY_SHARE = 0.6  # of the iterations come before it is decided who is silent when
LONGER = 1.7  # times the iterations for talkers who are slow to part; loud noise would creep in
REALIGNMENTS = 3  # each stage of the fit leaves cleaner outputs to align
SPACED_SPAN = 1.5  # times the span, for microphones that share more of the echoes than of the rest


def classified(data: Observations, start: Start, n_bins: int | None, rounds: int) -> Classes:
    """What is audible in the lowest bins."""
    speech = data.z[:n_bins] * data.audible[:n_bins, None]
    return refine(speech, data.frequencies[:n_bins], start, rounds)


def fit_model(data: Observations, start: Start, options: Options, longer: bool) -> Fit:
    """In stages, if the start knows who is silent when, or has no direct paths to tie its bins."""
    if longer and not (data.noise and data.noise.is_loud(data.frequencies)):
        options = replace(options, iterations=round(LONGER * options.iterations))
    steps: list[Callable[[Fit], Fit]]
    if start.allowed is not None:
        steps, share = [partial(_gated, data.z, start.allowed)], EARLY_SHARE
    else:
        steps = [partial(realigned, data.z)] * REALIGNMENTS if data.is_diffuse else []
        share = 1 / (len(steps) + 1)
    early = round(share * options.iterations)
    fit = fit_bins(data, start, slice(None), replace(options, iterations=early))
    for step in steps:
        parameters, variances, _ = step(fit)
        later = (options.iterations - early) // len(steps)
        fit = iterate(data.z, parameters, variances, later, learn=True)
    return fit


def _gated(z: np.ndarray, allowed: np.ndarray, fit: Fit) -> Fit:
    """From a fit of the labelled frames to one of all."""
    variances = rough_variances(z, fit.parameters, even_variances(z, fit.parameters))
    parameters = replace(fit.parameters, thresholds=gate_thresholds(variances, fit.parameters))
    return Fit(parameters, gate_inactive(variances, parameters, allowed), fit.log_likelihood)


def fit_bins(data: Observations, start: Start, bins: slice, options: Options) -> Fit:
    """Classify, fit the single-frame model to the classes, and then extend it over more frames."""
    classes = classified(data, start, bins.stop, min(options.rounds, RESTART_ROUNDS))
    z, hertz, noise = data.z[bins], data.frequencies[bins], data.noise
    power = bin_powers(z) * (noise.speech_shares()[bins].T[:, None] if noise else 1)
    variances = (classes.posteriors[..., bins] + np.float32(1e-3)) * power + np.float32(LEAST)
    covariances = classes.covariances[bins] + 1e-4 * np.eye(z.shape[1], dtype=np.float32)
    count = variances.shape[1]
    if noise:
        variances = np.concatenate([variances, np.ones_like(power)], axis=1)
        covariances = np.concatenate([covariances, noise.covariance[bins, None]], axis=1)
    if start.allowed is not None:
        variances[:, :count] *= start.allowed[..., None]
        z, variances = z[..., start.allowed.any(axis=1)], variances[start.allowed.any(axis=1)]
    parameters = Parameters(
        hertz, data.subspace, count, in_ranges(covariances, hertz), variances[0, count:]
    )
    parameters, variances, _ = iterate(
        z, parameters, variances, SINGLE_FRAME_ITERATIONS, learn=True
    )
    span = int(options.span * (SPACED_SPAN if data.is_spaced else 1))
    span = min(span, round(0.42 * data.z.shape[-1] ** 0.5))  # R's need for data grows as its square
    spreads = [
        spread(part, max(1, min(span, own.size // part.shape[-1])))
        for part, own in zip(parameters.covariances, RANGES, strict=False)
    ]
    return iterate(
        z, replace(parameters, covariances=spreads), variances, options.iterations, learn=True
    )
