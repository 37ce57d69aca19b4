"""A sweep destroys nothing of a user's, and reports no stale or unfair number."""

import errno
import os
import re
import shutil
import subprocess
import sys
from collections import deque
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from bss.experiments.results import Results
from bss.experiments.support import locks, processes
from bss.experiments.support.owned import MANIFEST
from bss.experiments.support.tables import formatted
from sweeping import SMALL, by_system, planned, run

import bss
from bss.cli import main

pytestmark = pytest.mark.usefixtures("sweep_workspace", "no_workers")
STORED = Path(__file__).parent / "stored/format_1"


def contents(folder="out"):
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths if "bss" not in path.parent.parts}


def put(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize("overwrite", ["false", "true"])
@pytest.mark.parametrize(
    "name",
    ["index.md", "arrays.npz", "config.yaml", "tables/summary.csv", "audio/scene_1_original_0.ogg"],
)
def test_a_users_file_in_the_way_is_named_and_kept(name, overwrite):
    put(f"out/{name}")
    put("out/.cache/theirs")
    before = contents()
    with pytest.raises(ValueError, match=f"{name} is yours"):
        run("aligner=posterior", "listen=1", f"overwrite={overwrite}")
    assert contents() == before


def test_a_users_other_files_stay_through_any_rerun():
    for name in "audio/scene_interview.ogg", ".cache/.gitignore", ".cache/lock", ".partial-notes":
        put(f"out/{name}")
    before = contents()
    run("aligner=posterior,tdoa", "listen=1")
    put("out/tables/paired.md", "edited")
    run("aligner=posterior", "overwrite=true")
    assert contents().items() >= before.items() and not Path("out/tables/paired.csv").exists()
    assert Path("out/tables/paired.md").read_text() == "edited"


def test_redrawing_keeps_an_edited_table(capsys):
    run("aligner=posterior")
    put("out/tables/summary.tex", "edited")
    assert main(["figures", "out"]) == 1 and "summary.tex is yours" in capsys.readouterr().err


@pytest.mark.parametrize("place", [0, None])
@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_column_of_notes_is_never_lost(has_manifest, place):
    table = run("aligner=posterior").table
    if not has_manifest:
        Path("out", MANIFEST).unlink()
    table.insert(len(table.columns) if place is None else place, "notes", "listen to this")
    table.to_csv("out/results.csv", index=False)
    before = contents()
    with pytest.raises(ValueError, match=r"has your changes|the column notes"):
        run("aligner=posterior")
    assert contents() == before


def test_a_folder_without_its_list_of_files_can_grow():
    run("aligner=posterior,mine.py:align", "listen=1")
    Path("out", MANIFEST).unlink()
    assert len(run("aligner=posterior,mine.py:align,tdoa", "listen=1").ok) == 6


def test_a_folder_of_the_first_release_can_grow_and_loses_no_row():
    shutil.copytree(STORED / "paper", "out")
    given = ["duration=0.5", "sample_rate=4000"]
    with pytest.raises(ValueError, match="2 rows of optimal"):
        run(*given, "aligner=posterior,tdoa")
    assert len(run(*given, "aligner=posterior,optimal,tdoa").ok) == 6


@pytest.mark.parametrize("overwrite", ["false", "true"])
def test_a_typo_in_a_plugin_leaves_the_folder_as_it_was(overwrite):
    run("aligner=posterior,mine.py:align")
    before = contents()
    put("mine.py", Path("mine.py").read_text().replace("bins.posteriors**power", "bins.postriors"))
    with pytest.raises(ValueError, match=r"(?s)left as it was.*postriors"):
        run("aligner=posterior,mine.py:align", f"overwrite={overwrite}")
    assert contents() == before


@pytest.mark.skipif(os.name == "nt", reason="needs ulimit")
def test_a_limit_on_file_size_leaves_the_folder_as_it_was():
    given = [*SMALL, "experiment=methods", "method=sawada2007", "output=out"]
    command = [sys.executable, "-m", "bss", "sweep", *given]
    subprocess.run(command, check=True, capture_output=True)
    shutil.rmtree("out/.cache")
    before = contents()
    limited = ["sh", "-c", 'ulimit -f 20; exec "$@"', "sh", *command]
    assert subprocess.run(limited, capture_output=True).returncode == 1
    assert contents() == before


def test_a_label_shows_what_is_not_default_and_the_baseline_is_never_weakened():
    put("own.py", "from bss.align import posterior\n"
        "def align(bins, adjacent=3): return posterior(bins, adjacent=adjacent)")  # fmt: skip

    def shown(*given):
        work = planned(*SMALL, "aligner=posterior,own.py:align", *given)
        return list(dict.fromkeys(cell.labels["system"] for cell in work.cells)), work.baseline

    assert shown("aligner.adjacent=0") == (
        ["posterior (adjacent=0)", "own.py:align (adjacent=0)"],
        "",
    )
    assert shown("aligner.adjacent=0,3,8")[1] == "posterior (adjacent=3)"
    assert shown("aligner.align.adjacent=0") == (
        ["posterior", "own.py:align (adjacent=0)"],
        "posterior",
    )
    assert shown("aligner.posterior.adjacent=0")[1] == "own.py:align"
    assert shown("classifier=whitened,paper")[1] == "posterior (paper)"
    assert shown("method.window=0.064")[1] == "posterior (window=0.064)"
    aimed = run("aligner=posterior,own.py:align", "aligner.own.py:align.adjacent=0")
    plain = by_system(run("aligner=posterior", "output=plain"))["posterior"]
    assert by_system(aimed)["posterior"] == plain != by_system(aimed)["own.py:align (adjacent=0)"]


@pytest.mark.parametrize("workers", [1, 2])
def test_an_edit_counts_in_one_process_whatever_a_plugin_reads(workers, monkeypatch):
    source = (
        "import os, helper\nfrom bss.align import align_sequences\n"
        "def align(bins):\n"
        "    power = float(open('data/power').read()) * helper.POWER * float(os.environ['POWER'])\n"
        "    return align_sequences(bins.posteriors ** (1 * power))\n"
    )
    edits = [
        ("own.py", source.replace("(1 *", "(3 *")),
        ("helper.py", "POWER = 3"),
        ("data/power", "3"),
    ]
    for name, text in ("own.py", source), ("helper.py", "POWER = 1"), ("data/power", "1"):
        put(name, text)
    monkeypatch.setenv("POWER", "0.1")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(sys.modules, "own", __import__("own"))

    def scores():
        return tuple(run("aligner=own:align", f"workers={workers}").table.image_sdr)

    seen = [scores()]
    for edit in edits:
        put(*edit)
        seen.append(scores())
    monkeypatch.setenv("POWER", "1")
    assert len({*seen, scores()}) == 5
    sys.modules.pop("helper", None)


@pytest.mark.parametrize("method", ["sawada2007", "fdica"])
def test_a_duplicated_channel_gives_an_aligner_the_same_bins_as_the_library(method):
    put("own.py", "import numpy as np\n"
        "def align(bins):\n"
        "    assert bins.centroids.shape[1] == len(bins.spectrogram)\n"
        "    open('channels', 'w').write(str(len(bins.spectrogram)))\n"
        "    return np.indices(bins.posteriors.shape[:2])[0]\n")  # fmt: skip
    gains = [[1, 2], [2, 1], [1, -1], [1, 2]]
    given = ["room=instantaneous", "talkers.count=2", f"room.gains={gains}", f"method={method}"]
    assert main(["sweep", *SMALL[2:], *given, "aligner=own.py:align", "output=out"]) == 0
    in_sweep, scope = Path("channels").read_text(), {}
    exec(Path("own.py").read_text(), scope)
    mixture = gains @ np.random.default_rng(0).laplace(size=(2, 16000))
    bss.separate(mixture, 8000, 2, method=method, aligner=scope["align"])
    assert Path("channels").read_text() == in_sweep


def spreadsheet(change):
    shutil.copytree(STORED / "paper", "out")
    put("out/results.csv", change(Path("out/results.csv").read_text()))
    return main(["figures", "out"])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text + ("," * text.partition("\n")[0].count(",") + "\n") * 3,
        lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    ],
    ids=["blank rows", "reversed", "as Excel saves it"],
)
def test_a_table_from_a_spreadsheet_gives_the_same_tables(change):
    assert (
        spreadsheet(change) == main(["figures", str(shutil.copytree(STORED / "paper", "a"))]) == 0
    )
    for name in "summary.csv", "paired.csv":
        assert Path("out/tables", name).read_text() == Path("a/tables", name).read_text()


