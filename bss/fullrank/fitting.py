"""`fit`: from a spectrogram and a census to a `Model`, by way of the likeliest start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from operator import itemgetter

import numpy as np

from ..compiled.threads import map_threads
from ..vectors import unit
from . import multiframe
from .census import Census
from .direct_path import starting_covariances
from .model import Model, slot_powers
from .noise import Noise, estimate_noise, sounding_frames
from .pooling import band_means
from .ranges import RANGES, in_ranges
from .refinement import Classes, Start, refine
from .splitting import splits
from .start import guesses, two_stage_centroids
from .subspace import Subspace, adjoint, find_subspace

WINDOW, HOP = 0.096, 0.032
MIN_DIMENSIONS = 4  # or one per talker. The weaker ones hold mostly noise, and mislead the fit.
SPARE_DIMENSIONS = 2  # but no more than this beyond the talkers, which limits a lone one
MAX_AT_ONCE = 4  # talkers who take turns need no more dimensions than this
SINGLE_FRAME_ITERATIONS, RESTART_ROUNDS = 2, 2  # more drift towards a worse fit, without echoes
ALONE_SHARE = 0.6  # of the iterations, for which talkers who are heard alone are learnt alone
SPLIT_ROUNDS = 2  # a split that wins is split again
LONGER_IF_SPLIT = 1.7  # times the iterations: talkers in one direction are slow to part
SPEECH_TOP = 4000  # hertz: the starts look no higher
TRIAL_BAND, TRIAL_ITERATIONS = (330, 990), 7  # where, in hertz, and how long starts are compared


@dataclass(frozen=True)
class Options:
    """The default method's options. Each can switch off a stage, for the ablation."""

    delays: bool = True
    """Start the classes from fitted direct paths, and not from each bin's own centroids."""
    splits: bool = True
    """Where the starts disagree, try also to split a class that may hold two talkers."""
    rounds: int = 4
    """Rounds of classification with tied bins."""
    span: int = 6
    """At most how many frames, 32 ms apart, the reverberation model covers."""
    iterations: int = 14
    """Iterations of the reverberation model."""
    noise: bool = True
    """Add a class for stationary noise, and leave it out of the outputs."""

    def __post_init__(self) -> None:
        for name, least in ("rounds", 0), ("span", 1), ("iterations", 0):
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= 1000:
                raise ValueError(f"{name} must be a whole number, {least} to 1000, not {value!r}")
        if any(switch not in (True, False) for switch in (self.delays, self.splits, self.noise)):
            raise ValueError("delays, splits and noise must each be true or false")


@dataclass(frozen=True)
class _Data:
    """What every start is fitted to."""

    z: np.ndarray
    frequencies: np.ndarray
    subspace: Subspace
    noise: Noise | None
    audible: np.ndarray
    """(bins, frames): the slots that stand out from the noise."""

    @property
    def n_speech_bins(self) -> int:
        return int(np.searchsorted(self.frequencies, SPEECH_TOP - 1))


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
    if alone is not None and in_turns:
        model = _from_solos(data, alone[:, frames], options)
    else:
        low = slice(data.n_speech_bins if options.delays else None)
        known = spectrogram[list(distinct), low], data.audible[low], frequencies, count, seed
        paths = guesses(*known, census.delays) if options.delays else two_stage_centroids(*known)
        shapes = [starting_covariances(each, data.subspace, distinct) for each in paths]
        start, was_split = _likeliest(data, shapes, options)
        if was_split:
            options = replace(options, iterations=round(LONGER_IF_SPLIT * options.iterations))
        model = _from_start(data, start, slice(None), options)
    return replace(model, frames=frames, owned=np.arange(census.count)[:, None] == census.owners)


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


