"""Frequency-domain ICA: demix each bin by itself, then let an aligner put the bins in order.

Each bin maximises the likelihood of independent Laplace sources by iterative source steering
(R. Scheibler and N. Ono, ICASSP 2020), which needs no step size and no matrix inverse.
"""

import numpy as np

from ..align import Aligner, Bins, find_aligner, permute
from ..compiled.jit import inline, kernel
from ..compiled.threads import map_threads
from ..task import Separation, Task
from .channels import determined_channels
from .linear import dithered, regress, separate_by_filters, transform, whitening
from .options import check_count, checked_stft
from .two_stage import Analysis, finish

SMOOTHING = np.float32(1e-4)
"""Rounds off the Laplace density's peak; in units of a source's mean power."""
QUIET = 1e-4
"""Frames this far below their bin's mean power say little about who is talking."""
CONVERGED = 1e-3
"""A bin is finished once no source is steered further than this."""
VALUES_AT_ONCE = 30_000
"""Bins are fitted a band at a time, so that double precision takes little memory."""


def fdica(
    task: Task,
    *,
    aligner: str | Aligner = "regional",
    window: float = 0.256,
    hop: float = 0.064,
    iterations: int = 20,
) -> Separation:
    """Separate a convolutive mixture with at least as many microphones as sources.

    The aligner's posteriors are the outputs' shares of the power, and its centroids are the
    columns of the mixing matrices.
    """
    align = find_aligner(aligner)
    return finish(analyse(task, window=window, hop=hop, iterations=iterations), align)


def analyse(task: Task, *, window: float, hop: float, iterations: int) -> Analysis:
    """The STFT, and the independent components of each bin."""
    channels = determined_channels(task, "fdica")
    check_count("iterations", iterations)
    stft = checked_stft(task, window, hop, copies=2 * (len(task.mixture) + task.n_sources))
    everything = stft.forward(dithered(task.mixture, task.seed).astype(np.float32))
    _, n_bins, n_frames = everything.shape
    demixing = np.empty((n_bins, task.n_sources, len(channels)), complex)
    mixing = np.empty((n_bins, len(everything), task.n_sources), complex)
    outputs = np.empty((task.n_sources, n_bins, n_frames), np.complex64)
    shares = np.empty(outputs.shape, np.float32)

    def fit(band: slice) -> None:
        heard = everything[:, band].astype(complex)
        demixing[band], parts = independent_components(heard[channels], task.n_sources, iterations)
        mixing[band] = regress(heard, parts)
        lengths = np.linalg.norm(mixing[band], axis=1).T
        shares[:, band] = _power_shares(np.abs(lengths[..., None] * parts) ** 2)
        outputs[:, band] = mixing[band, task.reference].T[..., None] * parts

    width = max(1, VALUES_AT_ONCE // n_frames)
    map_threads(fit, [slice(start, start + width) for start in range(0, n_bins, width)])
    bins = Bins(
        posteriors=shares,
        centroids=(mixing / np.linalg.norm(mixing, axis=1)[:, None]).T.astype(np.complex64, "C"),
        spectrogram=everything,
        frequencies=stft.frequencies(task.sample_rate),
        reference=task.reference,
        seed=task.seed,
        microphones=task.microphones,
        outputs=outputs,
    )

    def synthesise(permutations: np.ndarray) -> Separation:
        rows = permute(demixing.swapaxes(0, 1), permutations).swapaxes(0, 1)
        columns = permute(mixing.transpose(2, 0, 1), permutations).transpose(1, 2, 0)
        return separate_by_filters(task, stft, channels, rows, columns)

    return Analysis(bins, stft, synthesise)


def _power_shares(powers: np.ndarray) -> np.ndarray:
    """Each output's share of the power. Silence gets the bin's usual ones, and sways no aligner."""
    total = powers.sum(axis=0)
    floor = QUIET * total.mean(axis=-1, keepdims=True)
    usual = np.sum(powers / (total + floor), axis=-1, keepdims=True)
    return (powers + floor * usual / usual.sum(axis=0)) / (total + floor)


def independent_components(
    spectrogram: np.ndarray, n_sources: int, iterations: int
) -> tuple[np.ndarray, np.ndarray]:
    """(bins, sources, channels) demixing matrices and their (sources, bins, frames) outputs.

    Order and scale are arbitrary in every bin.
    """
    demixing = np.ascontiguousarray(whitening(spectrogram, n_sources))
    white = transform(demixing, spectrogram).swapaxes(0, 1)
    real, imag = (np.ascontiguousarray(part, np.float32) for part in (white.real, white.imag))
    _steer_bins(real, imag, demixing, iterations)
    return demixing, transform(demixing, spectrogram)


@kernel
def _steer_bins(real: np.ndarray, imag: np.ndarray, demixing: np.ndarray, iterations: int) -> None:
    weights = np.empty(real.shape[1:], np.float32)
    for f in range(len(real)):
        for _ in range(iterations):
            _laplace_weights(real[f], imag[f], weights)
            largest = 0.0
            for source in range(len(weights)):
                for other in range(len(weights)):
                    step = _steer(real[f], imag[f], weights[other], demixing[f], other, source)
                    largest = max(largest, step)
            if largest < CONVERGED:
                break


@inline
def _laplace_weights(real: np.ndarray, imag: np.ndarray, weights: np.ndarray) -> None:
    """1 / |y|: the weights under which least squares bounds the Laplace cost from above."""
    for k in range(weights.shape[0]):
        for t in range(weights.shape[1]):
            power = real[k, t] * real[k, t] + imag[k, t] * imag[k, t]
            weights[k, t] = np.float32(1) / np.sqrt(power + SMOOTHING)


@inline
def _steer(
    real: np.ndarray, imag: np.ndarray, weights: np.ndarray, demixing: np.ndarray, k: int, by: int
) -> float:
    """Take the best multiple of output `by` from output `k`, and return its size."""
    power = along = across = np.float32(0)
    for t in range(len(weights)):
        power += weights[t] * (real[by, t] * real[by, t] + imag[by, t] * imag[by, t])
        along += weights[t] * (real[k, t] * real[by, t] + imag[k, t] * imag[by, t])
        across += weights[t] * (imag[k, t] * real[by, t] - real[k, t] * imag[by, t])
    if k == by:  # only the scale can change
        along, across = np.float32(1 - np.sqrt(len(weights) / power)), np.float32(0)
    else:
        along, across = along / power, across / power
    for t in range(len(weights)):
        x, y = real[by, t], imag[by, t]
        real[k, t] -= along * x - across * y
        imag[k, t] -= along * y + across * x
    step = complex(along, across)
    for channel in range(demixing.shape[1]):
        demixing[k, channel] -= step * demixing[by, channel]
    return abs(step)