def test_an_error_value_is_missing_and_a_decimal_comma_is_named(capsys):
    score = f"{Results(STORED / 'paper').table.sir_improvement[0]:g}"
    assert spreadsheet(lambda text: text.replace(score, "#N/A")) == 0
    assert Results("out").table.sir_improvement.isna().sum() == 1
    shutil.rmtree("out")
    assert spreadsheet(lambda text: re.sub(r"(-?\d+)\.([\de-]+)", r'"\1,\2"', text)) == 1
    assert "line 2: " in (error := capsys.readouterr().err) and "decimal point" in error


def test_a_lone_mean_has_the_precision_of_the_others():
    table = pd.DataFrame({"rt60": [0.125, 0.2], "mine": [7.6279, np.nan]})
    assert formatted(table)[1:] == [["0.125", "7.63"], ["0.200", "-"]]


def test_a_refusal_names_every_system_that_would_be_dropped():
    five = ["tdoa", "murata", "envelope", "regional", "optimal"]
    run(f"aligner={','.join(five)},posterior", "combinations=1")
    with pytest.raises(ValueError, match=", ".join(five)):
        run("aligner=posterior", "combinations=1")


def test_options_may_stand_between_overrides(tmp_path):
    assert main(["sweep", "aligner=tdoa", "--config-dir", str(tmp_path), *SMALL, "-m"]) == 0


