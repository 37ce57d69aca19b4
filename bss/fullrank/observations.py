"""The excerpts as the model sees them: whitened, and with a first estimate of their noise."""

from dataclasses import dataclass, replace

import numpy as np

from ..spatial import DIRECTION_BAND, LOW_BAND, bins_in
from .calibration import Calibrated
from .counting import Count
from .excerpts import Frames
from .noise import Noise, estimate_noise
from .subspace import Subspace, coherence_of, covariance_of, find_subspace

MIN_DIMENSIONS = 4  # or one per talker. The weaker ones hold mostly noise, and mislead the fit.
SPACED = 0.5  # coherence in the low band, which diffuse sound keeps up to about 25 cm
DIRECT = 0.04  # nats per onset that directions explain: under 0.02 across a room, 0.5 on an array


@dataclass(frozen=True)
class Observations:
    """What every start is fitted to."""

    spectrogram: np.ndarray
    """The calibrated channels, in the lowest bins. The starts look no higher."""
    z: np.ndarray
    """(bins, dimensions, frames)."""
    frequencies: np.ndarray
    subspace: Subspace
    noise: Noise | None
    audible: np.ndarray
    """(bins, frames): where they stand out from the noise."""
    labels: np.ndarray | None
    """(classes, frames) booleans, if it is known who speaks when."""
    is_spaced: bool
    """Whether the microphones are so far apart that they share little even of the lowest sound."""
    is_diffuse: bool
    """Whether they are, and no direct path stands out from the echoes."""

    @property
    def n_speech_bins(self) -> int:
        return self.spectrogram.shape[1]

    def within(self, frames: np.ndarray) -> Observations:
        x, z, audible = (each[..., frames] for each in (self.spectrogram, self.z, self.audible))
        noise = self.noise and replace(self.noise, ratios=self.noise.ratios[:, frames])
        return replace(self, spectrogram=x, z=z, noise=noise, audible=audible, labels=None)


def whiten(frames: Frames, signal: Calibrated, classes: Count, with_noise: bool) -> Observations:
    """Of many channels, keep a dimension for each class that talks at once."""
    x = frames.intact_spectrogram()[signal.channels]
    x *= signal.gains[signal.channels, None, None]
    at_once, labels, hertz = classes.n_classes, None, frames.frequencies
    if classes.labels:
        at_once = min(at_once, MIN_DIMENSIONS)
        labels = classes.labels.at(frames.centres[frames.intact])
        labels[~labels.any(axis=1)] = True  # a class with no frame could be anywhere
    covariance = covariance_of(x)
    for sounds in at_once + 1, at_once:  # the noise gets a dimension too, if it proves loud
        size = min(len(x), max(MIN_DIMENSIONS, sounds))
        z = (subspace := find_subspace(covariance, size)).whiten(x)
        noise = estimate_noise(z, hertz) if with_noise else None
        if size <= max(MIN_DIMENSIONS, at_once) or (noise and noise.is_loud(hertz)):
            break
    audible = noise.audible() if noise else np.ones(z[:, 0].shape, bool)
    speech = x[:, : np.searchsorted(hertz, DIRECTION_BAND[1] - 1)].copy()
    is_spaced = bool(coherence_of(covariance[bins_in(hertz, LOW_BAND)])[0, 1:].mean() < SPACED)
    is_diffuse = is_spaced and bool(classes.directions and classes.directions.likelihood < DIRECT)
    return Observations(speech, z, hertz, subspace, noise, audible, labels, is_spaced, is_diffuse)
