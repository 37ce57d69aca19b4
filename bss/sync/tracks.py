"""One channel, as it sounds once its clock and its gain are corrected. It is read in stretches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ..checks import Signal
from ..compiled.jit import kernel
from ..stft import Stft

TAPS, PHASES, KAISER_BETA = 48, 2048, 7.0  # errors stay 60 dB down, to 90% of the band
BLOCK = 1 << 18  # samples read together
ROUNDING = 1e-8  # seconds: lags that differ by less are the same


@dataclass(frozen=True)
class Curve:
    """Values at increasing times in seconds, joined by straight lines and held at both ends."""

    times: np.ndarray
    values: np.ndarray

    @classmethod
    def constant(cls, value: float) -> Curve:
        return cls(np.zeros(1), np.array([value]))

    def __call__(self, times: np.ndarray) -> np.ndarray:
        first, last = np.searchsorted(self.times, [times.min(initial=np.inf), times.max(initial=0)])
        near = slice(max(0, min(first, last) - 1), last + 1)  # or each call would scan all of it
        return np.interp(times, self.times[near], self.values[near])

    def between(self, start: float, stop: float) -> Curve:
        times = np.array([start, *self.times[(start < self.times) & (self.times < stop)], stop])
        return Curve(times, self(times))

    def inverse(self) -> Curve:
        """Of a lag: that of the common clock, at the recorder's times."""
        return Curve(np.maximum.accumulate(self.times + self.values), -self.values)

    def after(self, lag: Curve) -> Curve:
        """This lag, on a clock against which its own has that `lag`."""
        times = np.union1d(lag.times, self.times + lag.inverse()(self.times))
        return Curve(times, lag(times) + self(times + lag(times)))

    @cached_property
    def pauses(self) -> np.ndarray:
        """(pauses, 2): from when to when a lag falls as fast as time passes."""
        return self._runs(np.diff(self.values) < -0.5 * np.diff(self.times))

    @cached_property
    def skips(self) -> np.ndarray:
        """(skips, 2): the instants in which a lag leaps over some of the recording."""
        return self._runs(np.diff(self.values) > 0.5 * np.diff(self.times))

    def _runs(self, chosen: np.ndarray) -> np.ndarray:
        ends = np.flatnonzero(np.diff(chosen, prepend=0, append=0)).reshape(-1, 2)
        return self.times[ends[np.ptp(self.values[ends], axis=1) > ROUNDING]]


@dataclass(frozen=True)
class Track:
    signal: Signal
    channel: int
    sample_rate: float
    offset: float = 0.0
    """The mean of the samples, which is taken out before any correction."""
    lag: Curve | None = None
    """Seconds by which a sound comes later in the signal than on the common clock."""
    gain: Curve | None = None
    """The natural logarithm of the gain to undo, on the common clock."""
    length: int | None = None
    """Samples of the common clock, if they are not as many as the signal's."""

    @property
    def n_samples(self) -> int:
        """On the common clock."""
        return self.length or self.signal.shape[1]

    @property
    def is_corrected(self) -> bool:
        return bool(self.lag or self.gain)

    def ran(self, samples: np.ndarray) -> np.ndarray:
        """Whether the recorder ran at these samples of the common clock."""
        lag, times = self.lag or Curve.constant(0), samples / self.sample_rate
        places = samples + lag(times) * self.sample_rate
        return (places > -1) & (places < self.signal.shape[1]) & ~self._paused(times)

    def corrected(self, lag: Curve | None = None, gain: Curve | None = None) -> Track:
        """With a lag, or then a gain, undone as well."""
        if lag and self.lag:
            lag = self.lag.after(lag)
        return replace(self, lag=lag or self.lag, gain=gain or self.gain)

    def undone(self, samples: np.ndarray) -> np.ndarray:
        """From samples like those that `read` gives, back to the recorder's clock and gain."""
        if self.gain:
            samples = samples * np.exp(self.gain(np.arange(len(samples)) / self.sample_rate))
        back = self.lag and self.lag.inverse()
        return Track(samples[None], 0, self.sample_rate, lag=back).read(0, len(samples))

    def read(self, start: int, stop: int) -> np.ndarray:
        """Samples of the common clock. They are zero where the recorder did not run."""
        if not self.is_corrected or stop <= start:
            return self._recorded(start, stop)
        times = np.arange(start, stop) / self.sample_rate
        lags = self.lag(times) * self.sample_rate if self.lag else np.zeros(1)
        shift = round(lags[0])
        if np.abs(lags - shift).max() < 0.5 / PHASES:
            samples = self._recorded(start + shift, stop + shift)
        else:
            places = np.arange(start, stop) + lags
            first, last = int(places.min()) - TAPS, int(places.max()) + TAPS
            samples = _interpolate(self._recorded(first, last), places - first, _sinc_table())
            samples[self._paused(times)] = 0
        return samples if self.gain is None else samples * np.exp(-self.gain(times))

    def spectra(self, stft: Stft, start: int, n_frames: int, bins: slice) -> np.ndarray:
        """(frames, bins), from sample `start` on, scaled to a peak of 1 in the samples."""
        return self.scaled_spectra(stft, start, n_frames, bins)[0]

    def scaled_spectra(
        self, stft: Stft, start: int, n_frames: int, bins: slice
    ) -> tuple[np.ndarray, float]:
        """`spectra`, and that peak. Single precision could not hold the powers at every level."""
        samples = self.read(start, start + (n_frames - 1) * stft.hop + stft.length)
        peak = float(max(samples.max(), -samples.min())) or 1.0
        frames = sliding_window_view((samples / peak).astype(np.float32), stft.length)[:: stft.hop]
        return scipy.fft.rfft(frames * stft.taper().astype(np.float32))[:, bins], peak

    def _paused(self, times: np.ndarray) -> np.ndarray:
        if not self.lag or not len(self.lag.pauses):
            return np.zeros(np.shape(times), bool)
        return np.searchsorted(self.lag.pauses.ravel(), times + ROUNDING) % 2 == 1

    def _recorded(self, start: int, stop: int) -> np.ndarray:
        samples = np.zeros(max(0, stop - start))
        first, last = max(start, 0), min(stop, self.signal.shape[1])
        if first < last:
            samples[first - start : last - start] = self.signal[:, first:last][self.channel]
            if self.is_corrected:
                samples[first - start : last - start] -= self.offset
        return samples


def frame_blocks(n_frames: int, stft: Stft) -> Iterator[tuple[int, int]]:
    """The first sample, and the number of frames, of blocks that cover so many frames."""
    size = max(1, BLOCK // stft.hop)
    return ((at * stft.hop, min(size, n_frames - at)) for at in range(0, n_frames, size))


@cache
def _sinc_table() -> np.ndarray:
    """(phases, taps): a windowed sinc for each fraction of a sample."""
    distances = np.arange(TAPS) - (TAPS // 2 - 1) - np.arange(PHASES)[:, None] / PHASES
    window = np.i0(KAISER_BETA * np.sqrt(1 - (2 * distances / TAPS) ** 2)) / np.i0(KAISER_BETA)
    return (np.sinc(distances) * window).round(12)  # so that a whole number of samples is exact


@kernel
def _interpolate(samples: np.ndarray, places: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Resampling libraries take one ratio, and no position for each sample."""
    out = np.empty(len(places))
    for i in range(len(places)):
        whole, phase = divmod(int(places[i] * PHASES + 0.5), PHASES)
        near, weights = samples[whole - (TAPS // 2 - 1) :], table[phase]
        total = 0.0
        for k in range(TAPS):
            total += near[k] * weights[k]
        out[i] = total
    return out
