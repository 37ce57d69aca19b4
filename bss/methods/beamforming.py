"""Delay-and-sum and MVDR beamformers, for talkers in known directions.

A direction is an azimuth in degrees, anticlockwise from the x axis, and stands for a plane wave
that travels horizontally.
"""

from collections.abc import Sequence

import numpy as np

from ..acoustics import arrival_delays
from ..stft import Stft
from ..task import NotApplicable, Separation, Task
from .channels import matched_channels
from .linear import covariances, separate_by_filters
from .options import check_number, checked_stft

LOADING = 0.03


def delay_and_sum(
    task: Task,
    *,
    directions: Sequence[float] | None = None,
    window: float = 0.128,
    hop: float = 0.032,
) -> Separation:
    """Bring the channels into step for each direction, and average them."""
    stft = checked_stft(task, window, hop, copies=2 * (len(task.mixture) + task.n_sources))
    steering = _steering(task, "delay_and_sum", directions, stft)
    channels = matched_channels(task, "delay_and_sum")
    weights = delay_and_sum_weights(steering[:, channels])
    return separate_by_filters(task, stft, channels, weights, steering)


def mvdr(
    task: Task,
    *,
    directions: Sequence[float] | None = None,
    loading: float = LOADING,
    window: float = 0.128,
    hop: float = 0.032,
) -> Separation:
    """Pass each direction unchanged, with as little output power as possible."""
    stft = checked_stft(task, window, hop, copies=2 * (len(task.mixture) + task.n_sources))
    steering = _steering(task, "mvdr", directions, stft)
    channels = matched_channels(task, "mvdr")
    weights = mvdr_weights(steering[:, channels], stft.forward(task.mixture[channels]), loading)
    return separate_by_filters(task, stft, channels, weights, steering)


def steering_vectors(
    microphones: np.ndarray, directions: np.ndarray, frequencies: np.ndarray, reference: int = 0
) -> np.ndarray:
    """(bins, channels, directions): a plane wave at each microphone, relative to the reference."""
    delays = arrival_delays(microphones, directions, reference)
    return np.exp(-2j * np.pi * frequencies[:, None, None] * delays)


def delay_and_sum_weights(steering: np.ndarray) -> np.ndarray:
    """(bins, directions, channels): the rows w^H, with w = d / M."""
    return steering.conj().swapaxes(1, 2) / steering.shape[1]


def mvdr_weights(steering: np.ndarray, spectrogram: np.ndarray, loading: float) -> np.ndarray:
    """(bins, directions, channels): the rows w^H, with w = R^-1 d / (d^H R^-1 d).

    R is the mixture's covariance, scaled to a mean diagonal of 1, plus `loading` on the diagonal.
    Loading keeps the beamformer from cancelling a talker who is not quite the expected plane wave.
    """
    check_number("loading", loading, 1e-6, 1e6)
    covariance = covariances(spectrogram, spectrogram).astype(complex)
    power = np.einsum("fmm->f", covariance).real / len(spectrogram)
    covariance /= np.where(power > 0, power, 1)[:, None, None]
    weights = np.linalg.solve(covariance + loading * np.eye(len(spectrogram)), steering)
    weights /= np.sum(steering.conj() * weights, axis=1, keepdims=True)
    return weights.conj().swapaxes(1, 2)


def _steering(
    task: Task, method: str, directions: Sequence[float] | None, stft: Stft
) -> np.ndarray:
    if task.microphones is None or directions is None:
        raise NotApplicable(
            f"{method} needs the positions of the microphones and the directions of the talkers:"
            " give microphones and directions, or use a blind method such as fullrank"
        )
    azimuths = np.atleast_1d(directions)
    numbers = azimuths.dtype.kind in "iuf" and np.isfinite(azimuths).all()
    if not numbers or azimuths.shape != (task.n_sources,):
        raise ValueError(
            f"directions must be {task.n_sources} azimuths in degrees, one per source,"
            f" not {directions!r}"
        )
    frequencies = stft.frequencies(task.sample_rate)
    return steering_vectors(task.microphones, azimuths, frequencies, task.reference)
