"""Learn a `Model` from one start: from a guess at each talker, or from where each is alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..compiled.threads import map_threads
from ..vectors import unit
from .covariances import spread
from .model import Model, slot_powers
from .noise import Noise, estimate_noise
from .options import Options
from .ranges import RANGES, in_ranges
from .refinement import Classes, Start, refine
from .subspace import Subspace, adjoint, find_subspace

MIN_DIMENSIONS = 4  # or one per talker. The weaker ones hold mostly noise, and mislead the fit.
SPARE_DIMENSIONS = 2  # but no more than this beyond the talkers, which limits a lone one
SPEECH_TOP = 4000  # hertz: the starts look no higher
SINGLE_FRAME_ITERATIONS, RESTART_ROUNDS = 2, 2  # more drift towards a worse fit, without echoes
ALONE_SHARE = 0.6  # of the iterations, for which talkers who are heard alone are learnt alone


@dataclass(frozen=True)
class Data:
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


def prepare(
    spectrogram: np.ndarray,
    frequencies: np.ndarray,
    distinct: Sequence[int],
    count: int,
    options: Options,
) -> Data:
    """Whiten, for `count` talkers at once, and find the noise."""
    least = min(MIN_DIMENSIONS, count + SPARE_DIMENSIONS)
    for sounds in count + 1, count:  # the noise gets a dimension too, if it proves loud
        size = min(len(distinct), max(least, sounds))
        subspace = find_subspace(spectrogram, distinct, size)
        z = subspace.whiten(spectrogram)
        noise = estimate_noise(z, frequencies) if options.noise else None
        if size <= max(least, count) or (noise and noise.is_loud(frequencies)):
            break
    audible = noise.audible() if noise else np.ones(z[:, 0].shape, bool)
    return Data(z, frequencies, subspace, noise, audible)


def classified(data: Data, start: Start, n_bins: int | None, rounds: int) -> Classes:
    """The audible slots of the lowest bins."""
    speech = data.z[:n_bins] * data.audible[:n_bins, None]
    return refine(speech, data.frequencies[:n_bins], start, rounds)


def from_start(data: Data, start: Start, bins: slice, options: Options) -> Model:
    """For these bins alone."""
    classes = classified(data, start, bins.stop, min(options.rounds, RESTART_ROUNDS))
    own = Classes(classes.posteriors[..., bins], classes.covariances[bins])
    return _learnt(data, own, bins, slice(None), options.span, options.iterations)


def from_solos(data: Data, alone: np.ndarray, options: Options) -> Model:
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
    data: Data,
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
        spread(part, max(1, min(span, own.size // part.shape[-1])))
        for part, own in zip(model.covariances, RANGES, strict=False)
    ]
    return replace(model, covariances=spreads)
