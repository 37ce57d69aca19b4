"""`bss sweep`: what it keeps through failures, edits, kills and other sweeps."""

import errno
import json
import os
import random
import shutil
import signal
import time
from importlib import resources
from pathlib import Path

import pandas as pd
import pytest
import soundfile
from bss.experiments.results import Results
from bss.experiments.sweep import jobs
from sweeping import SMALL, calls, command, numbers, run, sweep

from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace")


def test_failures_are_reported_and_tried_again(caplog):
    aligners = "aligner=mine.py:crashes,mine.py:repeats,mine.py:flaky,posterior"
    assert main(["sweep", *SMALL, aligners, "output=out"]) == 1
    error = caplog.text
    assert "failed at rt60=0.13 distance=0.6 combination=" in error and "(status 3)" in error
    assert "mine.py:repeats returned [0, 0, 0, 0] for bin 7" in error
    assert "FileNotFoundError" in error and 'mine.py", line' in error and "in flaky" in error
    assert list(Results("out").ok.system) == ["posterior"] * 2
    Path("ready").touch()
    assert set(run(aligners).ok.system) == {"mine.py:flaky", "posterior"}


def test_adding_computes_only_new_rows_and_they_equal_fresh_ones(caplog):
    caplog.set_level("INFO", "bss")
    run("aligner=mine.py:align")
    grown = run("aligner=mine.py:align,tdoa", "combinations=3", "resume=true")
    assert calls() == 3 and "4 cells to compute, 2 kept" in caplog.text
    fresh = run("aligner=mine.py:align,tdoa", "combinations=3", "output=fresh")
    pd.testing.assert_frame_equal(numbers(grown), numbers(fresh))


def test_no_row_is_stale_after_an_edit_to_code_or_data():
    Path("own.py").write_text(
        "from bss.align import align_sequences\n"
        "def align(bins, file):\n"
        "    from lazily_imported import POWER\n"
        "    return align_sequences(bins.posteriors ** (POWER * float(open(file).read())))\n"
    )
    Path("lazily_imported.py").write_text("POWER = 1")
    Path("power.txt").write_text("1")
    shutil.copytree(str(resources.files("bss.data") / "speech"), "speech")

    def scores():
        given = ["aligner=own.py:align", "aligner.file=power.txt", "corpus.path=speech"]
        return tuple(run(*given).table.image_sdr)

    seen = [scores()]
    assert scores() == seen[0]
    Path("lazily_imported.py").write_text("POWER = 3")
    seen.append(scores())
    Path("power.txt").write_text("3")
    seen.append(scores())
    Path("own.py").write_text(Path("own.py").read_text().replace("POWER *", "POWER /"))
    assert scores() == seen[0]
    for path in Path("speech").iterdir():
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples[::-1], rate)
    assert len({*seen, scores()}) == 4


def test_other_settings_never_replace_results_unasked():
    run("aligner=posterior,envelope")
    saved = Path("out/results.csv").read_bytes()
    for other in (["aligner=posterior"], ["aligner=posterior,envelope", "seed=1"]):
        with pytest.raises(ValueError, match="would drop"):
            run(*other)
    assert Path("out/results.csv").read_bytes() == saved
    Path("out/tables/notes.md").write_text("mine")
    assert len(run("aligner=posterior", "overwrite=true").table) == 2
    assert Path("out/tables/notes.md").exists() and not Path("out/tables/paired.md").exists()

    Path("results.csv").write_text("a,b\n")
    with pytest.raises(ValueError, match=r"results\.csv is yours"):
        run("output=.")


def test_a_fresh_clone_computes_again_and_compares(caplog):
    caplog.set_level("INFO", "bss")
    given = [*SMALL, "aligner=mine.py:align"]
    committed = sweep(given).folder
    assert sweep([*given, "seed=1"]).folder != committed == sweep(given).folder
    for cache in list(Path("results").rglob(".cache")):
        shutil.rmtree(cache)
    table = pd.read_csv(committed / "results.csv", dtype={"cell": str})
    table.loc[0, "sir_improvement"] += 0.5
    table.to_csv(committed / "results.csv", index=False)
    saved = (committed / "results.csv").read_bytes()
    assert sweep(given).folder.name == f"{committed.name}-rerun"
    assert calls() == 8 and (committed / "results.csv").read_bytes() == saved
    assert "differs by 0.25 on average and 0.5 at most" in caplog.text


def test_numbers_depend_on_neither_workers_nor_launcher():
    given = ["aligner=posterior,mine.py:shuffle", "room.rt60=0.13,0.15"]
    expected = numbers(run(*given, "workers=1"))
    for number, how in enumerate([["workers=3"], ["workers=2", "hydra/launcher=submitit_local"]]):
        pd.testing.assert_frame_equal(numbers(run(*given, *how, f"output={number}")), expected)


def test_a_full_disk_and_a_damaged_cell_lose_nothing(monkeypatch, capsys, caplog):
    expected, saved = numbers(run("output=whole")), []

    def save(path, data):
        if len(saved) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        saved.append(path)
        write_bytes(path, data)

    write_bytes = jobs.write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "write_bytes", save)
        assert main(["sweep", *SMALL, "output=out", "workers=1"]) == 1
    assert "No space left" in capsys.readouterr().err
    saved[0].write_bytes(saved[0].read_bytes()[:100])
    pd.testing.assert_frame_equal(numbers(run()), expected)
    assert "5 cells to compute, 3 kept" in caplog.text


def test_two_sweeps_on_one_folder_take_turns():
    given = [*SMALL, "experiment=methods", "method=sawada2007", "output=out"]
    processes = [command(*given, f"seed={seed}") for seed in (0, 1)]
    errors = [process.communicate()[1] for process in processes]
    codes = [process.returncode for process in processes]
    assert sorted(codes) == [0, 1] and "would drop" in errors[codes.index(1)]
    alone = sweep([*given, f"seed={codes.index(0)}", "output=alone"])
    pd.testing.assert_frame_equal(numbers(Results("out")), numbers(alone))


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_sweep_killed_at_ten_random_moments_ends_with_the_same_table():
    given = [*SMALL, "room.rt60=0.13,0.16", "combinations=20", "listen=1", "workers=2"]
    expected = numbers(sweep([*given, "output=whole"]))
    moments = random.Random(0)

    def stop_at(cells, send, number):
        process = command(*given, "output=out")
        while process.poll() is None and len(list(Path("out").glob(".cache/bss/cells/*"))) < cells:
            time.sleep(0.005)
        time.sleep(moments.uniform(0, 0.02))
        send(process.pid, number)
        return process.communicate(timeout=60)[1], process.returncode  # waits for workers too

    error, code = stop_at(3, os.killpg, signal.SIGINT)
    assert code == 130 and "Traceback" not in error
    for turn, cells in enumerate([*sorted(moments.sample(range(10, 150), 9)), len(expected)]):
        assert stop_at(cells, [os.kill, os.killpg][turn % 2], signal.SIGKILL)[1] == -signal.SIGKILL
    resumed = sweep([*given, "output=out"])
    pd.testing.assert_frame_equal(numbers(resumed), expected)
    assert json.loads(Path("out/verdicts.json").read_text()) == json.loads(
        Path("whole/verdicts.json").read_text()
    )
