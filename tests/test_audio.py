"""Files as phones, cameras, pipes and crashed recorders leave them."""

import io
import os
import shutil
import struct
import subprocess
import tracemalloc
from functools import partial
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


def encoded(
    kind, codec, tracks, layout="stereo", piped=False, video=False, starts=(0, 0), **options
):
    file = Pipe() if piped else io.BytesIO()
    with av.open(file, "w", format=kind, container_options=options) as container:
        pictures = container.add_stream("mpeg4", 1, width=16, height=16) if video else None
        streams = [container.add_stream(codec, RATE, layout=layout) for _ in tracks]
        if pictures:
            picture = av.VideoFrame(16, 16, "yuv420p")
            container.mux([*pictures.encode(picture), *pictures.encode()])
        for stream, signals, start in zip(streams, tracks, starts, strict=False):
            frame = av.AudioFrame.from_ndarray(signals, format="fltp", layout=layout)
            frame.sample_rate, frame.pts = RATE, round(start * RATE)
            container.mux([*stream.encode(frame), *stream.encode()])
    return file.data if piped else file.getvalue()


def saved(kind="WAV", subtype="PCM_16", signals=None):
    file = io.BytesIO()
    soundfile.write(file, (tones() if signals is None else signals).T, RATE, subtype, format=kind)
    return file.getvalue()


def with_size(data, size, chunk=b"data", order="<I"):
    at = data.index(chunk) + 4
    return data[:at] + struct.pack(order, size) + data[at + 4 :]


def tagged(data):
    data += b"LIST" + struct.pack("<I", 16) + b"INFOINAM" + struct.pack("<I", 4) + b"abc\0"
    return with_size(data, len(data) - 8, b"RIFF")


def unclosed_rf64(size):
    data = saved("RF64")
    return data[:20] + struct.pack("<3Q", size, size, 0) + data[44:]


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
    "piped RF64": lambda: encoded("wav", "pcm_s16le", [tones()], piped=True, rf64="always"),
    "piped by sox": lambda: with_size(saved(subtype="PCM_24"), 0x7FFFEFFC),
    "piped AU": lambda: encoded("au", "pcm_s16be", [tones()], piped=True),
    "piped CAF": lambda: encoded("caf", "pcm_s16be", [tones()], piped=True),
    "RF64 that was never closed": lambda: unclosed_rf64(0),
    "RF64 that crashed after a second": lambda: unclosed_rf64(4 * RATE),
    "crashed at once": lambda: with_size(saved(), 0),
    "crashed after a second": lambda: with_size(saved(), 4 * RATE),
    "crashed, in 24 bits": lambda: with_size(saved(subtype="PCM_24"), 6 * RATE),
    "a chunk after the audio": lambda: saved() + b"LIST" + struct.pack("<I", 9000) + b"x" * 9000,
    "a title that is not UTF-8": lambda: titled(b"R\xe9union"),
    "a tag after the audio": lambda: saved() + b"ID3\x03" + bytes(2000),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_files_are_read_whole_whatever_their_name(kind, caplog):
    signals = read(WHOLE[kind]())
    assert abs(signals.shape[1] - len(TIME)) <= (960 if kind == "browser" else 0)
    assert np.std(signals[:, : len(TIME)] - tones()) < 0.02
    assert not caplog.text


