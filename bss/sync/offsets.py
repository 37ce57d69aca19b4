"""A first, coarse lag between two tracks, from the moments at which their sounds begin.

Onsets look alike from any place in the room and through any drift, and an hour of them is small
enough to search whole.
"""

import numpy as np
import scipy.fft
from scipy.ndimage import median_filter

from ..compiled.threads import map_threads
from ..spatial import ONSET_WINDOW, coarse_stft, peak
from ..stft import Stft
from .tracks import Curve, Track, frame_blocks

BAND_EDGES = 150, 300, 500, 750, 1050, 1400, 1900  # hertz: what every recorder passes
MAX_RISE = 2.0  # nats of power in a frame, or the step from digital silence would outweigh the rest
PROBE, N_PROBES = 20.0, 12  # so many seconds of one track are sought in the other, so many times
STEP, REACH = 4.0, 3.0  # seconds: the lag is then followed in these steps, and may jump this far
CLEAR = 6.5  # standard deviations of a peak; chance gives under 5


def coarse_lag(reference: Track, other: Track) -> Curve:
    """Good to a few milliseconds if the two share any sound, and arbitrary if not."""
    stft = coarse_stft(reference.sample_rate, ONSET_WINDOW)
    frame = stft.hop / reference.sample_rate
    ours, theirs = _onsets(reference, stft), _onsets(other, stft)
    size = min(round(PROBE / frame), len(theirs))
    starts = np.unique(np.linspace(0, len(theirs) - size, N_PROBES).astype(int))
    matches = [_best_match(ours, theirs[at : at + size]) for at in starts]
    best = int(np.argmax([clarity for _, clarity in matches]))
    step, reach = round(STEP / frame), round(REACH / frame)
    centres = np.arange(0, len(ours) + step, step)
    anchor = int(np.searchsorted(centres[:-1], matches[best][0] + size / 2))
    lags = np.empty(len(centres))
    for walk in range(anchor, len(centres)), range(anchor - 1, -1, -1):
        lag = starts[best] - matches[best][0]
        for k in walk:
            first = max(0, centres[k] - step)
            near = max(0, round(first + lag) - reach)
            around = theirs[near : max(0, round(centres[k] + lag) + step + reach)]
            place, clarity = _best_match(around, ours[first : centres[k] + step])
            matched = near + place - first
            lags[k] = lag = matched if clarity > CLEAR and abs(matched - lag) < reach else lag
    return Curve(centres * frame, median_filter(lags, 3, mode="nearest") * frame)


def _onsets(track: Track, stft: Stft) -> np.ndarray:
    """(frames, bands): the change of the log power; what all bands share counts half."""
    edges = np.searchsorted(stft.frequencies(track.sample_rate), BAND_EDGES)

    def rises(block: tuple[int, int]) -> np.ndarray:
        spectra = track.spectra(stft, block[0] - stft.hop, block[1] + 1, slice(edges[-1]))
        powers = np.add.reduceat(np.abs(spectra) ** 2, edges[:-1], axis=1)
        return np.diff(np.log(powers + np.float32(1e-12)), axis=0).clip(-MAX_RISE, MAX_RISE)

    onsets = np.vstack(map_threads(rises, frame_blocks(track.n_samples // stft.hop + 1, stft)))
    return onsets - np.float32(0.5) * onsets.mean(axis=1, keepdims=True)


def _best_match(long: np.ndarray, short: np.ndarray) -> tuple[float, float]:
    """The frame of `long` at which `short` begins, and by how many deviations that stands out."""
    if min(len(long), len(short)) < 2:
        return 0.0, 0.0
    size = scipy.fft.next_fast_len(len(long) + len(short), real=True)
    cross = scipy.fft.rfft(long, size, axis=0) * scipy.fft.rfft(short, size, axis=0).conj()
    correlation = scipy.fft.irfft(cross.sum(axis=1), size)
    place, height = peak(correlation)
    chance = np.sqrt((correlation**2).sum() / max(len(long), len(short))) + 1e-12
    return float(place - size * (place >= len(long) - 0.5)), float(height / chance)
