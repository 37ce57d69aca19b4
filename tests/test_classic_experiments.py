"""The wdo, duet, ica and regimes experiments, cut down; and the speech that they use."""

from importlib import resources

import numpy as np
import pytest
import soundfile
from bss.experiments.presentation import publish
from sweeping import sweep

from bss.metrics import si_sdr

pytestmark = pytest.mark.usefixtures("no_workers")


def run(folder, *overrides):
    results = sweep([*overrides, f"output={folder}", "workers=1"])
    assert results.failed.empty
    for plot in publish.plots(results):
        assert (folder / "figures" / f"{plot.name}.pdf").stat().st_size > 5000
    return results, {table.name: table.frame for table in publish.tables(results)}


def test_wdo_falls_with_sources_and_threshold_and_peaks_at_a_middling_window(tmp_path):
    results, tables = run(tmp_path, "experiment=wdo", "talkers.count=2,4", "combinations=4")
    by_threshold = tables["thresholds"].iloc[:, 2:].to_numpy()
    assert (np.diff(by_threshold, axis=0) < 0).all()
    assert (np.diff(by_threshold, axis=1) < 0).all()
    (heard,) = results.audio
    truth, masked = (
        [soundfile.read(p)[0] for p in paths] for paths in (heard.references, heard.outputs["wdo"])
    )
    assert si_sdr(np.array(truth), np.array(masked), match=False).si_sdr.min() > 8
    assert set(tables["windows"].set_index("sources").idxmax(axis=1)) <= {"64 ms", "128 ms"}
    assert publish.verdicts(results)[0].holds


def test_duet_is_set_beside_the_slides(tmp_path):
    cases = 'case="Six artificial sources","Three talkers in an anechoic room"'
    results, tables = run(tmp_path, "experiment=duet", cases, "combinations=2")
    assert [len(scene.outputs["duet"]) for scene in results.audio] == [6, 3]
    six = tables["slides"][:6]
    np.testing.assert_allclose(six["SIR in"], six["SIR in, slides"], atol=0.5)
    assert (results.ok.wdo < results.ok.wdo_ideal).all()
    assert tables["summary"]["all peaks found"].tolist() == [2, 2]
    assert publish.verdicts(results)[0].holds


def test_ica_finds_the_directions_in_which_the_mixture_is_least_gaussian(tmp_path):
    results, tables = run(tmp_path, "experiment=ica", "combinations=2")
    example = results.example
    assert example["found"] == pytest.approx(example["true"], abs=2)
    assert np.abs(example["true"] - example["kurtosis"].argmax()).min() < 3
    assert (tables["sir"].output_sir > 30).all() and len(results.audio[0].outputs["ica"]) == 2


def test_regimes_skips_what_does_not_apply_and_draws_beams_on_the_talker(tmp_path):
    overrides = ["room.rt60=0", "method=duet,fdica,mvdr", "combinations=1", "duration=3"]
    results, tables = run(tmp_path, "experiment=regimes", *overrides)
    assert tables["conditions"].fdica.isna().tolist() == [False, False, True]
    example = results.example
    look, other = np.searchsorted(example["azimuths"], example["directions"])
    for name in ("delay_and_sum", "mvdr"):
        assert example[name][:, look] == pytest.approx(1, abs=0.01)
    assert np.median(example["mvdr"][:, other]) < 0.1


def test_the_bundled_speech_is_small_varied_and_credited():
    data = resources.files("bss.data")
    paths = list((data / "speech").glob("*.flac"))
    credits = (data / "README.md").read_text(encoding="utf-8")
    assert len(paths) >= 8
    assert {path.name.split("_")[0] for path in paths} == {"female", "male"}
    assert sum(path.stat().st_size for path in paths) < 5e6
    for path in paths:
        info = soundfile.info(path)
        assert (info.samplerate, info.channels) == (16000, 1)
        assert info.duration >= 6
        assert f"`{path.stem}`" in credits
