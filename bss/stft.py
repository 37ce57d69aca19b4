"""The short-time Fourier transform of section 2.1 and its exact inverse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from .compiled.threads import map_threads

WINDOWS = {"hann": np.hanning, "hamming": np.hamming}
BATCH_SAMPLES = 1 << 18  # frames are transformed in batches that stay in the cache
LARGE = 100_000_000  # values, or 0.8 GB: a larger spectrogram is worth computing in parts


@dataclass(frozen=True)
class Stft:
    """A window of `length` samples, moved by `hop` samples.

    Signals are padded so that every sample lies under as many frames as any other, which makes
    the inverse exact at any length. Single precision stays single; all else becomes double.
    """

    length: int
    hop: int
    window: str = "hann"

    def __post_init__(self) -> None:
        if self.window not in WINDOWS:
            raise ValueError(f"unknown window {self.window!r}: use {' or '.join(WINDOWS)}")
        if not 1 <= self.hop <= self.length // 2:
            raise ValueError(
                f"the hop ({self.hop} samples) must be between 1 and half the window"
                f" ({self.length} samples)"
            )

    @classmethod
    def from_seconds(
        cls, sample_rate: float, length: float = 0.128, hop: float = 0.032, window: str = "hann"
    ) -> Stft:
        """The transform nearest to these durations, rounded up to a size with a fast FFT."""
        if not 0 < hop <= length / 2:
            raise ValueError(
                f"the hop ({hop} s) must be between 0 and half the window ({length} s)"
            )
        hop_samples = scipy.fft.next_fast_len(max(1, round(hop * sample_rate)), real=True)
        return cls(round(hop_samples * length / hop), hop_samples, window)

    def frequencies(self, sample_rate: float) -> np.ndarray:
        """The centre of each bin, in hertz."""
        return np.fft.rfftfreq(self.length, 1 / sample_rate)

    def times(self, n_frames: int, sample_rate: float) -> np.ndarray:
        """The centre of each frame, in seconds."""
        return (np.arange(1, n_frames + 1) * self.hop - self.length / 2) / sample_rate

    def centres(self, n_frames: int) -> np.ndarray:
        """The centre of each frame, as a sample."""
        return np.arange(1, n_frames + 1) * self.hop - self.length // 2

    def n_frames(self, n_samples: int) -> int:
        """How many frames `forward` gives."""
        return (n_samples + self.length - 1) // self.hop

    def forward(
        self, signals: np.ndarray, n_bins: int | None = None, first_bin: int = 0
    ) -> np.ndarray:
        """(..., samples) to (..., bins, frames): all bins, or those in `first_bin:n_bins`."""
        signals, bins = np.asarray(signals), slice(first_bin, n_bins)
        real = np.float32 if signals.dtype == np.float32 else np.float64
        *leading, n_samples = signals.shape
        n_frames, lead_in = self.n_frames(n_samples), self.length - self.hop
        shape = (*leading, len(self.frequencies(1)[bins]), n_frames)
        spectrogram = np.empty(shape, np.result_type(real, np.complex64))
        taper = self.taper().astype(real)

        def transform(row: tuple[int, ...]) -> None:
            for batch in self._batches(n_frames):
                first = batch.start * self.hop - lead_in
                padded = np.zeros(min(batch.stop, n_frames) * self.hop - first, real)
                samples = signals[row][max(first, 0) : first + len(padded)]
                padded[max(-first, 0) :][: len(samples)] = samples
                frames = sliding_window_view(padded, self.length)[:: self.hop]
                spectrogram[row][:, batch] = scipy.fft.rfft(frames * taper)[:, bins].T

        map_threads(transform, np.ndindex(*leading))
        return spectrogram

    def inverse(
        self, spectrogram: np.ndarray, n_samples: int, masks: np.ndarray | None = None
    ) -> np.ndarray:
        """(..., bins, frames) to (..., samples): the least-squares inverse of `forward`.

        With `masks`, that of `masks * spectrogram`, which is never held whole. Missing top bins
        count as zero.
        """
        expected = (self.length // 2 + 1, self.n_frames(n_samples))
        if spectrogram.shape[-1] != expected[1] or spectrogram.shape[-2] > expected[0]:
            raise ValueError(
                f"{n_samples} samples need (bins, frames) = {expected}, not {spectrogram.shape}"
            )
        spectrogram, masks = np.broadcast_arrays(spectrogram, True if masks is None else masks)
        *leading, _, n_frames = spectrogram.shape
        real = np.float32 if spectrogram.dtype == np.complex64 else np.float64
        starts, lead_in = range(0, self.length, self.hop), self.length - self.hop
        hops = np.zeros((*leading, n_frames + len(starts), self.hop), real)
        taper = self._dual_taper().astype(real)

        def overlap_add(row: tuple[int, ...]) -> None:
            for batch in self._batches(n_frames):
                kept = spectrogram[row][:, batch] * masks[row][:, batch]
                frames = scipy.fft.irfft(kept.T, self.length)
                frames *= taper
                for first, start in enumerate(starts, batch.start):
                    part = frames[:, start : start + self.hop]
                    hops[row][first : first + len(part), : part.shape[1]] += part

        map_threads(overlap_add, np.ndindex(*leading))
        return hops.reshape(*leading, -1)[..., lead_in : lead_in + n_samples]

    def _batches(self, n_frames: int) -> list[slice]:
        size = max(16, BATCH_SAMPLES // self.length)
        return [slice(first, first + size) for first in range(0, n_frames, size)]

    def taper(self) -> np.ndarray:
        """The window's values."""
        return WINDOWS[self.window](self.length + 1)[:-1]  # periodic

    def _dual_taper(self) -> np.ndarray:
        taper = self.taper()
        phase = np.arange(self.length) % self.hop
        return taper / np.bincount(phase, taper**2)[phase]


@dataclass(frozen=True)
class Deferred:
    """Stands for a large spectrogram. `[channel]` and `[:, first:last]` compute just that part."""

    stft: Stft
    signals: np.ndarray
    channels: Sequence[int]

    @classmethod
    def if_large(cls, stft: Stft, signals: np.ndarray, channels: Sequence[int]) -> Any:
        """That of these channels of float32 signals: deferred, or else a plain array."""
        deferred = cls(stft, signals, channels)
        return deferred if np.prod(deferred.shape) > LARGE else deferred[:, :]

    @property
    def shape(self) -> tuple[int, int, int]:
        n_frames = self.stft.n_frames(self.signals.shape[-1])
        return len(self.channels), self.stft.length // 2 + 1, n_frames

    def __getitem__(self, key: int | tuple[slice, slice]) -> np.ndarray:
        if not isinstance(key, tuple):
            return self.stft.forward(self.signals[self.channels[key]])
        first, last, _ = key[1].indices(self.shape[1])
        part = self.stft.forward(self.signals, last, first)
        return part if len(self.channels) == len(part) else part[list(self.channels)]

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self[:, :]
