"""Scenes and outputs that come from files: exported, in known layouts, or a colleague's."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from bss.experiments import rebuild
from sweeping import bss_command, run, sweep

from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace", "no_workers")
IMAGES = np.random.default_rng(0).uniform(-0.1, 0.1, (2, 3, 8000))
WSJ = "011a0101_0.06_40nc020r_-0.06"
LAYOUTS = {
    "null": ("a/mix", ["a/image_{k}"], "a"),
    "sisec": ("dev1_male2_130ms_mix", ["dev1_male2_130ms_sim_{k}"], "dev1_male_1 + dev1_male_2"),
    "whamr": (f"tt/mix_both_reverb/{WSJ}", [f"tt/s{{k}}_reverb/{WSJ}"], "011 + 40n"),
    "sms-wsj": (
        "observation/dev/0_4k6c0303_4k4c0319",
        ["early/dev/0_4k6c0303_4k4c0319_{k}", "tail/dev/0_4k6c0303_4k4c0319_{k}"],
        "4k6 + 4k4",
    ),
    "in/{name};out/{k}-{name}": ("in/x", ["out/{k}-x"], "x"),
}


def write(name, signal, rate=8000):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(f"{name}.wav", np.transpose(signal), rate, "FLOAT")


@pytest.mark.parametrize("mono", [False, True])
@pytest.mark.parametrize("pattern", LAYOUTS)
def test_recordings_keep_their_rate_in_any_layout(pattern, mono):
    mixture, parts, talkers = LAYOUTS[pattern]
    write(f"data/{mixture}", IMAGES.sum(axis=0))
    for k, image in enumerate(IMAGES, 1):
        for part in parts:
            write(f"data/{part.format(k=k)}", (image[0] if mono else image) / len(parts))
    given = ["room=recorded", "room.path=data", f"room.pattern={pattern}", "aligner=optimal"]
    results = sweep([*given, "output=out"])
    scene = rebuild(results, 0).scene
    assert scene.sample_rate == 8000 and list(results.ok.talkers) == [talkers]
    assert np.allclose(scene.references * scene.peak, IMAGES[:, 0], atol=1e-6)
    assert ("sir_improvement" in results.table) != mono


@pytest.fixture
def scored():
    write("data/a/mix", IMAGES.sum(axis=0))
    for k, image in enumerate(IMAGES, 1):
        write(f"data/a/image_{k}", image)
    given = ["room=recorded", "room.path=data", "method=files", "method.path=theirs", "output=out"]
    return lambda *more: sweep([*given, *more]).table.iloc[0]


LEAKY = IMAGES + 0.1 * IMAGES[::-1]  # 20 dB


@pytest.mark.parametrize(
    "files",
    [
        {"a/x": LEAKY[1, 0], "a/y": LEAKY[0, 0], "a/residual": IMAGES[0, 0]},
        {"a_1": LEAKY[0], "a_2": LEAKY[1], "a_3": IMAGES[0, 1]},
        {"a": LEAKY[:, 0]},
        {"a/1": np.pad(LEAKY[0, 0], (0, 99)), "a/2": LEAKY[1, 0, :-1]},
        {"a": np.pad(LEAKY[:, 0], ((0, 0), (1105, 0)))},
        {"a": LEAKY[:, 0, 1:]},
        {"a/image_1": LEAKY[0], "a/image_2": LEAKY[1]},
    ],
    ids=["a folder", "images and a spare", "one file", "other lengths", "late", "early", "named"],
)
def test_outside_files_score_alike_however_they_are_saved(files, scored):
    for name, signal in files.items():
        write(f"theirs/{name}", signal)
    row = scored()
    assert [row.si_sdr, row.image_sdr] == pytest.approx([20, 20], abs=0.15)


def test_outside_files_are_read_again_and_their_faults_named(scored):
    write("theirs/a/1", LEAKY[0, 0])
    assert "2 talkers and 1 outputs" in scored().message
    write("theirs/a/2", LEAKY[1, 0, :4000])
    assert "0.5 s, less than its mixture" in scored().message
    write("theirs/a/2", LEAKY[1, 0])
    assert scored().si_sdr == pytest.approx(20, abs=0.1)
    write("theirs/a/2", soxr.resample(IMAGES[:, 0].sum(axis=0), 8000, 16000), 16000)
    assert scored().si_sdr == pytest.approx(10, abs=0.5)
    assert json.dumps(
        scored("method.pattern=est/{name}", "overwrite=true", "output=b").message
    ).count("est/a")


def test_neither_references_nor_another_recordings_files_are_outputs(scored):
    for k in 1, 2:
        write(f"data/a/output_{k}", LEAKY[k - 1, 0])
        write(f"theirs/a_2_{k}", LEAKY[k - 1, 0])
    assert scored("method.path=data", "output=b").si_sdr == pytest.approx(20, abs=0.1)
    shutil.copytree("data", "copy")
    assert scored("method.path=copy", "output=c").si_sdr == pytest.approx(20, abs=0.1)
    shutil.copytree("data/a", "data/a_2")
    assert "has no outputs" in scored().message


def test_an_exported_scene_separates_as_it_did():
    given = ["aligner=tdoa", "noise.snr=20", "noise.kind=diffuse", "reference=2"]
    first = run(*given).table
    bss_command("inspect out --all")
    second = sweep(["room=recorded", "room.path=out/scenes", "aligner=tdoa", "output=b"]).table
    shared = ["scene_id", "talkers", "rt60", "combination", "sir_improvement", "image_sdr"]
    pd.testing.assert_frame_equal(second[shared], first[shared], atol=1e-4)
    cut = sweep(["room=recorded", "room.path=out/scenes", "aligner=tdoa", "duration=1", "output=c"])
    assert not set(cut.table.scene_id) & set(first.scene_id)
    assert main(["inspect", "out", "--all"]) == 1
