"""Run one case of a Python call, in a process of its own so that its peak memory can be read."""

import json
import pickle
import signal
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy.optimize import linear_sum_assignment

import bss

from .cases import PEERS, Case, Size

PATIENCE = 60  # seconds for a peer: ssspy tries all N! permutations in every bin
LONG = 8  # seconds of a call, beside which loading its code counts little
Call = Callable[[], Any]


def measure(case: Case, folder: Path) -> dict[str, float]:
    assert case.size
    mixture = read(folder / "mix.wav")
    if case.kind == "kernel":
        from .kernels import KERNELS

        call, operations = KERNELS[case.name](mixture)
        seconds, _ = timed(call)
        return {"seconds": seconds, "gflops": operations / seconds / 1e9}
    files = sorted(folder.glob("image_*.wav"))
    if case.kind != "method":
        prepare = aligner if case.kind == "aligner" else metric
        return {"seconds": timed(prepare(case.name, mixture, np.array([*map(read, files)])))[0]}
    separate = method(case.name, case.size, dict(np.load(folder / "geometry.npz")))
    if case.name in PEERS:
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(PATIENCE)
    seconds, sources = timed(partial(separate, mixture))
    return {"seconds": seconds, "sdr": sdr(sources, np.array([read(f)[0] for f in files]))}


def give_up(*_: Any) -> None:
    raise ValueError(f"over {PATIENCE} s")


def timed(call: Call) -> tuple[float, Any]:
    """The median of 2 s of calls after the first, which loads code; or the first, if long."""
    times: list[float] = []
    while len(times) < 20 and sum(times[1:]) < 2 and sum(times[:1]) < LONG:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result


def read(path: Path) -> np.ndarray:
    return np.ascontiguousarray(soundfile.read(path, dtype="float32", always_2d=True)[0].T)


def sdr(estimates: np.ndarray, references: np.ndarray) -> float:
    """Under the best matching, with no gain or filter forgiven."""
    errors = np.array([[np.sum((e - r) ** 2, dtype=float) for e in estimates] for r in references])
    table = 10 * np.log10(np.sum(references**2, axis=1, keepdims=True, dtype=float) / errors)
    return float(table[linear_sum_assignment(-table)].mean())


def method(name: str, size: Size, geometry: dict[str, Any]) -> Callable[[np.ndarray], np.ndarray]:
    stft = bss.Stft.from_seconds(size.sample_rate)

    def cacgmm(mixture: np.ndarray) -> np.ndarray:
        from ssspy.bss.cacgmm import CACGMM

        model = CACGMM(n_sources=size.sources, record_loss=False, rng=np.random.default_rng(0))
        return stft.inverse(model(stft.forward(mixture.astype(float)), n_iter=50), mixture.shape[1])

    def fastmnmf2(mixture: np.ndarray) -> np.ndarray:
        import pyroomacoustics

        np.random.seed(0)  # noqa: NPY002 (it draws from the global generator)
        spectrogram = stft.forward(mixture.astype(float)).T
        separated = pyroomacoustics.bss.fastmnmf2(spectrogram, n_src=size.sources, n_iter=100)
        return stft.inverse(separated.T, mixture.shape[1])

    def ours(mixture: np.ndarray) -> np.ndarray:
        known = geometry if name in ("mvdr", "delay_and_sum") else {}
        return bss.separate(mixture, size.sample_rate, size.sources, method=name, **known).sources

    return {"ssspy CACGMM": cacgmm, "pyroomacoustics FastMNMF2": fastmnmf2}.get(name, ours)


def aligner(name: str, mixture: np.ndarray, images: np.ndarray) -> Call:
    stft = bss.Stft.from_seconds(8000)
    spectrogram = stft.forward(mixture)
    classes = bss.classify(spectrogram, len(images))
    bins = bss.align.Bins(
        posteriors=classes.posteriors,
        centroids=classes.centroids,
        spectrogram=spectrogram,
        frequencies=stft.frequencies(8000),
        truth=stft.forward(images[:, 0]),
    )
    return partial(bss.align.find_permutations, bss.align.find_aligner(name), bins)


def metric(name: str, mixture: np.ndarray, images: np.ndarray) -> Call:
    found = bss.separate(mixture, 8000, len(images), method="sawada2007", images=True)
    assert found.stft and found.images is not None
    arguments = {
        "bss_eval_images": (images, found.images),
        "si_sdr": (images, found.images),
        "sir_improvement": (images, found.apply),
        "disjointness": (found.stft.forward(images[:, 0]), found.masks),
    }
    return partial(getattr(bss.metrics, name), *arguments[name])


if __name__ == "__main__":
    subject, place = pickle.load(sys.stdin.buffer)
    if isinstance(subject, Size):
        from .scenes import write

        write(subject, place)
    else:
        try:
            print(json.dumps(measure(subject, place)))
        except ValueError as error:  # the method does not suit the scene, or took too long
            print(json.dumps({"refused": str(error)}))
