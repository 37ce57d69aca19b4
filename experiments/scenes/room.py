"""What every mixing model provides."""

from pathlib import Path
from typing import Any

import numpy as np
import scipy.fft
from numpy.fft._pocketfft_umath import rfft_n_even, rfft_n_odd

from ..support.settings import Settings


class Room:
    """A way from talkers to microphones. Making one is quick, and refuses impossible settings."""

    n_channels: int
    microphones: np.ndarray | None = None
    """(channels, 3) positions, where known."""
    directions: np.ndarray | None = None
    """(sources,) azimuths of the talkers, where known."""
    files: tuple[Path, ...] = ()
    """What it reads."""
    facts: dict[str, Any]
    """Columns that it adds to the results, once it has made the images."""
    lead = 0
    """Samples by which its responses come late, and which are cut from the images."""

    def __init__(self, settings: Settings) -> None:
        self.sample_rate: int = settings["sample_rate"]
        self.n_sources: int = settings["talkers"]["count"]
        self.facts = {}

    @property
    def knows_microphones(self) -> bool:
        return self.microphones is not None

    def images(self, dry: np.ndarray, cache: Path | None) -> np.ndarray:
        """(sources, channels, samples). Slow work may be kept in `cache`."""
        return convolve(dry, self.responses(cache))[..., self.lead : self.lead + dry.shape[-1]]

    def responses(self, cache: Path | None) -> np.ndarray:
        """(sources, channels, taps): h_jk of equation (1)."""
        raise NotImplementedError


def convolve(dry: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """The terms of equation (1): (sources, samples) through (sources, channels, taps)."""
    size = scipy.fft.next_fast_len(dry.shape[-1] + responses.shape[-1] - 1, real=True)
    images = np.empty((*responses.shape[:2], size), np.float32)
    for image, *pair in zip(images, dry, responses, strict=True):  # in turn, to spare memory
        speech, paths = (_spectrum(part.astype(np.float32), size) for part in pair)
        image[:] = np.fft.irfft(speech * paths, size)
    return images


def _spectrum(signals: np.ndarray, size: int) -> np.ndarray:
    """`np.fft.rfft`, but in single precision throughout, which that function does not offer.

    A stored study runs again to the same rows only if its mixtures are equal to the last bit.
    `np.fft.rfft` and `scipy.fft.rfft` each round otherwise.
    """
    spectrum = np.empty((*signals.shape[:-1], size // 2 + 1), np.complex64)
    return (rfft_n_odd if size % 2 else rfft_n_even)(signals, np.float32(1), out=spectrum)


def reverberation_time(responses: np.ndarray, sample_rate: int) -> float:
    """T30, from a line fitted to Schroeder's decay curve from -5 to -35 dB; the mean over paths."""
    times = []
    for response in responses.reshape(-1, responses.shape[-1]):
        remaining = np.cumsum(response[::-1].astype(float) ** 2)[::-1]
        fitted = np.flatnonzero(
            (remaining < remaining[0] / 10**0.5) & (remaining > remaining[0] / 10**3.5)
        )
        if len(fitted) > 1:
            times.append(
                -60 / np.polyfit(fitted / sample_rate, 10 * np.log10(remaining[fitted]), 1)[0]
            )
    return float(np.mean(times)) if times else 0.0
