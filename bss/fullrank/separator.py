"""The stages in order: learn where the talkers are, then filter any stretch of the recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..align import align_sequences, permute
from ..classification import classify
from ..compiled.groups import complex_lanes, from_lanes, groups, real_lanes, to_lanes
from ..compiled.lanes import Lanes
from ..compiled.threads import map_threads
from . import multiframe
from .direct_path import fit_direct_paths, starting_covariances
from .multiframe import Model
from .refinement import Classes, refine
from .subspace import Subspace, find_subspace

START_BINS = 384  # the two-stage method looks at the lowest 4 kHz
START_ITERATIONS = 20
MAX_DIMENSIONS = 6  # or as many as there are talkers
MAX_BAND = 24  # frames times dimensions in one covariance
NOISE_START = 0.1
INFERENCE_ITERATIONS = 6


@dataclass(frozen=True)
class Settings:
    """The default method's options. Each can switch off a stage, for the ablation."""

    delays: bool = True
    """Restart the classes from fitted direct paths, and not from each bin's own centroids."""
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
            if not isinstance(value, Integral) or value < least:
                raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")


@dataclass(frozen=True)
class Separator:
    """What was learnt from a spectrogram: its subspace, and each group of bins' model."""

    subspace: Subspace
    models: list[Model]
    frames: np.ndarray | slice
    """The frames that the models describe; the others are digital silence."""

    def adapted(self, spectrogram: np.ndarray) -> "Separator":
        """The same talkers in the same places, with the variances of another stretch."""
        frames = _sounding_frames(spectrogram)
        spectrogram = spectrogram[..., frames]

        def adapt(pair: tuple[slice, Model]) -> Model:
            bins, model = pair
            z = _whiten(spectrogram, self.subspace, bins)
            variances = real_lanes(len(z), len(model.covariances))
            variances[:] = model.variances[0]  # the noise keeps its level
            shares = _power(z) / model.n_talkers / _traces(model.covariances[: model.n_talkers])
            variances["real"][:, : model.n_talkers] = shares + 1e-9
            model = model._replace(variances=variances)
            multiframe.fit(z, model, INFERENCE_ITERATIONS, learn=False)
            return model

        return Separator(self.subspace, map_threads(adapt, self._groups()), frames)

    def filter(self, spectrogram: np.ndarray, channel: int | None = None) -> np.ndarray:
        """(sources, channels, bins, frames): at every channel, or at the reference `channel`."""
        colouring = self.subspace.colouring
        if channel is not None:
            colouring = colouring[:, channel : channel + 1, :1]
        _, n_outputs, size = colouring.shape
        n_talkers = self.models[0].n_talkers
        images = np.zeros((n_talkers, n_outputs, *spectrogram.shape[1:]), np.complex64)
        spectrogram = spectrogram[..., self.frames]

        def filter_group(pair: tuple[slice, Model]) -> None:
            bins, model = pair
            z = _whiten(spectrogram, self.subspace, bins)
            white = np.empty((n_talkers, size, bins.stop - bins.start, len(z)), np.complex64)
            from_lanes(multiframe.wiener_filter(z, model, size), white)
            images[:, :, bins, self.frames] = (colouring[bins] @ white.swapaxes(1, 2)).swapaxes(
                1, 2
            )

        map_threads(filter_group, self._groups())
        return images

    def _groups(self) -> list[tuple[slice, Model]]:
        return list(zip(groups(len(self.subspace.whitening)), self.models, strict=True))


def learn(
    spectrogram: np.ndarray,
    n_sources: int,
    distinct: Sequence[int],
    settings: Settings,
    seed: int,
    progress: Callable[[float], object],
) -> Separator:
    """Fit the model to a (channels, bins, frames) spectrogram. `progress` gets shares of 1."""
    frames = _sounding_frames(spectrogram)
    spectrogram = spectrogram[:, :-1, frames]  # the top bin is empty, and would need a whole group
    n_channels, n_bins, _ = spectrogram.shape
    size = min(len(distinct), max(MAX_DIMENSIONS, n_sources))
    subspace = find_subspace(spectrogram, distinct, size)
    bands = groups(n_bins)
    whitened = map_threads(lambda bins: _whiten(spectrogram, subspace, bins), bands)

    known = START_BINS if settings.delays else n_bins
    first = classify(
        spectrogram[list(distinct), :known],
        n_sources,
        whitened=True,
        iterations=START_ITERATIONS,
        seed=seed,
    )
    permutations = align_sequences(first.posteriors)
    posteriors = permute(first.posteriors, permutations)
    activity = np.array(
        [posteriors[:, bins].mean(axis=1).T for bins in groups(posteriors.shape[1])]
    )
    centroids = permute(first.centroids.swapaxes(1, 2), permutations).swapaxes(1, 2)

    steering = np.zeros((n_sources, n_channels, n_bins), complex)
    steering[:, distinct] = fit_direct_paths(centroids, 0, n_bins) if settings.delays else centroids
    covariances = starting_covariances(steering, subspace)
    classes = refine(whitened, [covariances[bins] for bins in bands], activity, settings.rounds)

    span = min(settings.span, MAX_BAND // size)

    def fit_group(group: int) -> Model:
        z = whitened[group]
        model = _start_model(z, classes[group], settings.noise)
        for reach, iterations in _schedule(span, settings.iterations):
            model = model._replace(covariances=multiframe.spread(model.covariances, size, reach))
            multiframe.fit(z, model, iterations)
        progress(1 / len(bands))
        return model

    return Separator(subspace, map_threads(fit_group, range(len(bands))), frames)


def _sounding_frames(spectrogram: np.ndarray) -> np.ndarray | slice:
    """Leave out digital silence, which would teach the model that there is no noise."""
    levels = np.abs(spectrogram[:, 2::8]).sum(axis=(0, 1))  # an offset reaches only bins 0 and 1
    sounding = levels >= 1e-5 * levels.mean()
    return slice(None) if sounding.all() else np.flatnonzero(sounding)


def _schedule(span: int, iterations: int) -> list[tuple[int, int]]:
    return [(1, 3), (span, iterations)]


def _start_model(z: Lanes, classes: Classes, noise: bool) -> Model:
    """Share each slot's power by the posteriors. Noise starts white, near the quietest frames."""
    (n_frames, size), n_talkers = z.shape, len(classes.covariances)
    variances = real_lanes(n_frames, n_talkers + noise)
    covariances = complex_lanes(n_talkers + noise, size, size)
    power = _power(z)
    variances["real"][:, :n_talkers] = (classes.posteriors["real"] + 1e-3) * power + 1e-9
    covariances[:n_talkers] = classes.covariances
    quiet = np.partition(power, n_frames // 10, axis=0)[n_frames // 10]
    variances["real"][:, n_talkers:] = NOISE_START * quiet + 1e-9
    covariances["real"][n_talkers:] = np.eye(size)[..., None] / size
    covariances["real"] += 1e-4 * np.eye(size)[..., None]
    return Model(variances, covariances, n_talkers)


def _whiten(spectrogram: np.ndarray, subspace: Subspace, bins: slice) -> Lanes:
    """(frames, dimensions) lanes."""
    z = subspace.whitening[bins] @ spectrogram[:, bins].swapaxes(0, 1)
    return to_lanes(z.T, axis=-1)


def _power(z: Lanes) -> np.ndarray:
    return (z["real"] ** 2 + z["imag"] ** 2).sum(axis=1, keepdims=True)


def _traces(matrices: Lanes) -> np.ndarray:
    return np.einsum("niil->nl", matrices["real"])
