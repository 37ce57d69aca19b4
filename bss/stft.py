"""The short-time Fourier transform of section 2.1 and its exact inverse."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from .compiled.threads import thread_count

WINDOWS = {"hann": np.hanning, "hamming": np.hamming}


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
    ) -> "Stft":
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

    def n_frames(self, n_samples: int) -> int:
        """How many frames `forward` gives."""
        return (n_samples + self.length - 1) // self.hop

    def forward(self, signals: np.ndarray) -> np.ndarray:
        """(..., samples) to (..., bins, frames)."""
        signals = np.asarray(signals)
        real = np.float32 if signals.dtype == np.float32 else np.float64
        *leading, n_samples = signals.shape
        lead_in = self.length - self.hop
        padded = np.zeros((*leading, self.n_frames(n_samples) * self.hop + lead_in), real)
        padded[..., lead_in : lead_in + n_samples] = signals
        frames = sliding_window_view(padded, self.length, axis=-1)[..., :: self.hop, :]
        tapered = frames * self._taper().astype(real)
        return scipy.fft.rfft(tapered.swapaxes(-1, -2), axis=-2, workers=thread_count())

    def inverse(self, spectrogram: np.ndarray, n_samples: int) -> np.ndarray:
        """(..., bins, frames) to (..., samples): the least-squares inverse of `forward`."""
        expected = (self.length // 2 + 1, self.n_frames(n_samples))
        if spectrogram.shape[-2:] != expected:
            raise ValueError(
                f"{n_samples} samples need (bins, frames) = {expected}, not {spectrogram.shape}"
            )
        frames = scipy.fft.irfft(spectrogram.swapaxes(-1, -2), self.length, workers=thread_count())
        frames *= self._dual_taper().astype(frames.dtype)
        *leading, n_frames, _ = frames.shape
        starts = range(0, self.length, self.hop)
        hops = np.zeros((*leading, n_frames + len(starts), self.hop), frames.dtype)
        for shift, start in enumerate(starts):
            part = frames[..., start : start + self.hop]
            hops[..., shift : shift + n_frames, : part.shape[-1]] += part
        lead_in = self.length - self.hop
        return hops.reshape(*leading, -1)[..., lead_in : lead_in + n_samples]

    def _taper(self) -> np.ndarray:
        return WINDOWS[self.window](self.length + 1)[:-1]  # periodic

    def _dual_taper(self) -> np.ndarray:
        taper = self._taper()
        phase = np.arange(self.length) % self.hop
        return taper / np.bincount(phase, taper**2)[phase]
