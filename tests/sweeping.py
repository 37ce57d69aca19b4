"""What the tests of `bss sweep` share: a small grid, plug-ins, and ways to run and compare."""

import subprocess
import sys
from pathlib import Path

from bss.experiments.sweep.grid import Grid
from bss.experiments.sweep.plan import plan
from bss.experiments.sweep.run import sweep as sweep_values
from bss.experiments.sweep.study import Study
from bss.experiments.trials.imports import isolated

from bss.cli import main
from bss.cli.overrides import parse

STORED = Path(__file__).parent / "stored/format_1/release_0.3.0"
QUICK = {"room.rt60": 0.13, "room.distance": 0.6, "combinations": 2, "duration": 1.5, "listen": 0}
SMALL = ["room.rt60=0.13", "room.distance=0.6", "combinations=2", "duration=1.5", "listen=0"]
PLUGINS = '''
import os
import numpy as np
from bss.align import align_sequences

def align(bins, power=1.0):
    with open("calls.log", "a") as log:
        log.write(".")
    return align_sequences(bins.posteriors**power)

class Aligner:
    """A class with a parameter."""
    def __init__(self, power=1.0):
        self.power = power
    def __call__(self, bins):
        return align_sequences(bins.posteriors**self.power)

def shuffle(bins):
    return np.random.random(bins.posteriors.shape[:2]).argsort(axis=0)

def vandal(bins):
    assert bins.truth is None
    bins.posteriors.flags.writeable = True
    bins.posteriors[:] = 0
    return shuffle(bins)

def repeats(bins):
    permutations = shuffle(bins)
    permutations[:, 7] = 0
    return permutations

def crashes(bins):
    os._exit(3)

def flaky(bins):
    os.stat("ready")
    return shuffle(bins)

def method(task, gain=0.25):
    return gain * np.tile(task.mixture[0], (task.n_sources, 1))
'''


def sweep(arguments, config_dir=None):
    return sweep_values(parse(arguments), {}, config_dir, True, lambda done, total: None)


def run(*overrides, **options):
    return sweep([*SMALL, "output=out", *overrides], **options)


def command(*overrides):
    arguments = [sys.executable, "-m", "bss", "sweep", *overrides]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(arguments, start_new_session=True, **quiet)


def planned(*overrides):
    with isolated():
        return plan(Grid(Study(parse(overrides))))


def numbers(results):
    return results.table.filter(regex="^(?!.*seconds$)")


def by_system(results):
    return {name: list(rows) for name, rows in results.table.groupby("system").image_sdr}


def calls():
    return len(Path("calls.log").read_text())


def bss_command(text):
    assert main(text.split()) == 0
