"""Threads, worker processes, and installations that cannot be written to."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from conftest import RATE

import bss


@pytest.mark.parametrize("method", ["fullrank", "sawada2007"])
def test_the_number_of_threads_changes_nothing(room, method):
    def run(threads):
        with bss.thread_limit(threads):
            return bss.separate(room.mixture, RATE, 3, method=method).sources

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(run, [1, 2, 3, 8])
    assert all((other == first).all() for other in others)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_worker_processes_agree_with_their_parent(room, start):
    run = partial(bss.separate, room.mixture, RATE, 3)
    expected = run()
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        found = pool.submit(run).result(timeout=120)
    assert (found.sources == expected.sources).all()
    assert np.array_equal(found.apply(room.mixture), expected.apply(room.mixture))


KERNEL = "import numpy, bss.align.assignment as a; print(a.assign(numpy.eye(2)[::-1, :, None]).T)"


def run_kernel(**variables):
    done = subprocess.run(
        [sys.executable, "-c", KERNEL], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.stdout == "[[1 0]]\n", done.stderr
    return done.stderr


def test_only_the_first_run_compiles_and_it_says_so(tmp_path):
    assert "compiling" in run_kernel(NUMBA_CACHE_DIR=str(tmp_path))
    assert run_kernel(NUMBA_CACHE_DIR=str(tmp_path)) == ""


def test_it_runs_with_nowhere_to_keep_compiled_code(tmp_path):
    (tmp_path / "file").touch()  # even root can make no folder inside a file
    only_there = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    assert "compiling" in run_kernel(NUMBA_CACHE_DIR=str(tmp_path / "file/cache"), **only_there)


def test_the_library_imports_nothing_of_the_harness():
    code = (
        "import sys, numpy, bss\n"
        "bss.separate(numpy.random.default_rng(0).random((2, 4000)), 8000, 2)\n"
        "print({'hydra', 'pandas', 'matplotlib', 'soundfile'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
