"""`fit`: from a spectrogram and a census to a `Model`, by way of the likeliest start."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import numpy as np

from . import multiframe, start
from .census import Census
from .model import Model, slot_powers
from .noise import Noise, estimate_noise, sounding_frames
from .pooling import band_means
from .refinement import Classes, refine
from .subspace import Subspace, find_subspace

WINDOW, HOP = 0.096, 0.032
MIN_DIMENSIONS = 4  # or one per talker. The weaker ones hold mostly noise, and mislead the fit.
SPARE_DIMENSIONS = 2  # but no more than this beyond the talkers, which limits a lone one
MAX_AT_ONCE = 4  # talkers who take turns need no more dimensions than this
# Up to each frequency, the most frames times dimensions in a covariance. The upper octaves hold
# less speech and shorter reverberation.
MAX_SIZES = {4000: 24, 8000: 16, np.inf: 12}
SINGLE_FRAME_ITERATIONS, RESTART_ROUNDS = 4, 2
ALONE_SHARE = 0.6  # of the iterations, for which talkers who are heard alone are learnt alone
TRIAL_BAND = 120, 790  # hertz: where starts are compared, as it holds most of the energy
TRIAL: dict = {"span": 3, "iterations": 4}


@dataclass(frozen=True)
class Options:
    """The default method's options. Each can switch off a stage, for the ablation."""

    delays: bool = True
    """Start the classes from fitted direct paths, and not from each bin's own centroids."""
    rounds: int = 4
    """Rounds of classification with tied bins."""
    span: int = 6
    """At most how many frames, 32 ms apart, the reverberation model covers."""
    iterations: int = 12
    """Iterations of the reverberation model."""
    noise: bool = True
    """Add a class for stationary noise, and leave it out of the outputs."""

    def __post_init__(self) -> None:
        for name, least in ("rounds", 0), ("span", 1), ("iterations", 0):
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= 1000:
                raise ValueError(f"{name} must be a whole number, {least} to 1000, not {value!r}")
        if self.delays not in (True, False) or self.noise not in (True, False):
            raise ValueError("delays and noise must each be true or false")


@dataclass(frozen=True)
class _Data:
    """What every start is fitted to."""

    z: np.ndarray
    frequencies: np.ndarray
    subspace: Subspace
    noise: Noise | None
    audible: np.ndarray
    """(bins, frames): the slots that stand out from the noise."""


def fit(
    spectrogram: np.ndarray,
    frequencies: np.ndarray,
    distinct: Sequence[int],
    census: Census,
    alone: np.ndarray | None,
    options: Options,
    seed: int,
) -> Model:
    """Fit a (channels, bins, frames) spectrogram. `alone` is the census's, frame by frame."""
    frames, count = sounding_frames(spectrogram), len(census.owners)
    spectrogram, frequencies = spectrogram[:, :-1, frames], frequencies[:-1]  # the top bin is empty
    in_turns = alone is not None and bool(alone[:, frames].any(axis=1).all())
    at_once = min(count, MAX_AT_ONCE) if in_turns else count
    data = _prepare(spectrogram, frequencies, distinct, at_once, options)
    guesses: list[start.Start] = []
    fits: list[Callable[[slice, Options], Model]] = []
    if alone is not None and in_turns:
        fits.append(partial(_from_solos, data, alone[:, frames]))
    else:
        known = data.audible, frequencies, data.subspace, distinct, count, seed, options.delays
        guesses += start.from_two_stages(spectrogram, *known)
    if census.delays is not None and options.delays:
        known_too = frequencies, data.subspace, distinct, spectrogram.shape[-1]
        guesses.append(start.from_delays(census.delays, *known_too))
    fits += [partial(_from_guess, data, _with_activity(data, g, options.rounds)) for g in guesses]
    if len(fits) > 1:
        band, trial = slice(*np.searchsorted(frequencies, TRIAL_BAND)), replace(options, **TRIAL)
        fits = [max(fits, key=lambda fitted: fitted(band, trial).log_likelihood)]
    return replace(fits[0](slice(None), options), frames=frames, owners=census.owners)


