"""Files as phones, cameras, pipes and crashed recorders leave them."""

import io
import os
import shutil
import struct
import subprocess
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from bss.audio import open_audio
from bss.cli import main

RATE, SECONDS = 48000, 3
TIME = np.arange(RATE * SECONDS) / RATE
PITCHES = [300, 500, 700, 90, 1100, 1300]  # the fourth of six channels carries only bass


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tones(count=2):
    return (0.3 * np.sin(2 * np.pi * np.outer(PITCHES[:count], TIME))).astype(np.float32)


class Pipe:
    """A muxer cannot go back to fill in a length."""

    data = b""

    def write(self, data):
        self.data += bytes(data)
        return len(data)


def encoded(kind, codec, tracks, layout="stereo", piped=False, video=False):
    file = Pipe() if piped else io.BytesIO()
    with av.open(file, "w", format=kind) as container:
        pictures = container.add_stream("mpeg4", 1, width=16, height=16) if video else None
        streams = [container.add_stream(codec, RATE, layout=layout) for _ in tracks]
        if pictures:
            picture = av.VideoFrame(16, 16, "yuv420p")
            container.mux([*pictures.encode(picture), *pictures.encode()])
        for stream, signals in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(signals, format="fltp", layout=layout)
            frame.sample_rate, frame.pts = RATE, 0
            container.mux([*stream.encode(frame), *stream.encode()])
    return file.data if piped else file.getvalue()


def saved(kind="WAV", subtype="PCM_16", signals=None):
    file = io.BytesIO()
    soundfile.write(file, (tones() if signals is None else signals).T, RATE, subtype, format=kind)
    return file.getvalue()


def with_size(data, size, chunk=b"data", order="<I"):
    at = data.index(chunk) + 4
    return data[:at] + struct.pack(order, size) + data[at + 4 :]


def titled(title):
    entry = b"INAM" + struct.pack("<I", len(title) + 1) + title + b"\0"
    tags = b"LIST" + struct.pack("<I", len(entry) + 4) + b"INFO" + entry
    data = saved().replace(b"data", tags + b"data", 1)
    return with_size(data, len(data) - 8, b"RIFF")


def read(data, name="recording.txt"):
    Path(name).write_bytes(data)
    return open_audio(name).read()


def pitches(signals):
    return [round(np.abs(np.fft.rfft(row[:RATE])).argmax(), -1) for row in signals]


WHOLE = {
    "phone": lambda: encoded("ipod", "aac", [tones()]),
    "camera": lambda: encoded("mp4", "aac", [tones()], video=True),
    "a track per microphone": lambda: encoded("mov", "pcm_s24le", tones()[:, None], "mono"),
    "browser": lambda: encoded("webm", "libopus", [tones()], piped=True),
    "piped FLAC": lambda: encoded("flac", "flac", [tones()], piped=True),
    "piped WAV": lambda: encoded("wav", "pcm_s16le", [tones()], piped=True),
    "crashed at once": lambda: with_size(saved(), 0),
    "crashed after a second": lambda: with_size(saved(), 4 * RATE),
    "crashed, in 24 bits": lambda: with_size(saved(subtype="PCM_24"), 6 * RATE),
    "a chunk after the audio": lambda: saved() + b"LIST" + struct.pack("<I", 9000) + b"x" * 9000,
    "a title that is not UTF-8": lambda: titled(b"R\xe9union"),
    "a tag after the audio": lambda: saved() + b"ID3\x03" + bytes(2000),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_files_are_read_whole_whatever_their_name(kind):
    signals = read(WHOLE[kind]())
    assert abs(signals.shape[1] - len(TIME)) <= (960 if kind == "browser" else 0)
    assert np.std(signals[:, : len(TIME)] - tones()) < 0.02


def test_a_variable_rate_mp3_without_a_header_is_not_cut_at_its_guessed_length():
    signals = tones() * 0
    signals[:, : RATE // 4] = np.random.default_rng(0).uniform(-0.5, 0.5, (2, RATE // 4))
    data = saved("MP3", "MPEG_LAYER_III", signals)
    assert b"Xing" in data
    assert 0 <= read(data.replace(b"Xing", bytes(4))).shape[1] - len(TIME) < 0.1 * RATE


@pytest.mark.parametrize("codec", ["libopus", "libvorbis"])
@pytest.mark.parametrize("count, layout", [(3, "3.0"), (6, "5.1")])
def test_ogg_channels_keep_their_order(codec, count, layout):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg to write the file")
    Path("in.raw").write_bytes(tones(count).T.tobytes())
    command = f"ffmpeg -f f32le -ar {RATE} -channel_layout {layout} -i in.raw -c:a {codec} out.ogg"
    subprocess.run(command.split(), check=True, capture_output=True)
    assert pitches(open_audio("out.ogg").read()) == PITCHES[:count]


@pytest.mark.parametrize("count", [1, 5, 9, 16, 32])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "FLOAT", "DOUBLE"])
def test_any_number_of_channels_agrees_with_libsndfile(count, subtype):
    data = saved("WAV", subtype, np.random.default_rng(0).uniform(-1, 1, (count, 70_001)))
    assert np.array_equal(
        read(data), soundfile.read(io.BytesIO(data), dtype="float32", always_2d=True)[0].T
    )


