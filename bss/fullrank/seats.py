"""More places than talkers: someone has changed seats. This finds out who."""

import numpy as np

from ..stft import Stft

WINDOW = 0.064  # seconds
VOICE_BANDS = np.geomspace(90, 3900, 25)  # hertz: narrow at the pitch, and wide at the formants
INTERLEAVED = 6.0  # decibels of difference that it counts as, if two places keep taking turns


def owners_of(
    excerpts: np.ndarray, sample_rate: float, alone: np.ndarray, length: int, count: int
) -> np.ndarray:
    """(places,): the talker at each. `alone` is (places, segments), each of `length` samples.

    One person's places have one voice, and the one is left before the other is taken.
    """
    voices = np.array([_voice(excerpts, sample_rate, row, length) for row in alone])
    so_far = alone.cumsum(axis=1)
    inside = (so_far > 0) & (so_far < so_far[:, -1:])  # between a place's first use and its last
    shared = (alone / alone.sum(axis=1, keepdims=True)) @ inside.T
    distances = (voices[:, None] - voices).std(axis=-1) + INTERLEAVED * np.maximum(shared, shared.T)
    owners = np.arange(len(alone))
    for _ in range(len(alone) - count):
        apart = np.where(owners[:, None] == owners, np.inf, distances)
        kept, moved = np.unravel_index(apart.argmin(), apart.shape)
        owners[owners == owners[moved]] = owners[kept]
    return np.unique(owners, return_inverse=True)[1]


def _voice(excerpts: np.ndarray, sample_rate: float, alone: np.ndarray, length: int) -> np.ndarray:
    """The mean spectrum in decibels, over all channels."""
    stft = Stft.from_seconds(sample_rate, WINDOW, WINDOW / 2)
    speech = excerpts[:, alone.repeat(length)[: excerpts.shape[1]]]
    spectrum = np.abs(stft.forward(speech)).mean(axis=(0, 2))
    hertz = stft.frequencies(sample_rate)
    sums = np.interp(VOICE_BANDS[hertz[-1] > VOICE_BANDS], hertz, np.cumsum(spectrum))
    return 20 * np.log10(np.diff(sums) + 1e-12)