def _prepare(
    spectrogram: np.ndarray,
    frequencies: np.ndarray,
    distinct: Sequence[int],
    count: int,
    options: Options,
) -> _Data:
    least = min(MIN_DIMENSIONS, count + SPARE_DIMENSIONS)
    for sounds in count + 1, count:  # the noise gets a dimension too, if it proves loud
        size = min(len(distinct), max(least, sounds))
        subspace = find_subspace(spectrogram, distinct, size)
        z = subspace.whiten(spectrogram)
        noise = estimate_noise(z, frequencies) if options.noise else None
        if size <= max(least, count) or (noise and noise.is_loud(frequencies)):
            break
    audible = noise.audible() if noise else np.ones(z[:, 0].shape, bool)
    return _Data(z, frequencies, subspace, noise, audible)


def _with_activity(data: _Data, guess: start.Start, rounds: int) -> start.Start:
    """Bins that begin without knowing who speaks when go astray, so they will begin again."""
    if not rounds:
        return guess
    n_bins = int(np.searchsorted(data.frequencies, start.TOP - 1))
    posteriors = _classes(data, guess, n_bins, rounds).posteriors
    return replace(guess, activity=band_means(posteriors, data.frequencies[:n_bins]))


def _classes(data: _Data, guess: start.Start, n_bins: int | None, rounds: int) -> Classes:
    speech = data.z[:n_bins] * data.audible[:n_bins, None]
    return refine(
        speech, data.frequencies[:n_bins], guess.covariances[:n_bins], guess.activity, rounds
    )


def _from_guess(data: _Data, guess: start.Start, bins: slice, options: Options) -> Model:
    classes = _classes(data, guess, bins.stop, min(options.rounds, RESTART_ROUNDS))
    own = Classes(classes.posteriors[..., bins], classes.covariances[bins])
    return _learnt(data, own, bins, slice(None), options.span, options.iterations)


def _from_solos(data: _Data, alone: np.ndarray, bins: slice, options: Options) -> Model:
    """Each is learnt alone first. Together, one who says little would take others' echoes."""
    z, early, models = data.z[bins], round(ALONE_SHARE * options.iterations), []
    for frames in alone:
        own = z[..., frames] * data.audible[bins][:, None, frames]
        classes = Classes(
            np.ones((frames.sum(), 1, len(z)), np.float32), start.shape_of(own)[:, None]
        )
        models.append(_learnt(data, classes, bins, frames, options.span, early))
    longest = models[int(alone.sum(axis=1).argmax())]  # whose noise class is kept
    covariances = [
        np.hstack([*(model.covariances[part][:, :1] for model in models), each[:, 1:]])
        for part, each in enumerate(longest.covariances)
    ]
    variances = longest.variances[:1, [0] * len(alone) + [1] * bool(data.noise)]
    model = replace(longest, covariances=covariances, n_talkers=len(alone), variances=variances)
    model = model.restarted(z, slice(None)).roughly_fitted(z).in_turns()
    return model.updated(z, 1, learn=False).updated(z, options.iterations - early)


def _learnt(
    data: _Data,
    classes: Classes,
    bins: slice,
    frames: np.ndarray | slice,
    span: int,
    iterations: int,
) -> Model:
    """The classes share, by their posteriors, what the noise leaves of each slot's power."""
    z, noise = data.z[bins][..., frames], data.noise
    power = slot_powers(z) * (noise.speech_shares()[bins, frames].T[:, None] if noise else 1)
    variances = (classes.posteriors + np.float32(1e-3)) * power + np.float32(1e-9)
    covariances = classes.covariances + 1e-4 * np.eye(z.shape[1], dtype=np.float32)
    count = variances.shape[1]
    if noise:
        variances = np.concatenate([variances, np.ones_like(power)], axis=1)
        covariances = np.concatenate([covariances, noise.covariance[bins, None]], axis=1)
    variances = np.ascontiguousarray(variances)
    model = Model(
        data.frequencies[bins], data.subspace, [covariances], count, variances, slice(None)
    )
    model = model.updated(z, SINGLE_FRAME_ITERATIONS)
    span = min(span, round(0.42 * data.z.shape[-1] ** 0.5))  # R's need for data grows as its square
    return _with_reverberation(model, span).updated(z, iterations)


def _with_reverberation(model: Model, span: int) -> Model:
    """A single-frame model, spread over as many frames as each range can afford."""
    (covariances,) = model.covariances
    edges = np.searchsorted(model.frequencies, np.array(list(MAX_SIZES)[:-1]) - 1)
    spreads = [
        multiframe.spread(part, max(1, min(span, largest // part.shape[-1])))
        for part, largest in zip(np.split(covariances, edges), MAX_SIZES.values(), strict=True)
        if len(part)
    ]
    return replace(model, covariances=spreads)