def holed(data):
    return data[: len(data) // 2] + data[len(data) * 2 // 3 :]


DAMAGED = {
    "joined MP3s": lambda: 2 * encoded("mp3", "libmp3lame", [tones()]),
    "joined WAVs": lambda: 2 * saved(),
    "FLAC with a hole": lambda: holed(saved("FLAC")),
    "FLAC cut short": lambda: saved("FLAC")[:20_000],
    "AIFF of a crashed recorder": lambda: with_size(saved("AIFF"), 4 * RATE + 8, b"SSND", ">I"),
    "phone that ran flat": lambda: encoded("ipod", "aac", [tones()])[:10_000],
    "big-endian WAV": lambda: saved("WAVEX", "FLOAT").replace(b"RIFF", b"RIFX", 1),
    "a playlist": lambda: b"ffconcat version 1.0\nfile other.wav\n",
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_damage_is_refused_with_a_command_that_repairs_it(kind):
    Path("other.wav").write_bytes(saved())
    with pytest.raises(ValueError, match=r"(: ffmpeg -i|: sox) .*\.wav$"):
        read(DAMAGED[kind]())


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("kind, seconds", [("joined MP3s", 6), ("FLAC with a hole", 2)])
def test_the_repair_works(kind, seconds):
    with pytest.raises(ValueError) as refusal:
        read(DAMAGED[kind](), "-it's $(odd).mp3")
    subprocess.run(str(refusal.value).partition("with: ")[2], shell=True, capture_output=True)
    assert open_audio("repaired.wav").count_samples() / RATE >= seconds


@pytest.mark.skipif(os.name == "nt", reason="needs sparse files")
def test_a_streamed_wav_past_4_gib_is_read_whole_in_constant_memory():
    header = with_size(saved("WAV", "DOUBLE", np.zeros((16, 1))), 0x7FFFF000)[:-128]
    with Path("long.wav").open("wb") as file:
        file.write(header)
        file.truncate(len(header) + 128 * (count := 2**25 + 12345))
    tracemalloc.start()
    assert open_audio("long.wav").count_samples() == count
    assert tracemalloc.get_traced_memory()[1] < 50e6
    tracemalloc.stop()


def test_both_commands_use_this_decoder(room, capsys):
    soundfile.write("mix.wav", room.mixture.T, 8000, "PCM_16")
    Path("crashed").write_bytes(with_size(Path("mix.wav").read_bytes(), 6 * 8000))
    assert main(["separate", "crashed", "-n", "3", "-o", "out"]) == 0
    assert soundfile.info("out/source_1.wav").frames == room.mixture.shape[1]
    Path("truth").mkdir()
    for k, image in enumerate(room.images[:, 0]):
        Path(f"truth/talker{k}").write_bytes(
            with_size(saved(signals=image), 100).replace(
                struct.pack("<I", RATE), struct.pack("<I", 8000), 1
            )
        )
    capsys.readouterr()
    assert main(["evaluate", "-r", "truth", "-e", "out"]) == 0
    assert float(capsys.readouterr().out.splitlines()[4].split()[1]) > 10
