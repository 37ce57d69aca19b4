import sys
from typing import NamedTuple

import numpy as np
import pytest
from classic_scenes import reverberant, speech
from scipy.optimize import linear_sum_assignment

from bss import thread_limit

RATE = 8000
TRIANGLE = np.array([[0, 0, 0], [0.04, 0, 0], [0.02, 0.035, 0]])


class Room(NamedTuple):
    images: np.ndarray

    @property
    def mixture(self):
        return self.images.sum(axis=0)

    def sdr(self, estimates, channel=0):
        return sdrs(estimates, self.images[:, channel]).mean()


def sdrs(estimates, references):
    """Each reference's SDR in dB under the best matching, with no gain or filter forgiven."""
    errors = np.array([((estimates - reference) ** 2).sum(axis=-1) for reference in references])
    table = 10 * np.log10((references**2).sum(axis=-1, keepdims=True) / (errors + 1e-30))
    return table[linear_sum_assignment(-table)]


@pytest.fixture(scope="session")
def room():
    """Three talkers, three microphones, 4 s at 8 kHz, 200 ms of reverberation."""
    images = reverberant(speech(3, 1, 4, RATE), TRIANGLE, [30, 150, 270], 0.2, RATE)
    return Room(0.5 * images / np.abs(images.sum(axis=0)).max())


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    """A test that calls the harness's inner functions leaves a study's folder on the path."""
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(scope="module")
def no_workers():
    """For tests of what a folder holds. Starting workers would take most of their time."""
    with thread_limit(1):
        yield


@pytest.fixture
def sweep_workspace(tmp_path, monkeypatch):
    """An empty working directory with the plug-ins of sweeping.py. Figures have their own tests."""
    from bss.experiments.presentation import publish
    from sweeping import PLUGINS

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(publish, "plots", lambda results: [])
    (tmp_path / "mine.py").write_text(PLUGINS)