def test_a_variable_rate_mp3_without_a_header_is_not_cut_at_its_guessed_length(caplog):
    signals = tones() * 0
    signals[:, : RATE // 4] = np.random.default_rng(0).uniform(-0.5, 0.5, (2, RATE // 4))
    data = saved("MP3", "MPEG_LAYER_III", signals)
    assert b"Xing" in data
    assert 0 <= read(data.replace(b"Xing", bytes(4))).shape[1] - len(TIME) < 0.1 * RATE
    assert not caplog.text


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


SIZED = {
    **{kind: partial(saved, kind) for kind in ("WAV", "RF64", "W64", "AIFF", "CAF", "AU")},
    "WAV with tags at the end": lambda: tagged(saved()),
}
STATED = SIZED | {
    "MP3": lambda: saved("MP3", "MPEG_LAYER_III"),
    "Ogg": lambda: encoded("ogg", "flac", [tones()]),
    "Matroska": lambda: encoded("matroska", "alac", [tones()]),
    "AVI": lambda: encoded("avi", "mp2", [tones()]),
}


@pytest.mark.parametrize("kind", STATED)
def test_what_is_left_of_a_cut_file_is_read_with_a_notice(kind, caplog):
    whole = read(data := STATED[kind]())
    assert not caplog.text
    left = read(data[: len(data) // 2], "half")
    assert 0.3 < left.shape[1] / whole.shape[1] < 0.6
    assert np.allclose(left[:, : RATE // 2], whole[:, : RATE // 2])
    (notice,) = caplog.messages
    assert notice.startswith("half is cut short") and f"{left.shape[1] / RATE:.1f}" in notice


def test_an_mp3_that_lacks_whole_frames_is_named(caplog):
    data = encoded("mp3", "libmp3lame", [tones()])
    with av.open(io.BytesIO(data)) as container:
        places = [packet.pos for packet in container.demux()]
    read(data[: places[10]] + data[places[110] :])  # of 24 ms each
    assert "part missing: only 0.6 of 3.0 s" in caplog.text


@pytest.mark.parametrize("fifth", [2, 3])
def test_a_gap_in_a_flac_file_of_no_stated_length_is_named(fifth):
    data = WHOLE["piped FLAC"]()
    data = data[:22] + bytes(4) + data[26:]  # the count of samples
    with pytest.raises(ValueError, match=r"0\.[5-7]\d s are missing"):
        read(data[: len(data) * fifth // 5] + data[len(data) * (fifth + 1) // 5 :])


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: encoded("ipod", "alac", [tones()])[:10_000], r"\(it is cut short\)"),
        (lambda: encoded("aiff", "pcm_s16be", [tones()], piped=True), "never finished"),
        (lambda: encoded("w64", "pcm_s16le", [tones()], piped=True), "never finished"),
        (lambda: saved(signals=np.zeros((65, 9))), "65 channels, and at most 64 .* remix"),
    ],
)
def test_a_refusal_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        read(make())


JOINABLE = SIZED | {
    "M4A": lambda: encoded("ipod", "alac", [tones()]),
    "WMA": lambda: encoded("asf", "pcm_s16le", [tones()]),
    "piped WAV": WHOLE["piped WAV"],
    "crashed WAV": WHOLE["crashed after a second"],
}


@pytest.mark.parametrize("kind", JOINABLE)
def test_joined_files_are_named(kind):
    read(data := JOINABLE[kind]())
    with pytest.raises(ValueError, match="is several files joined"):
        read(2 * data)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_the_way_to_join_files_works():
    parts = {"FIRST": saved(), "SECOND": JOINABLE["M4A"]()}
    for name, data in parts.items():
        Path(name).write_bytes(data)
    with pytest.raises(ValueError) as refusal:
        read(b"".join(parts.values()))
    subprocess.run(str(refusal.value).partition("with: ")[2], shell=True, capture_output=True)
    assert np.allclose(soundfile.read("joined.wav")[0].T, np.tile(tones(), 2), atol=1e-4)


def test_joined_files_that_ffmpeg_reads_whole_are_not_refused():
    assert read(2 * STATED["Matroska"]()).shape[1] == 2 * len(TIME)


def clicks(signals):
    """In seconds."""
    return np.abs(signals).argmax(axis=1) / RATE


CLICK = np.float32(0.5 * np.exp(-(((TIME[None, :RATE] - 0.5) * 4000) ** 2)))
TIMED = [("mp4", "aac"), ("mov", "pcm_s16le"), ("matroska", "flac"), ("matroska", "libopus")]


@pytest.mark.parametrize("kind, codec", TIMED)
@pytest.mark.parametrize("start", [0, 2])
def test_sound_keeps_its_place_on_a_videos_clock(kind, codec, start, caplog):
    signals = read(encoded(kind, codec, [CLICK], "mono", video=True, starts=[start]), "film")
    assert open_audio("film").has_video and not caplog.text
    assert clicks(signals) == pytest.approx([start + 0.5], abs=1e-3)
    assert signals.shape[1] / RATE == pytest.approx(start + 1, abs=0.025)


@pytest.mark.parametrize("kind, codec", TIMED)
def test_tracks_keep_their_relative_times(kind, codec):
    signals = read(encoded(kind, codec, [CLICK, CLICK], "mono", starts=[0, 0.25]))
    assert clicks(signals) == pytest.approx([0.5, 0.75], abs=1.5e-3)  # Matroska counts in ms


def test_a_late_track_loses_no_sample():
    tracks = tones()[:, None]
    signals = read(encoded("mov", "pcm_f32le", tracks, "mono", starts=[1.5, 0]))
    gap = np.zeros(RATE * 3 // 2)
    assert np.array_equal(signals, [[*gap, *tones()[0]], [*tones()[1], *gap]])


def test_neither_cover_art_nor_a_codecs_delay_moves_the_sound():
    picture = b"\0image/png\0\x03\0\x89PNG\r\n\x1a\n"
    frame = b"APIC" + struct.pack(">IH", len(picture), 0) + picture
    tag = b"ID3\x03\0\0" + struct.pack(">I", len(frame)) + frame
    signals = read(tag + saved("MP3", "MPEG_LAYER_III", CLICK), "song")
    with av.open("song") as container:
        assert container.streams.video
    assert not open_audio("song").has_video
    assert clicks(signals) == pytest.approx([0.5], abs=1e-4)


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
