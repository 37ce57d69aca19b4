"""Mono that a codec has made into two channels, against stereo whose channels are as alike."""

import io
from functools import cache

import av
import numpy as np
import pytest
from classic_scenes import reverberant, speech

from bss.audio import open_audio
from bss.mono import is_mono
from bss.recording import prepare
from bss.scan import scan
from bss.sync import synchronise

RATE, SECONDS = 16000, 8


@cache
def talkers():
    dry = speech(2, 1, SECONDS, RATE)
    return 0.4 * dry / np.abs(dry).max()


@pytest.fixture
def coded(tmp_path):
    def coded(*tracks):
        """Each track is (signals, codec, kbit/s), in one MP4 file."""
        with av.open(file := io.BytesIO(), "w", format="mp4") as container:
            layouts = [["mono", "stereo"][len(track[0]) - 1] for track in tracks]
            streams = [
                container.add_stream(codec, RATE, layout=layout, bit_rate=1000 * kilobits)
                for (_, codec, kilobits), layout in zip(tracks, layouts, strict=True)
            ]
            for (signals, *_), stream, layout in zip(tracks, streams, layouts, strict=True):
                frame = av.AudioFrame.from_ndarray(signals.astype("f4", order="C"), "fltp", layout)
                frame.sample_rate, frame.pts = RATE, 0
                container.mux([*stream.encode(frame), *stream.encode()])
        (tmp_path / "coded").write_bytes(file.getvalue())
        return open_audio(tmp_path / "coded").read()

    return coded


def channels_used(signals):
    return prepare(synchronise(signals, RATE, correct=False), None).channels


def difference(signals):
    return 1 - np.corrcoef(signals)[0, 1] ** 2


MONO = {
    "AAC": lambda x: [(x * [[1], [0.7]], "aac", 32)],
    "MP3": lambda x: [(x * [[1], [0.7]], "libmp3lame", 64)],
    "two rates": lambda x: [(x, "aac", 32), (x, "aac", 64)],
    "two codecs": lambda x: [(x, "aac", 48), (x, "libmp3lame", 48)],
}


@pytest.mark.parametrize("kind", MONO)
def test_coded_mono_is_named(coded, kind):
    signals = coded(*MONO[kind](talkers().sum(axis=0, keepdims=True)))
    assert difference(signals) > 1e-4  # so it is no plain copy
    with pytest.raises(ValueError, match="mono in effect"):
        channels_used(signals)


def close_pair():
    microphones = np.array([[0, 0, 0], [0.01, 0, 0]])
    mixture = reverberant(talkers(), microphones, [70, 110], 0.2, RATE).sum(axis=0)
    return 0.5 * mixture / np.abs(mixture).max()


def panned_remark():
    remark = np.abs(np.arange(RATE * SECONDS) / RATE - 4) < 0.5
    return np.array([[1, 0.8], [0.8, 1]]) @ (talkers() * [~remark, remark])


STEREO = {
    "1 cm apart": close_pair,
    "panned": lambda: np.array([[1, 0.8], [0.8, 1]]) @ talkers(),
    "one panned remark": panned_remark,
}


@pytest.mark.parametrize("kind", STEREO)
def test_narrow_stereo_is_used(coded, kind):
    mixture = STEREO[kind]()
    for signals in mixture, coded((mixture, "libmp3lame", 64)):
        assert difference(signals) < 0.1
        assert channels_used(signals) == [0, 1]


def test_a_short_recording_gets_the_benefit_of_the_doubt(coded):
    signals = coded(*MONO["two rates"](talkers()[:1, : 3 * RATE]))
    assert channels_used(signals) == [0, 1]


def test_one_real_microphone_beside_two_encodings_is_enough(coded):
    first, second = close_pair()[:, None]
    signals = coded((first, "libmp3lame", 32), (first, "libmp3lame", 64), (second, "alac", 0))
    assert channels_used(signals) == [0, 1, 2]


def test_an_ordinary_recording_is_not_read_again():
    mixture = np.array([[1, 0.3], [0.3, 1]]) @ talkers()
    assert not is_mono(None, scan(mixture, RATE), [0, 1])
