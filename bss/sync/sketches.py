"""The *sketch* of a track: its low band, whitened by the phase transform and decimated.

Sketches of one room correlate, through echoes as well as direct sound, whatever each recorder's
tone and gain. An hour of one is small enough to search whole.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from scipy.ndimage import median_filter, uniform_filter1d

from ..compiled.threads import map_threads
from ..scan import PAUSE
from ..spatial import bins_in, coarse_stft, noise_floor, phase_transform
from .tracks import Track, frame_blocks

WINDOW = 0.128  # seconds: it resolves the harmonics, so that whitening flattens them
BAND = 120, 1000  # hertz. Higher up, a fast drift turns the phase within a second.
NEIGHBOURS = 15  # frames to each side, a second, from which a frame's phases are predicted
OVER_NOISE = 4.0  # times the noise floor: steady noise stays below this from frame to frame
QUIET = 0.1  # of the mean power, which most frames of unbroken talk exceed
SYLLABLE = 5  # frames. A click reaches into two, and so does not move their median.
MODULATION = 3.0  # decibels from one syllable to the next; steady noise stays under 2
LEAST_SPEECH = 1.0  # seconds of such change, which is more than a noise that starts and stops gives


@dataclass(frozen=True)
class Sketch:
    samples: np.ndarray
    sample_rate: float
    powers: np.ndarray
    """(frames,): of the band, before whitening."""
    hop: int
    """Samples from frame to frame."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    @property
    def frame(self) -> float:
        """Seconds from frame to frame."""
        return self.hop / self.sample_rate

    @cached_property
    def talk(self) -> np.ndarray:
        """(frames,): where there may be more than steady noise. Talk need have no pause."""
        heard = self.powers[self.powers > 0]
        if not len(heard):
            return self.powers > 0
        return self.powers > min(OVER_NOISE * noise_floor(heard), QUIET * heard.mean())

    @cached_property
    def holds_speech(self) -> bool:
        """Whether its level moves at the pace of syllables, unlike that of noise, hum or clicks."""
        levels = 10 * np.log10(
            median_filter(self.powers, SYLLABLE) + PAUSE * self.powers.mean() + 1e-300
        )
        moves = np.abs(levels[SYLLABLE:] - levels[:-SYLLABLE]) > MODULATION
        return bool(moves.sum() * self.frame > LEAST_SPEECH)

    def at(self, times: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Of (frames,) values, those nearest to these times."""
        return values.take(np.round(times / self.frame).astype(int), mode="clip")

    def read(self, start: int, stop: int) -> np.ndarray:
        """With zeros beyond both ends."""
        samples = np.zeros(stop - start, np.float32)
        inside = self.samples[max(0, start) : max(0, stop)]
        samples[max(0, -start) :][: len(inside)] = inside
        return samples


def sketch(track: Track) -> Sketch:
    stft = coarse_stft(track.sample_rate, WINDOW)
    bins = bins_in(stft.frequencies(track.sample_rate), BAND)
    hop = scipy.fft.next_fast_len(int(bins.stop), real=True)
    taper = np.hanning(2 * hop + 1)[:-1].astype(np.float32)

    def whiten(block: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        spectra, peak = track.scaled_spectra(stft, block[0] - stft.hop, block[1] + 1, bins)
        white = np.pad(phase_transform(spectra), [(0, 0), (bins.start, 0)])
        frames = scipy.fft.irfft(white, 2 * hop, norm="ortho") * taper
        powers = np.linalg.norm(spectra[:-1], axis=1).astype(float) ** 2 * peak**2
        return (frames[:-1, hop:] + frames[1:, :hop]).ravel(), powers

    blocks = frame_blocks(-(-track.n_samples // stft.hop), stft)
    samples, powers = map(np.concatenate, zip(*map_threads(whiten, blocks), strict=True))
    return Sketch(samples, track.sample_rate * hop / stft.hop, powers, hop)


def coherence(
    ours: Sketch, theirs: Sketch, lag: float, start: float, stop: float
) -> tuple[np.ndarray, np.ndarray]:
    """Frames' times in seconds, and how well the frames around each predict its cross-spectrum.

    That is 1 for a copy at this lag, and 0 on average for unrelated sound.
    """
    rate, hop = ours.sample_rate, ours.hop
    count = max(1, round((stop - start) * rate / hop))
    first = round(start * rate) - (NEIGHBOURS + 1) * hop
    spectra = []
    for each, at in (ours, first), (theirs, first + round(lag * rate)):
        halves = each.read(at, at + (count + 2 * NEIGHBOURS + 1) * hop).reshape(-1, hop)
        frames = np.hstack([halves[:-1], halves[1:]]) * np.hanning(2 * hop).astype(np.float32)
        spectra.append(scipy.fft.rfft(frames))
    cross = phase_transform(spectra[1] * spectra[0].conj()).view(np.float32)
    wide, own = (size * uniform_filter1d(cross, size, axis=0) for size in (2 * NEIGHBOURS + 1, 3))
    values = np.vecdot(cross, wide - own) / ((2 * NEIGHBOURS - 2) * hop)
    return start + np.arange(count) * hop / rate, values[NEIGHBOURS:-NEIGHBOURS]
