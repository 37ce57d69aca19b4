"""Measure every case, then rewrite the tables and the plot of docs/performance.md. Linux only."""

import argparse
import csv
import json
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .cases import PAPER, PEER, Case, Size, cases

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "results/benchmark/results.csv"
COLUMNS = "section name size draw threads seconds megabytes sdr gflops refused".split()  # noqa: SIM905
AVX2 = {  # what Numba, NumPy and OpenBLAS may use, as on most laptops
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4",
    "OPENBLAS_CORETYPE": "Haswell",
}
ALIGNER = """from bss.align import align_sequences
def align(bins): return align_sequences(bins.posteriors**0.5)
"""


def main() -> None:
    everything = cases()
    sections = list(dict.fromkeys(case.section for case in everything))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="*", choices=sections, default=sections)
    chosen = parser.parse_args().only
    rows: list[dict[str, Any]] = []
    if RESULTS.exists():
        with RESULTS.open() as file:
            rows = [row for row in csv.DictReader(file) if row["section"] not in chosen]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "mine.py").write_text(ALIGNER)
        wanted = [case for case in everything if case.section in chosen]
        compiled = {(c.kind, c.name) for c in wanted if c.kind in ("aligner", "metric", "method")}
        for kind, name in sorted(pair for pair in compiled if " " not in pair[1]):
            measure(Case("", kind, name, Size(2, 2, seconds=2)), work)  # so that none compiles
        rows += [measure(case, work) for case in tqdm(wanted, disable=None)]
    RESULTS.parent.mkdir(parents=True, exist_ok=True)
    with RESULTS.open("w") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: sections.index(row["section"])))

    from .page import rewrite  # only now: a child's peak memory starts from its parent's

    rewrite(RESULTS, ROOT / "docs/performance.md")


def measure(case: Case, work: Path) -> dict[str, Any]:
    size = case.size or PAPER
    scene = work / "-".join(map(str, vars(size).values()))
    worker = [sys.executable, "-m", "benchmarks.worker"]
    if not scene.exists():
        run(worker, ROOT, False, pickle.dumps((size, scene)))
    if case.kind == "command":
        command = [sys.executable, "-m", "bss"]
        command += [word.replace("SCENE", str(scene)) for word in case.arguments.split()]
        cache = {"NUMBA_CACHE_DIR": str(work / "compiled")}
        runs = [run(command, work, False, b"", cache) for _ in range(3 if case.repeatable else 1)]
        row = {"seconds": statistics.median(r[1] for r in runs), "megabytes": runs[-1][2]}
    else:
        given, variables = pickle.dumps((case, scene)), AVX2 if case.section == "avx2" else {}
        if variables and case.name != PEER:
            run(worker, ROOT, False, given, variables)  # compiles
        output, _, megabytes = run(worker, ROOT, case.one_thread, given, variables)
        row = json.loads(output) | {"megabytes": megabytes}
    return {
        "section": case.section,
        "name": case.name,
        "size": str(case.size or ""),
        "draw": size.draw,
        "threads": 1 if case.one_thread else len(os.sched_getaffinity(0)),
    } | {key: f"{value:.4g}" if isinstance(value, float) else value for key, value in row.items()}


def run(
    command: list[str], folder: Path, one_core: bool, given: bytes, variables: dict | None = None
) -> tuple[bytes, float, float]:
    """A process's output, its wall seconds, and the peak megabytes of it or its largest child."""
    cores = sorted(os.sched_getaffinity(0))
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | (variables or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            preexec_fn=lambda: os.sched_setaffinity(0, cores[:1] if one_core else cores),
        )
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write(given)
        with process.stdout:
            output = process.stdout.read()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
    return output, time.perf_counter() - start, usage.ru_maxrss / 1000


main()
