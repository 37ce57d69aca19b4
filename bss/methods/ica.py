"""Independent component analysis of instantaneous mixtures, by non-Gaussianity."""

from functools import partial

import numpy as np
from sklearn.decomposition import FastICA

from ..task import Separation, Task
from .channels import determined_channels
from .linear import dithered
from .options import check_count


def ica(task: Task, *, iterations: int = 200) -> Separation:
    """FastICA, with each output scaled back to the reference microphone.

    The model x = As has no delays: for a recording made in a room, use `fdica`.
    """
    check_count("iterations", iterations)
    channels = determined_channels(task, "ica")
    signals = dithered(task.mixture, task.seed)
    model = FastICA(task.n_sources, max_iter=iterations, tol=1e-6, random_state=task.seed)
    outputs = model.fit_transform(signals[channels].T)
    mixing = (signals @ outputs / len(outputs)).T  # the outputs are white, so this is least squares
    apply = partial(_demix, mixing[:, [task.reference]] * model.components_, channels)
    images = None
    if task.want_images:
        images = mixing[..., None] * (model.components_ @ task.mixture[channels])[:, None]
    return Separation(sources=apply(task.mixture), images=images, apply=apply)


def _demix(matrix: np.ndarray, channels: list[int], signals: np.ndarray) -> np.ndarray:
    return matrix @ signals[channels]