def test_a_cell_too_large_for_memory_is_refused():
    for k in range(4):
        Path("speech").mkdir(exist_ok=True)
        soundfile.write(f"speech/{k}.wav", np.full(4000 * 60, 0.1), 4000)
    with pytest.raises(ValueError, match=r"would take about 6\.6 GB"):
        planned("corpus.path=speech", "duration=60", "sample_rate=96000", "array.microphones=16")


def test_kernels_cannot_be_interpreted_and_say_so():
    command = [sys.executable, "-m", "bss", "demo"]
    done = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert done.stderr.count(b"\n") == 1 and b"unset NUMBA_DISABLE_JIT" in done.stderr


def test_the_report_credits_the_bundled_voices():
    talkers = run("aligner=posterior", "listen=1").table.talkers[0].split(" + ")
    assert main(["report", "out"]) == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert all(re.search(rf"<li>{name}: .*(CC BY|BSD|LGPL)", page) for name in talkers)


def no_flock(*_):
    raise OSError(errno.ENOSYS, "Function not implemented")


@pytest.mark.skipif(os.name == "nt", reason="POSIX locks")
def test_a_file_system_without_flock_will_do(monkeypatch):
    monkeypatch.setattr("fcntl.flock", no_flock)
    assert len(run("aligner=posterior", "workers=2").ok) == 2


def test_no_more_workers_run_than_the_system_can_wait_for(monkeypatch):
    monkeypatch.setattr(processes, "MAX_WORKERS", 1)
    ended = processes.run_apart(lambda _: os.getpid(), deque(range(5)), 64)
    assert len({worker for _, worker in ended}) == 1


def test_a_plugin_that_cannot_be_imported_shows_where():
    put("own.py", "def setting():\n    return 1 / 0\nsetting()\n")
    with pytest.raises(ValueError, match=r"(?s)line 3.*line 2, in setting.*ZeroDivisionError"):
        run("aligner=own.py:align")


@pytest.mark.skipif(os.name == "nt", reason="POSIX locks")
def test_without_flock_a_job_killed_on_another_host_blocks_nobody(monkeypatch, caplog):
    holder = (
        "import errno, fcntl, os, pathlib, socket\n"
        "def flock(*_): raise OSError(errno.ENOSYS, 'Function not implemented')\n"
        "fcntl.flock, socket.gethostname = flock, lambda: 'elsewhere'\n"
        "from bss.experiments.support import locks\n"
        "locks.LEASE = 0.5\n"
        "with locks.locked(pathlib.Path('out/.cache/bss/lock')): os._exit(9)\n"
    )
    put("out/.cache/bss/.gitignore")
    assert subprocess.run([sys.executable, "-c", holder]).returncode == 9
    monkeypatch.setattr("fcntl.flock", no_flock)
    monkeypatch.setattr(locks, "LEASE", 0.5)
    assert len(run("aligner=posterior", "workers=1").ok) == 2
    assert "waiting for another sweep" in caplog.text


@pytest.mark.parametrize("package", ["pesq", "pystoi", "sofar", "numpy"])
def test_no_cell_is_kept_after_an_upgrade(package, monkeypatch, caplog):
    caplog.set_level("INFO", "bss")
    run("aligner=posterior", "workers=1")
    version = metadata.version
    monkeypatch.setattr(
        metadata, "version", lambda name: "99" if name == package else version(name)
    )
    run("aligner=posterior", "workers=1")
    assert caplog.text.count("2 cells to compute, 0 kept") == 2
