"""How much of a signal can be explained by filtering some others.

The Gram matrix of the others' delayed copies is block Toeplitz, so it is never formed. Schur's
algorithm turns their correlations into a lattice filter, one rotation per tap, whose backward
outputs are an orthonormal basis of those copies. Passing any signal's correlations through the
lattice gives its coordinates in that basis. Levinson's recursion would be cheaper, but it breaks
down on close microphones in a dry room and on signals with an empty band.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ..compiled.jit import inline, kernel

# Added to the Gram matrix's unit diagonal: the first that leaves it positive despite rounding.
LOADINGS = (1e-13, 1e-11, 1e-9, 1e-7)
BLOCKS_AT_ONCE = 48
ROWS_AT_ONCE = 4  # too few for BLAS to share among threads, which stall on a busy machine
TAPS_TIMES_SIGNALS = 512  # between two reports of progress

Progress = Callable[[float], None]
"""Is told the share of the work that is done."""


def correlations(first: np.ndarray, second: np.ndarray, taps: int) -> np.ndarray:
    """`[lag, i, j]` is the sum over t of `first[i, t] * second[j, t + lag]`, for lags below `taps`.

    Takes (sources, channels, samples) images, and numbers their channels consecutively.
    Works on a few blocks of samples at a time, so that memory does not depend on the length.
    """
    size = 4 * taps
    hop = size - taps
    counts = (math.prod(first.shape[:2]), math.prod(second.shape[:2]))
    cross = np.zeros((size // 2 + 1, *counts), complex)
    for start in range(0, first.shape[-1], BLOCKS_AT_ONCE * hop):
        left = _block_spectra(first[..., start:], hop, hop, size)
        right = _block_spectra(second[..., start:], hop, size, size)
        np.conjugate(left, out=left)
        for row in range(0, counts[0], ROWS_AT_ONCE):
            rows = np.s_[:, row : row + ROWS_AT_ONCE]
            cross[rows] += left[rows] @ right.swapaxes(1, 2)
    return scipy.fft.irfft(cross, size, axis=0)[:taps]


class Span(NamedTuple):
    """All that filters can make of some signals."""

    whitener: np.ndarray
    rotations: np.ndarray

    @classmethod
    def of(cls, autocorrelations: np.ndarray, progress: Progress | None = None) -> Span:
        """From the signals' `correlations` with each other."""
        taps, count, _ = autocorrelations.shape
        levels = np.sqrt(autocorrelations[0].diagonal())
        levels[levels == 0] = 1
        rotations = np.empty((taps - 1, 2 * count, 2 * count))
        for loading in LOADINGS:
            lags = autocorrelations / np.outer(levels, levels)
            lags[0] += loading * np.eye(count)
            whitener = np.linalg.inv(np.linalg.cholesky(lags[0]))
            if np.isfinite(_lattice(whitener @ lags, rotations, True, progress)).all():
                break
        return cls(whitener / levels, rotations)

    def explained(self, cross: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        """The energy of each signal's projection, from `correlations(span's signals, signals)`."""
        return _lattice(self.whitener @ cross, self.rotations, False, progress)


def _block_spectra(images: np.ndarray, hop: int, length: int, size: int) -> np.ndarray:
    """(bins, signals, blocks): the first blocks of `length` samples, `hop` apart."""
    n_blocks = min(BLOCKS_AT_ONCE, -(-images.shape[-1] // hop))
    padded = np.zeros((*images.shape[:2], (n_blocks - 1) * hop + length))
    head = images[..., : padded.shape[-1]]
    padded[..., : head.shape[-1]] = head
    blocks = sliding_window_view(padded.reshape(-1, padded.shape[-1]), length, axis=1)[:, ::hop]
    return scipy.fft.rfft(blocks.transpose(2, 0, 1), size, axis=0)


def _lattice(
    lags: np.ndarray, rotations: np.ndarray, design: bool, progress: Progress | None
) -> np.ndarray:
    """The energy of each signal's coordinates, from whitened (taps, basis, signals) correlations.

    With `design`, the correlations are the span's own, and `rotations` is filled in on the way.
    """
    taps, count, _ = lags.shape
    # Rows: the forward errors, then the backward errors. Columns: lags, and signals within each.
    errors = np.tile(lags.swapaxes(0, 1).reshape(count, -1), (2, 1)).ravel()
    energies = np.sum(lags[0] ** 2, axis=0)
    spare, step = np.empty_like(errors), max(1, TAPS_TIMES_SIGNALS // count)
    for start in range(1, taps, step):
        stop = min(start + step, taps)
        _run_taps(start, stop, errors, spare, rotations, design, energies)
        if progress:
            progress(1 - (1 - stop / taps) ** 2)
        if not np.isfinite(energies).all():
            break
    return energies


@kernel
def _run_taps(
    start: int,
    stop: int,
    buffer: np.ndarray,
    spare: np.ndarray,
    rotations: np.ndarray,
    design: bool,
    energies: np.ndarray,
) -> None:
    """Each tap shifts the backward errors in `buffer` by a lag, and rotates them."""
    taps, count, width = len(rotations) + 1, rotations.shape[1] // 2, len(energies)
    leading = np.empty((2 * count, count))
    for tap in range(start, stop):
        columns = (taps - tap) * width
        errors = buffer[: 2 * count * (columns + width)].reshape(2 * count, columns + width)
        shifted = spare[: 2 * count * columns].reshape(2 * count, columns)
        for row in range(2 * count):
            _copy(errors[row, 0 if row < count else width :], shifted[row])
        if design:
            for row in range(2 * count):
                _copy(shifted[row], leading[row])
            _find_rotation(leading, rotations[tap - 1])
        errors = buffer[: 2 * count * columns].reshape(2 * count, columns)
        np.dot(rotations[tap - 1], shifted, errors)
        for row in range(count, 2 * count):
            for signal in range(width):
                energies[signal] += errors[row, signal] ** 2


@inline
def _find_rotation(leading: np.ndarray, rotation: np.ndarray) -> None:
    """The hyperbolic rotation that clears the lower half of `leading`, one entry at a time."""
    count = leading.shape[1]
    for row in range(2 * count):
        for column in range(2 * count):
            rotation[row, column] = row == column
    for pivot in range(count):
        for row in range(count, 2 * count):
            reflection = leading[row, pivot] / leading[pivot, pivot]
            _rotate(leading[pivot], leading[row], reflection)
            _rotate(rotation[pivot], rotation[row], reflection)


@inline
def _rotate(forward: np.ndarray, backward: np.ndarray, reflection: float) -> None:
    shrink = np.sqrt((1 - reflection) * (1 + reflection))
    stretch = 1 / shrink
    for i in range(len(forward)):
        forward[i] = (forward[i] - reflection * backward[i]) * stretch
        backward[i] = shrink * backward[i] - reflection * forward[i]


@inline
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Fill `target` from the start of `source`; far quicker to compile than a slice assignment."""
    for i in range(len(target)):
        target[i] = source[i]
