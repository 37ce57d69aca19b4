"""`bss evaluate` on files as other tools write them."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
import soundfile

from bss.cli import main
from bss.metrics import bss_eval_images

RNG = np.random.default_rng(0)
IMAGES = 0.1 * RNG.standard_normal((3, 2, 8000))
NOISY = IMAGES + 0.01 * RNG.standard_normal(IMAGES.shape)  # 20 dB


def write(path, signal, rate=8000, subtype=None):
    Path(path).parent.mkdir(exist_ok=True)
    soundfile.write(path, np.transpose(signal), rate, subtype)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("truth/mix.wav", IMAGES.sum(axis=0))
    for k in range(3):
        write(f"truth/image_{k}.wav", IMAGES[k])
        write(f"out/source_{k}.FLAC", NOISY[k - 1])


@pytest.fixture
def evaluate(capsys):
    def run(arguments):
        assert main(["evaluate", "--csv", *arguments.split()]) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    return run


def column(rows, name):
    return [float(row[name] or "nan") for row in rows]


def test_folders_are_matched_and_scored_without_the_mixture(evaluate):
    rows = evaluate("-r truth -e out")
    assert [Path(row["estimate"]).stem[-1] for row in rows] == ["1", "2", "0"]
    expected = bss_eval_images(IMAGES, NOISY)
    for name in "sdr", "isr", "sir", "sar":
        assert np.allclose(column(rows, f"image_{name}"), getattr(expected, name), atol=0.01)
    assert np.allclose(column(rows, "si_sdr"), 20, atol=0.3)


@pytest.mark.parametrize(("option", "channel"), [("", 0), ("--channel 1", 1)])
def test_mono_estimates_as_files_or_as_the_channels_of_one(evaluate, option, channel):
    write("all.wav", NOISY[:, channel])
    for k in range(3):
        write(f"mono/{k}.wav", NOISY[k, channel])
    for estimates in "all.wav", "mono":
        rows = evaluate(f"-r truth -e {estimates} {option}")
        assert np.allclose(column(rows, "image_sdr"), 20, atol=0.3)


def test_other_lengths_are_cut_or_padded(evaluate, caplog):
    write("out/source_1.FLAC", np.pad(NOISY[0], ((0, 0), (0, 300)), constant_values=0.5))
    write("out/source_2.FLAC", IMAGES[1, :, :4000])
    assert np.allclose(column(evaluate("-r truth -e out"), "image_sdr"), [20, 3, 20], atol=0.3)
    assert "cut from 8300 to 8000" in caplog.text
    assert "padded with silence from 4000" in caplog.text


def test_a_silent_estimate_is_scored_and_a_spare_one_is_named(evaluate, capsys, caplog):
    write("out/source_1.FLAC", 0 * NOISY[0])
    assert main(["evaluate", "-r", "truth", "-e", "out"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[2:] == ["0.00", "0.00", *"----"]
    assert "source_1.FLAC is silent" in caplog.text
    write("=1+1.wav", NOISY[0])
    assert evaluate("-r truth -e out =1+1.wav")[0]["estimate"] == "./=1+1.wav"
    assert "source_1.FLAC matches no reference" in caplog.text


@pytest.mark.parametrize(
    ("prepare", "arguments", "message"),
    [
        (None, "-e nowhere", "nowhere does not exist"),
        (None, "-e out --channel 2", "from 0 to 1"),
        (None, "-e out out/source_0.FLAC", "named twice"),
        (None, "-e out/source_0.FLAC out/source_1.FLAC", "3 references"),
        (lambda: Path("empty").mkdir(), "-e empty", "no audio files"),
        (lambda: Path("out/x.wav").write_text("text"), "-e out", "x.wav as audio"),
        (lambda: write("out/x.wav", NOISY[0], 16000), "-e out", "x.wav has 16000 Hz"),
        (lambda: write("out/x.wav", NOISY[:, 0]), "-e out", "--channel"),
        (lambda: write("out/x.wav", NOISY[0] * np.nan, 8000, "FLOAT"), "-e out", "x.wav holds NaN"),
        (lambda: write("truth/image_1.wav", 0 * NOISY[0]), "-e out", "image_1.wav is silent"),
    ],
)
def test_mistakes_get_one_line(capsys, prepare, arguments, message):
    if prepare:
        prepare()
    assert main(["evaluate", "-r", "truth", *arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_dry_references_get_the_source_sdr_and_a_hint(evaluate, caplog):
    from mir_eval.separation import bss_eval_sources

    dry = IMAGES[:, 0]
    filters = RNG.standard_normal((3, 200)) * np.exp(-np.arange(200) / 40) / 5
    heard = np.array([np.convolve(s, h)[:8000] for s, h in zip(dry, filters, strict=True)])
    heard += 0.2 * np.roll(heard, 1, axis=0)
    write("dry.wav", dry, subtype="FLOAT")
    write("heard.wav", heard, subtype="FLOAT")
    evaluate("-r truth -e out")
    assert "look dry" not in caplog.text
    rows = evaluate("-r dry.wav -e heard.wav")
    assert np.allclose(column(rows, "source_sdr"), bss_eval_sources(dry, heard)[0], atol=0.01)
    assert "look dry" in caplog.text
