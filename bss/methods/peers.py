"""AuxIVA, ILRMA and FastMNMF2, as pyroomacoustics implements them.

N. Ono, "Stable and fast update rules for independent vector analysis based on auxiliary function
technique", WASPAA 2011.
D. Kitamura et al., "Determined blind source separation unifying independent vector analysis and
nonnegative matrix factorization", IEEE/ACM Trans. ASLP 24(9), 2016.
K. Sekiguchi et al., "Fast multichannel nonnegative matrix factorization with directivity-aware
jointly-diagonalizable spatial covariance matrices for blind source separation", same journal, 2020.

pyroomacoustics orders its axes (frames, bins, channels): the transpose of ours.
"""

from collections.abc import Callable
from functools import partial
from types import FunctionType, SimpleNamespace

import numpy as np
import pyroomacoustics

from ..stft import Stft
from ..task import Separation, Task
from .channels import determined_channels
from .linear import DITHER, dithered, regress, separate_by_filters, transform, whitening
from .options import check_count, checked_stft

MAX_COMPONENTS = 256
START_ITERATIONS = 50  # of AuxIVA, which has settled by then
SPARE_OUTPUTS = 1  # if microphones allow. It takes noise and echoes, and the weakest is dropped.
GAUSSIAN_IVA = partial(pyroomacoustics.bss.auxiva, model="gauss")


def auxiva(
    task: Task, *, window: float = 0.128, hop: float = 0.032, iterations: int = 50
) -> Separation:
    """Independent vector analysis with Gaussian sources whose power varies in time."""
    return _determined(task, "auxiva", window, hop, iterations, GAUSSIAN_IVA)


def ilrma(
    task: Task,
    *,
    window: float = 0.128,
    hop: float = 0.032,
    iterations: int = 50,
    components: int = 2,
) -> Separation:
    """Independent low-rank matrix analysis, with `components` spectra per source.

    It starts from the outputs of AuxIVA, since from the microphones it often stalls.
    """
    check_count("components", components, MAX_COMPONENTS)
    demix = partial(_seeded(pyroomacoustics.bss.ilrma, task.seed), n_components=components)
    return _determined(task, "ilrma", window, hop, iterations, GAUSSIAN_IVA, demix)


def fastmnmf2(
    task: Task,
    *,
    window: float = 0.128,
    hop: float = 0.032,
    iterations: int = 100,
    components: int = 8,
) -> Separation:
    """Multichannel NMF with `components` spectra per source, for any number of sources."""
    check_count("iterations", iterations)
    check_count("components", components, MAX_COMPONENTS)
    n_channels = len(task.mixture)
    stft = checked_stft(
        task, window, hop, copies=n_channels * (n_channels + 3 * task.n_sources + 4)
    )
    channels = list(task.distinct)
    everything = stft.forward(dithered(task.mixture, task.seed))
    reduction = _diagonalising_start(everything[channels], task.n_sources)
    spectrogram = transform(reduction, everything[channels])
    diagonaliser = np.tile(np.eye(len(spectrogram), dtype=complex), (spectrogram.shape[1], 1, 1))
    images = _seeded(pyroomacoustics.bss.fastmnmf2, task.seed)(
        spectrogram.T,
        n_src=task.n_sources,
        n_iter=iterations,
        n_components=components,
        mic_index="all",
        W0=diagonaliser,  # updated in place
    ).transpose(3, 0, 2, 1)

    # The Wiener filter is not returned, but between the diagonaliser and its inverse it is a gain.
    diagonal = transform(diagonaliser, spectrogram)
    gains = np.stack([(transform(diagonaliser, image) / diagonal).real for image in images])
    to_microphones = regress(everything, spectrogram) @ np.linalg.inv(diagonaliser)

    filters = partial(_wiener_filter, stft, channels, diagonaliser @ reduction, gains)
    apply = partial(filters, to_microphones[:, task.reference])
    images = None
    if task.want_images:
        images = np.stack(
            [filters(each, task.mixture) for each in to_microphones.swapaxes(0, 1)], 1
        )
    return Separation(sources=apply(task.mixture), images=images, stft=stft, apply=apply)


