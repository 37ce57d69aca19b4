"""Spatial statistics, which the front end and the default method share."""

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter

from .stft import Stft
from .vectors import unit

WINDOW = 0.096  # seconds: it holds a talker's early echoes, and resolves the harmonics
ONSET_WINDOW = 0.032  # seconds: it ends before most echoes arrive
SEGMENT_FRAMES = 10  # so a segment lasts 0.48 s, in which a talker hardly moves
SPEECH_BAND = 120, 3000  # hertz: where speech is strong, and every recorder passes it
DIRECTION_BAND = 200, 4000  # hertz: where a small array hears direction, too
LOW_BAND = 120, 400  # hertz: where a small array hears all sound alike
QUIETEST = 0.12  # of the frames, which stand for the noise floor
OVERSAMPLING = 8  # of a cross-correlation, before its peak is interpolated


def frame_stft(sample_rate: float) -> Stft:
    """The transform in which talkers are modelled and separated."""
    return Stft.from_seconds(sample_rate, WINDOW, WINDOW / 3)


def coarse_stft(sample_rate: float, window: float = WINDOW) -> Stft:
    """One with half-overlapping frames, which are enough for statistics."""
    return Stft.from_seconds(sample_rate, window, window / 2)


def segment_length(sample_rate: float) -> int:
    """In samples."""
    return SEGMENT_FRAMES * coarse_stft(sample_rate).hop


def bins_in(frequencies: np.ndarray, band: tuple[float, float], step: int = 1) -> slice:
    low, high = np.searchsorted(frequencies, band)
    return slice(low, high, step)


def phase_transform(cross: np.ndarray) -> np.ndarray:
    """Cross-spectra at unit magnitude (PHAT), so that loud bins count no more than others."""
    return cross / (np.abs(cross) + np.float32(1e-30))


def packed(hermitian: np.ndarray) -> np.ndarray:
    """Hermitian matrices as real ones that have the same inner products."""
    return hermitian.real + hermitian.imag


def correlation(cross: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """From (..., bins) cross-spectra from 0 Hz up: lags in seconds, and (..., lags) values."""
    size = scipy.fft.next_fast_len(2 * OVERSAMPLING * cross.shape[-1], real=True)
    values = scipy.fft.fftshift(scipy.fft.irfft(cross, size, norm="forward"), axes=-1) / 2
    return (np.arange(size) - size // 2) / (size * spacing), values


def peak(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place of the maximum along the last axis, between samples, and its height."""
    top = values.argmax(axis=-1, keepdims=True)
    around = [np.take_along_axis(values, (top + k) % values.shape[-1], -1) for k in (-1, 0, 1)]
    return (top + vertex(*around))[..., 0], around[1][..., 0]


def vertex(before: np.ndarray, top: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The offset, in samples, of the top of the parabola through a maximum and its neighbours."""
    return ((before - after) / np.minimum(2 * (before - 2 * top + after), -1e-30)).clip(-1, 1)


def peak_delays(cross: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """The delay in seconds that best explains each cross-spectrum, and the correlation there."""
    lags, values = correlation(cross, spacing)
    place, height = peak(values)
    return lags[0] + place * (lags[1] - lags[0]), height


def steering(delays: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(..., bins): the phase factors of (...) delays in seconds."""
    turns = delays[..., None] * frequencies
    angles = (-2 * np.pi * (turns - turns.round())).astype(np.float32)
    return np.cos(angles) + 1j * np.sin(angles)


def smoothed(powers: np.ndarray) -> np.ndarray:
    """(bins, frames) powers, averaged until steady noise hardly varies."""
    return uniform_filter(powers, (3, 7))


def noise_floor(powers: np.ndarray) -> np.ndarray:
    """(bins,): what the quietest moments of `smoothed` (bins, frames) powers reach."""
    return np.quantile(powers, QUIETEST, axis=-1).astype(powers.dtype)


def spherical_kmeans(
    points: np.ndarray, centres: np.ndarray, iterations: int, least: float | np.ndarray = -np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """New centres at unit norm, and their (centres, points) members.

    A point belongs to none if no inner product exceeds `least`.
    """
    for _ in range(iterations):
        centres = unit(members_of(centres @ points.T, least).astype(points.dtype) @ points)
    return centres, members_of(centres @ points.T, least)


def members_of(likeness: np.ndarray, least: float | np.ndarray) -> np.ndarray:
    """(centres, points) booleans: each point goes to the likest centre, if that is like enough."""
    return (likeness > least) & (likeness == likeness.max(axis=0, initial=-np.inf))
