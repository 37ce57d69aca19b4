"""Settings have types, and an unknown key is refused wherever it is written."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from bss.experiments import run_sweep
from bss.experiments.support.schema import FIELDS
from bss.experiments.support.settings import leaves
from bss.experiments.sweep import configs
from sweeping import SMALL, planned

from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace")


def declared(text, *overrides, encoding="utf-8"):
    Path("e.yaml").write_text(text, encoding=encoding)
    return planned("experiment=e.yaml", "combinations=1", *overrides).cells


def test_the_schema_and_the_defaults_have_the_same_keys():
    files = [configs.CONF / "config.yaml", *configs.CONF.glob("room/*.yaml")]
    keys = {key for path in files for key, _ in leaves(configs.read(path))}
    assert keys - {"unused"} | {"corpus.path"} == set(FIELDS)


@pytest.mark.parametrize(
    "text",
    [
        "room.rt60: 0.5\nmethod.window: 0.064",
        "room: {rt60: 0.5}\nmethod: {window: 0.064}",
        "room: {model: shoebox, rt60: '0.5'}\nmethod: sawada2007\nmethod.window: 64e-3",
        "grid: {room.rt60: [0.5], method: {window: 0.064}}",
        "cases: {A: {room: {rt60: 0.5}}}\nvariants: {B: {method.window: 0.064}}",
        "defaults: [paper]\nroom.rt60: 0.5\nmethod.window: 0.064",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_setting_takes_effect_wherever_it_is_written(text, encoding):
    for cell in declared(text, encoding=encoding):
        assert cell.settings["room"]["rt60"] == 0.5
        assert cell.settings["method"]["parameters"]["window"] == 0.064


@pytest.mark.parametrize(
    "text, message",
    [
        ("room: {rt6: 0.5}", "did you mean room.rt60"),
        ("room.rt6: null", "did you mean room.rt60"),
        ("grids: {room.rt60: [0.2]}", "no setting 'grids.room.rt60'"),
        ("grid: {noise.snrr: [3]}", "did you mean noise.snr"),
        ("cases: {A: {talkers.cout: 2}, B: {}}", "did you mean talkers.count"),
        ("variants: {A: {method.windw: 0.1}}", "did you mean method.window"),
        ("method.windw: 0.1", "did you mean method.window"),
        ("example: {talker.count: 2}", "did you mean talkers.count"),
        ("example: {method.windw: 2}", "did you mean method.window"),
        ("experiment: {titel: x}", "did you mean experiment.title"),
        ("defaults: [{override /rooom: anechoic}]", "no setting 'rooom'"),
        ("defaults: [e.yaml]", "among its own defaults"),
        ("colour: red", r"as \+colour"),
        ("room: anechoic\nroom.rt60: 0.3", "no setting 'room.rt60'"),
        ("cases: {A: {listen: 0}}", "for the whole sweep"),
        ("cases: [A, B]", "`cases` must hold lines"),
        ("seed: 1\nseed: 2", "line 2: seed is given twice"),
        ("seed: [1, 2]", "seed must be a whole number.*under `grid`"),
        ("room.rt60: 0.2\nroom: {rt60: 0.3}", "room.rt60 is given twice"),
        ("room.rt60: 0.2\ngrid: {room.rt60: [0.3]}", "room.rt60 is given twice"),
        ("duration: long", "duration must be a number, not 'long'"),
        ("grid:\n\tseed: [1]", "line 2 is not valid YAML"),
        ("", "sets nothing"),
        ("# to do", "sets nothing"),
    ],
)
@pytest.mark.parametrize("overrides", [[], ["method=duet"]])
def test_a_mistake_in_an_experiment_is_named(text, message, overrides):
    with pytest.raises(ValueError, match=message):
        declared(text, *overrides)


def test_an_unknown_key_in_a_group_file_is_refused(capsys):
    Path("conf/room").mkdir(parents=True)
    Path("conf/room/hall.yaml").write_text("model: shoebox\nrt60: 0.4\n")
    given = ["sweep", "experiment=conversations", "room=hall", "--config-dir=conf", "--cfg=job"]
    Path("e.yaml").write_text("seed: 1")
    assert main([*given, "experiment=e.yaml"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["room"]["rt60"] == 0.4
    Path("conf/room/hall.yaml").write_text("model: shoebox\nrt6: 0.4\n")
    assert main(given) == 1 and "did you mean room.rt60" in capsys.readouterr().err


def test_an_override_may_make_a_declared_key_idle():
    (cell,) = declared("room.rt60: 0.3\nmethod.iterations: 9", "room=anechoic", "method=duet")
    assert "rt60" not in cell.settings["room"]


def test_labels_stay_text_and_a_new_key_has_a_plus():
    cells = declared("+colour: red\ncases: {No: {}, 1.10: {colour: blue}, null: {}}")
    assert [cell.labels["case"] for cell in cells] == ["No", "1.10", "null"]
    assert [cell.settings["colour"] for cell in cells] == ["red", "blue", "red"]
    assert len(declared("cases: {No: {}, Yes: {seed: 1}}", "case=No")) == 1


def test_equal_points_are_one_and_equal_cases_are_named(caplog):
    assert len(declared("grid: {noise.snr: [10, 10.0, null]}")) == 2 and not caplog.text
    declared("cases: {A: {room.rt60: 0.2}, B: {}}", "room.rt60=0.15")
    assert "A and B have the same settings" in caplog.text


def test_a_number_in_quotes_is_that_number():
    (quoted,), (plain,) = declared('duration: "2.5"'), declared("duration: 2.5")
    assert quoted.identity == plain.identity


def test_python_takes_any_sequence_but_no_set():
    small = {"room.distance": 0.6, "combinations": 1, "duration": 1, "aligner": "tdoa"}
    table = run_sweep(small | {"room.rt60": pd.Series([0.13, 0.15])}, "out").table
    assert list(table.rt60) == [0.13, 0.15]
    with pytest.raises(ValueError, match="a set has no order"):
        run_sweep(small | {"room.rt60": {0.13, 0.15}})


def test_a_null_aligner_in_a_sweep_is_the_methods_own():
    cells = planned(*SMALL, "aligner=null,tdoa").cells
    assert [cell.labels["system"] for cell in cells[:2]] == ["posterior", "tdoa"]


def test_settings_are_printed_in_an_ascii_locale():
    Path("e.yaml").write_text("experiment: {title: Café}", encoding="utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "bss", "sweep", "experiment=e.yaml", "--cfg", "job"]
    printed = subprocess.check_output(command, env=ascii_only)
    assert yaml.safe_load(printed)["experiment"]["title"] == "Café"