def _wiener_filter(
    stft: Stft,
    channels: list[int],
    diagonaliser: np.ndarray,
    gains: np.ndarray,
    to_microphone: np.ndarray,
    signals: np.ndarray,
) -> np.ndarray:
    """FastMNMF2's outputs at one microphone."""
    parts = gains * transform(diagonaliser, stft.forward(signals[channels].astype(float)))
    outputs = np.vstack([transform(to_microphone[:, None], part) for part in parts])
    return stft.inverse(outputs, signals.shape[-1]).astype(np.float32)


def _diagonalising_start(spectrogram: np.ndarray, n_sources: int) -> np.ndarray:
    """AuxIVA's demixing matrices, at the first channel's scale, where there are enough channels.

    FastMNMF2 starts with one source in each of its inputs. Spare microphones mislead it.
    """
    n_channels, n_bins, _ = spectrogram.shape
    if n_channels < n_sources:
        return np.tile(np.eye(n_channels), (n_bins, 1, 1))
    inputs = transform(whitening(spectrogram, n_sources), spectrogram)
    outputs, frames = _demixed(inputs, spectrogram, START_ITERATIONS, GAUSSIAN_IVA)
    return (
        regress(outputs, spectrogram[..., frames]) * regress(spectrogram[:1, :, frames], outputs).mT
    )


def _determined(
    task: Task,
    name: str,
    window: float,
    hop: float,
    iterations: int,
    *stages: Callable[..., np.ndarray],
) -> Separation:
    stft = checked_stft(
        task, window, hop, copies=4 * len(task.mixture) + task.n_sources * (task.n_sources + 4)
    )
    check_count("iterations", iterations)
    channels = determined_channels(task, name)
    everything = stft.forward(dithered(task.mixture, task.seed))
    inputs = spectrogram = everything[channels]
    if len(channels) > task.n_sources:
        inputs = transform(whitening(spectrogram, task.n_sources + SPARE_OUTPUTS), spectrogram)
    outputs, frames = _demixed(inputs, spectrogram, iterations, *stages)
    everything, spectrogram = everything[..., frames], spectrogram[..., frames]
    # The filters are fitted to the outputs, since ILRMA rescales its own after it has used them.
    demixing, mixing = regress(outputs, spectrogram), regress(everything, outputs)
    energies = (np.abs(mixing[:, task.reference].T) ** 2 * np.vecdot(outputs, outputs).real).sum(1)
    kept = np.sort(np.argsort(-energies)[: task.n_sources])
    return separate_by_filters(task, stft, channels, demixing[:, kept], mixing[..., kept])


def _demixed(
    inputs: np.ndarray, spectrogram: np.ndarray, iterations: int, *stages: Callable[..., np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The inputs through each stage in turn, over the frames that sound; and those frames."""
    bins, frames = _sounding(spectrogram)
    outputs = inputs[..., frames]
    for demix in stages:
        outputs[:, bins] = _short_of_collapse(demix, outputs[:, bins].T, iterations).T
    return outputs, frames


def _sounding(spectrogram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bins and frames worth fitting. To these models, dither would weigh as much as speech."""
    power = np.mean(np.abs(spectrogram) ** 2, axis=0)
    power[:2] = 0  # removing the mean leaves a constant in digital silence
    floor = 100 * DITHER**2 * power.mean()
    frames = power.mean(axis=0) > floor
    frames |= frames.sum() < 2 * len(spectrogram)  # all, rather than too few
    bins = np.median(power[:, frames], axis=1) > floor
    return bins | ~bins.any(), frames


def _short_of_collapse(
    demix: Callable[..., np.ndarray], inputs: np.ndarray, iterations: int
) -> np.ndarray:
    """Run `demix`, with half the iterations for as long as it ends in a singular matrix.

    A Gaussian likelihood grows without bound as an output vanishes in some frame, and in a short
    recording the iterations can get there.
    """
    while iterations:
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                return demix(inputs, n_iter=iterations, proj_back=False)
        except np.linalg.LinAlgError, FloatingPointError:
            iterations //= 2
    raise ValueError("the channels hold fewer independent signals than sources: ask for fewer")


def _seeded(function: FunctionType, seed: int) -> FunctionType:
    """A copy of `function` whose `np.random` is its own, and not the whole process's generator."""
    numpy = SimpleNamespace(**vars(np) | {"random": np.random.RandomState(seed)})
    scope = function.__globals__ | {"np": numpy}
    return FunctionType(function.__code__, scope, argdefs=function.__defaults__)