def _likeliest(data: _Data, shapes: list[np.ndarray], options: Options) -> tuple[Start, bool]:
    """The start, and whether it is a split.

    Several guesses mean doubt. Then each is tried, and so are splits of the best one.
    """
    band = slice(*np.searchsorted(data.frequencies, TRIAL_BAND))
    brief = replace(options, iterations=TRIAL_ITERATIONS)

    def tried(start: Start) -> tuple[float, Start]:
        start = _with_activity(data, start, options.rounds)
        is_needed = len(shapes) > 1
        return _from_start(data, start, band, brief).log_likelihood if is_needed else 0.0, start

    count = shapes[0].shape[1]
    even = np.full((data.z.shape[-1], count, 1), 1 / count, np.float32)
    best = guessed = max(
        map_threads(tried, [Start(each, even) for each in shapes]), key=itemgetter(0)
    )
    for _ in range(SPLIT_ROUNDS if len(shapes) > 1 and count > 1 and options.splits else 0):
        classes = _classes(data, best[1], data.n_speech_bins, RESTART_ROUNDS)
        rival = max(
            map_threads(tried, splits(data.z, data.frequencies, best[1], classes)),
            key=itemgetter(0),
        )
        if not rival[0] > best[0]:
            break
        best = rival
    return best[1], best is not guessed


def _with_activity(data: _Data, start: Start, rounds: int) -> Start:
    """Bins that begin without knowing who speaks when go astray, so they will begin again."""
    if not rounds:
        return start
    posteriors = _classes(data, start, data.n_speech_bins, rounds).posteriors
    return replace(start, activity=band_means(posteriors, data.frequencies[: data.n_speech_bins]))


def _classes(data: _Data, start: Start, n_bins: int | None, rounds: int) -> Classes:
    speech = data.z[:n_bins] * data.audible[:n_bins, None]
    return refine(speech, data.frequencies[:n_bins], start, rounds)


def _from_start(data: _Data, start: Start, bins: slice, options: Options) -> Model:
    classes = _classes(data, start, bins.stop, min(options.rounds, RESTART_ROUNDS))
    own = Classes(classes.posteriors[..., bins], classes.covariances[bins])
    return _learnt(data, own, bins, slice(None), options.span, options.iterations)


def _from_solos(data: _Data, alone: np.ndarray, options: Options) -> Model:
    """Each is learnt alone first. Together, one who says little would take others' echoes."""
    z, early = data.z, round(ALONE_SHARE * options.iterations)

    def learnt_alone(frames: np.ndarray) -> Model:
        shape = _shape_of(z[..., frames] * data.audible[:, None, frames])
        classes = Classes(np.ones((frames.sum(), 1, len(z)), np.float32), shape[:, None])
        return _learnt(data, classes, slice(None), frames, options.span, early)

    models = map_threads(learnt_alone, alone)
    longest = models[int(alone.sum(axis=1).argmax())]  # whose noise class is kept
    covariances = [
        np.hstack([*(model.covariances[part][:, :1] for model in models), each[:, 1:]])
        for part, each in enumerate(longest.covariances)
    ]
    variances = longest.variances[:1, [0] * len(alone) + [1] * bool(data.noise)]
    model = replace(longest, covariances=covariances, n_talkers=len(alone), variances=variances)
    model = model.restarted(z, slice(None)).roughly_fitted(z).in_turns()
    return model.updated(z, options.iterations - early)


def _shape_of(z: np.ndarray) -> np.ndarray:
    """(bins, dimensions, dimensions) at unit trace: where observations of one talker come from."""
    units = unit(z, 1)
    scatters = units @ adjoint(units) + np.eye(z.shape[1], dtype=np.float32)
    return scatters / np.einsum("fii->f", scatters).real[:, None, None]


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
    hertz = data.frequencies[bins]
    model = Model(
        hertz, data.subspace, in_ranges(covariances, hertz), count, variances, slice(None)
    )
    model = model.updated(z, SINGLE_FRAME_ITERATIONS)
    span = min(span, round(0.42 * data.z.shape[-1] ** 0.5))  # R's need for data grows as its square
    return _with_reverberation(model, span).updated(z, iterations)


def _with_reverberation(model: Model, span: int) -> Model:
    """A single-frame model, spread over as many frames as each range can afford."""
    spreads = [
        multiframe.spread(part, max(1, min(span, own.size // part.shape[-1])))
        for part, own in zip(model.covariances, RANGES, strict=False)
    ]
    return replace(model, covariances=spreads)
