"""Results saved by earlier releases open whole. The folders in stored/ are never regenerated."""

import csv
import shutil
from pathlib import Path

import pytest
from bss.experiments.results import Results

from bss.cli import main

pytestmark = pytest.mark.usefixtures("no_workers")

STORED = Path(__file__).parent / "stored"
FOLDERS = sorted(path.parent for path in STORED.glob("**/config.yaml"))


@pytest.mark.parametrize("stored", FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_stored_results_open_redraw_and_stay_unchanged(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "copy")
    with (stored / "results.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    results = Results(folder)
    assert list(results.table) == header and len(results.table) == len(rows)
    assert all(scene.mixture.is_file() for scene in results.audio)

    assert main(["figures", str(folder)]) == 0
    assert main(["report", str(folder), "-o", str(tmp_path / "report.html")]) == 0

    assert list(folder.glob("figures/*.pdf")) and list(folder.glob("tables/*.csv"))
    for name in "results.csv", "config.yaml", "arrays.npz":
        assert (folder / name).read_bytes() == (stored / name).read_bytes()
