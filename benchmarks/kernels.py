"""The two main kernels alone, with their operation counts, and the core's arithmetic peak.

Only the multiplications and additions of the matrix algebra count. Exponentials, logarithms,
divisions and square roots take time but count as nothing.
"""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np

from bss import Stft, classification, synchronise
from bss.compiled.groups import FIXED, NATIVE
from bss.compiled.lanes import Lanes
from bss.fullrank import multiframe
from bss.fullrank.calibration import calibrate
from bss.fullrank.driver import learn
from bss.fullrank.options import Options
from bss.recording import prepare

Timed = tuple[Callable[[], object], float]
GROUP = 2
BINS = slice(GROUP * FIXED.width, (GROUP + 1) * FIXED.width)
N_SOURCES = 4


@numba.njit
def _multiply_add(x: Lanes, count: int) -> None:
    """Six independent chains of fused multiply-adds, all in registers."""
    a, b, c, d, e, f, m = x[0], x[1], x[2], x[3], x[4], x[5], x[6]
    for _ in range(count):
        a, b, c, d, e, f = a * m + m, b * m + m, c * m + m, d * m + m, e * m + m, f * m + m
    x[0] = a + b + c + d + e + f


def peak(_: np.ndarray) -> Timed:
    return partial(_multiply_add, NATIVE.real(7), 10**7), 12 * NATIVE.width * 10**7


def classify(mixture: np.ndarray) -> Timed:
    spectrogram = Stft(1024, 256).forward(mixture)[:, BINS]
    n_channels, _, n_frames = spectrogram.shape
    x = FIXED.to_lanes(spectrogram.transpose(2, 0, 1), axis=-1)
    model = classification._start(spectrogram[..., 20::40][..., :4].transpose(2, 0, 1), n_frames)
    per_frame = 2 * 2 * N_SOURCES * n_channels**2  # the distances, and R
    call = partial(classification._fit, x, model, False, 50, float(n_channels), 0.0)
    return call, 51 * n_frames * FIXED.width * per_frame


def reverberation(mixture: np.ndarray) -> Timed:
    recording = prepare(synchronise(mixture, 8000, correct=False), 0)
    learnt = learn(calibrate(recording), N_SOURCES, None, 0, Options())
    model, variances = learnt.parameters, learnt.activity.variances
    z = model.subspace.whiten(learnt.frames.spectrogram)[BINS]
    covariances = model.covariances[0][BINS]
    given = z, model.frequencies[BINS], variances[..., BINS].copy(), [covariances], N_SOURCES
    (_, size, n_frames), (_, n_classes, band, _) = z.shape, covariances.shape
    sums = 20 * n_classes * band * (band + 1) / 2  # building S, and the four sums of `gather`
    algebra = 12 * size * (band - (size + 1) / 2) ** 2  # the factor and the inverse
    steps = 8 * n_classes * band**3 * 7 / 3
    return partial(multiframe.fit, *given, 12), 12 * FIXED.width * (
        n_frames * (sums + algebra) + steps
    )


KERNELS = {"peak": peak, "classify": classify, "multiframe": reverberation}
