import numpy as np
import pytest
from scipy.signal import get_window

import bss
from bss import Stft


@pytest.mark.parametrize("seed", range(30))
def test_any_length_is_reconstructed_exactly(seed):
    rng = np.random.default_rng(seed)
    length = rng.integers(4, 300)
    stft = Stft(length, rng.integers(1, length // 2 + 1), rng.choice(["hann", "hamming"]))
    signals = rng.standard_normal((2, 3, rng.integers(1, 1000)))
    assert np.allclose(stft.inverse(stft.forward(signals), signals.shape[-1]), signals, atol=1e-12)


def test_a_frame_is_the_dft_of_the_windowed_signal_around_its_time():
    stft, signal = Stft(64, 16), np.random.default_rng(0).standard_normal(500)
    spectrogram = stft.forward(signal)
    centre = round(stft.times(spectrogram.shape[1], 1)[10])
    frame = signal[centre - 32 : centre + 32] * get_window("hann", 64)
    basis = np.exp(-2j * np.pi * np.outer(stft.frequencies(1), np.arange(64)))
    assert np.allclose(spectrogram[:, 10], basis @ frame)


def test_the_papers_settings():
    assert Stft.from_seconds(8000) == Stft(1024, 256)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="hop"):
        Stft(64, 40)
    with pytest.raises(ValueError, match="bins, frames"):
        Stft(64, 16).inverse(np.zeros((33, 5)), 1000)


def test_a_deferred_spectrogram_gives_the_same_separation(room, monkeypatch):
    mixture = np.vstack([room.mixture[:1] * 0, room.mixture])  # a dead channel is skipped

    def separated(aligner):
        return bss.separate(mixture, 8000, 3, method="sawada2007", aligner=aligner).sources

    aligners = ["posterior", "envelope", "guided", lambda bins: bss.align.envelope(bins)]
    whole = [separated(aligner) for aligner in aligners]
    monkeypatch.setattr("bss.stft.LARGE", 0)
    monkeypatch.setattr("bss.classification.LEAST_BAND", 0)
    assert np.array_equal(whole, [separated(aligner) for aligner in aligners])
