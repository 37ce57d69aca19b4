"""Small mixtures of the bundled speech, made without the experiments' code."""

from functools import cache
from importlib import resources

import numpy as np
import soundfile
from scipy.signal import fftconvolve, resample_poly


@cache
def _talkers(sample_rate):
    paths = sorted((resources.files("bss.data") / "speech").glob("*.flac"))
    return [resample_poly(soundfile.read(path)[0], sample_rate, 16000) for path in paths]


def speech(count, seed=0, seconds=6, sample_rate=16000):
    """(count, samples) of different talkers at unit power."""
    talkers = _talkers(sample_rate)
    chosen = np.random.default_rng(seed).permutation(len(talkers))[:count]
    signals = np.array([talkers[k][: round(seconds * sample_rate)] for k in chosen])
    return signals / signals.std(axis=1, keepdims=True)


def delayed(sources, gains, delays):
    """Images, from (sources, channels) gains and delays in samples."""
    size = sources.shape[1] + 1024
    shifts = np.exp(-2j * np.pi * np.asarray(delays)[..., None] * np.fft.rfftfreq(size))
    spectra = np.asarray(gains)[..., None] * shifts * np.fft.rfft(sources, size)[:, None]
    return np.fft.irfft(spectra, size)[..., : sources.shape[1]]


def line(count, spacing):
    return np.outer(spacing * np.arange(count), [1.0, 0, 0])


def reverberant(sources, microphones, azimuths, rt60, sample_rate):
    """Images of talkers 1 m from the first microphone."""
    import pyroomacoustics

    size, centre = [4.5, 3.6, 2.5], np.array([2.1, 1.6, 1.2])
    absorption, order = pyroomacoustics.inverse_sabine(rt60, size)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, sample_rate, materials=walls, max_order=order)
    room.add_microphone_array((centre + microphones).T)
    for azimuth in np.radians(azimuths):
        room.add_source(centre + np.array([np.cos(azimuth), np.sin(azimuth), 0]))
    room.compute_rir()
    return np.array(
        [[fftconvolve(s, paths[k])[: len(s)] for paths in room.rir] for k, s in enumerate(sources)]
    )
