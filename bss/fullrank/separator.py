"""What was learnt from a spectrogram, and its use on that or another one."""

from dataclasses import dataclass

import numpy as np

from ..compiled.groups import from_lanes, groups, real_lanes, to_lanes
from ..compiled.lanes import Lanes
from ..compiled.threads import map_threads
from . import multiframe
from .multiframe import Model
from .subspace import Subspace

INFERENCE_ITERATIONS = 6


@dataclass(frozen=True)
class Separator:
    subspace: Subspace
    models: list[Model]
    """One for each group of bins."""
    frames: np.ndarray | slice
    """The frames that the models describe; the others are digital silence."""

    def adapted(self, spectrogram: np.ndarray) -> "Separator":
        """The same talkers in the same places, with the variances of another stretch."""
        frames = sounding_frames(spectrogram)
        spectrogram = spectrogram[..., frames]

        def adapt(pair: tuple[slice, Model]) -> Model:
            bins, model = pair
            z = observations(self.subspace.whiten(spectrogram, bins))
            variances = real_lanes(len(z), len(model.covariances))
            variances[:] = model.variances[0]  # the noise keeps its level
            traces = np.einsum("niil->nl", model.covariances["real"][: model.n_talkers])
            variances["real"][:, : model.n_talkers] = powers(z) / (model.n_talkers * traces) + 1e-9
            model = model._replace(variances=variances)
            multiframe.fit(z, model, INFERENCE_ITERATIONS, learn=False)
            return model

        return Separator(self.subspace, map_threads(adapt, self._groups()), frames)

    def filter(self, spectrogram: np.ndarray, reference: int | None) -> np.ndarray:
        """(sources, channels, bins, frames): at the `reference` channel alone, or else at all."""
        colouring = self.subspace.colouring
        if reference is not None:
            colouring = colouring[:, reference : reference + 1, :1]
        _, n_outputs, size = colouring.shape
        n_talkers = self.models[0].n_talkers
        images = np.zeros((n_talkers, n_outputs, *spectrogram.shape[1:]), np.complex64)
        spectrogram = spectrogram[..., self.frames]

        def filter_group(pair: tuple[slice, Model]) -> None:
            bins, model = pair
            z = self.subspace.whiten(spectrogram, bins)
            parts = np.empty((n_talkers, size, len(z), z.shape[-1]), np.complex64)
            from_lanes(multiframe.wiener_filter(observations(z), model, size), parts)
            found = np.einsum("fmi,nift->nmft", colouring[bins], parts)
            if n_outputs > size:  # what lies outside the subspace is shared out by power
                outside = spectrogram[:, bins] - (colouring[bins] @ z).swapaxes(0, 1)
                power, noise = np.abs(parts[:, :1]) ** 2, np.abs(z[:, 0] - parts[:, 0].sum(0)) ** 2
                found += power / (power.sum(axis=0) + noise + 1e-20) * outside
            images[:, :, bins, self.frames] = found

        map_threads(filter_group, self._groups())
        return images

    def _groups(self) -> list[tuple[slice, Model]]:
        return list(zip(groups(len(self.subspace.whitening)), self.models, strict=True))


def sounding_frames(spectrogram: np.ndarray) -> np.ndarray | slice:
    """Leave out digital silence, which would teach the model that there is no noise."""
    levels = np.abs(spectrogram[:, 2::8]).sum(axis=(0, 1))  # an offset reaches only bins 0 and 1
    sounding = levels >= 1e-5 * levels.mean()
    return slice(None) if sounding.all() else np.flatnonzero(sounding)


def observations(z: np.ndarray) -> Lanes:
    """(bins, dimensions, frames) to (frames, dimensions) lanes."""
    return to_lanes(z.T, axis=-1)


def powers(z: Lanes) -> np.ndarray:
    """(frames, 1, lanes): the squared norm of each observation."""
    return (z["real"] ** 2 + z["imag"] ** 2).sum(axis=1, keepdims=True)
