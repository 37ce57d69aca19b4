"""The stages in order, from a spectrogram to a `Separator`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..compiled.groups import complex_lanes, groups, real_lanes, to_lanes
from ..compiled.lanes import Lanes
from ..compiled.threads import map_threads
from . import multiframe
from .direct_path import fit_direct_paths, starting_covariances
from .multiframe import Model
from .noise import Noise, estimate_noise
from .refinement import Classes, refine
from .separator import Separator, observations, powers, sounding_frames
from .start import find_start
from .subspace import find_subspace

WINDOW, HOP = 0.096, 0.032
START_BINS = 384  # the two-stage method looks at the lowest 4 kHz
MIN_DIMENSIONS = 3  # or one per talker. The weaker ones hold mostly noise, and mislead the fit.
MAX_BANDS = 24, 16, 12  # frames times dimensions in a covariance: to 4 kHz, to 8 kHz, and above
SINGLE_FRAME_ITERATIONS = 2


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
            if not isinstance(value, Integral) or not least <= int(value) <= 1000:
                raise ValueError(f"{name} must be a whole number, {least} to 1000, not {value!r}")
        if self.delays not in (True, False) or self.noise not in (True, False):
            raise ValueError("delays and noise must each be true or false")


def learn(
    spectrogram: np.ndarray,
    n_sources: int,
    distinct: Sequence[int],
    settings: Settings,
    seed: int,
    progress: Callable[[float], object],
) -> Separator:
    """Fit the model to a (channels, bins, frames) spectrogram. `progress` gets shares of 1."""
    frames = sounding_frames(spectrogram)
    spectrogram = spectrogram[:, :-1, frames]  # the top bin is empty, and would need a whole group
    n_channels, n_bins, n_frames = spectrogram.shape
    size = min(len(distinct), max(MIN_DIMENSIONS, n_sources))
    subspace = find_subspace(spectrogram, distinct, size)
    bands = groups(n_bins)

    audible = np.ones((n_bins, n_frames), bool)

    def prepare(bins: slice) -> tuple[Noise | None, Lanes]:
        z = subspace.whiten(spectrogram, bins)
        if noise := estimate_noise(z) if settings.noise else None:
            audible[bins] = noise.audible()
        return noise, observations(z * audible[bins, None])

    noises, speech = zip(*map_threads(prepare, bands), strict=True)

    low = slice(START_BINS if settings.delays else None)
    frequencies = np.arange(n_bins)[low] / WINDOW
    start = find_start(spectrogram[list(distinct), low], audible[low], frequencies, n_sources, seed)
    steering = np.zeros((n_sources, n_channels, n_bins), np.complex64)
    steering[:, distinct] = (
        fit_direct_paths(start.centroids, n_bins) if settings.delays else start.centroids
    )
    covariances = starting_covariances(steering, subspace)
    classes = refine(speech, [covariances[bins] for bins in bands], start.activity, settings.rounds)

    def fit_group(group: int) -> Model:
        z = observations(subspace.whiten(spectrogram, bands[group]))
        model = _start_model(powers(z), classes[group], noises[group])
        multiframe.fit(z, model, SINGLE_FRAME_ITERATIONS)
        span = min(settings.span, _longest_span(size, n_frames, bands[group]))
        model = model._replace(covariances=multiframe.spread(model.covariances, span))
        multiframe.fit(z, model, settings.iterations)
        progress(1 / len(bands))
        return model

    return Separator(subspace, map_threads(fit_group, range(len(bands))), frames)


def _longest_span(size: int, n_frames: int, bins: slice) -> int:
    """A covariance grows with the square of the span, and so do its cost and its need for data.

    The octaves above 4 and 8 kHz hold less speech and shorter reverberation, and get less.
    """
    band = MAX_BANDS[(bins.start >= START_BINS) + (bins.start >= 2 * START_BINS)]
    return max(1, min(band // size, round(0.42 * n_frames**0.5)))


def _start_model(power: np.ndarray, classes: Classes, noise: Noise | None) -> Model:
    """Share among the talkers, by their posteriors, what the noise leaves of each slot's power."""
    n_talkers, size, _ = classes.covariances.shape
    n_classes = n_talkers + (noise is not None)
    variances, covariances = real_lanes(len(power), n_classes), complex_lanes(n_classes, size, size)
    covariances[:n_talkers] = classes.covariances
    covariances["real"][:n_talkers] += 1e-4 * np.eye(size)[..., None]
    if noise:
        covariances[n_talkers:] = to_lanes(noise.covariance[:, None], axis=0)
        variances["real"][:, n_talkers] = 1
        power = power * to_lanes(noise.speech_shares())["real"][:, None]
    variances["real"][:, :n_talkers] = (classes.posteriors["real"] + 1e-3) * power + 1e-9
    return Model(variances, covariances, n_talkers)
