"""How much of a signal can be explained by filtering some others.

The Gram matrix of the others' delayed copies is block Toeplitz, so it is never formed. Schur's
algorithm turns their correlations into a lattice filter, one rotation per tap, whose backward
outputs are an orthonormal basis of those copies. Passing any signal's correlations through the
lattice gives its coordinates in that basis. Levinson's recursion would be cheaper, but it breaks
down on close microphones in a dry room and on signals with an empty band.
"""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ..compiled.jit import inline, kernel

# Added to the Gram matrix's unit diagonal: the first that leaves it positive despite rounding.
LOADINGS = (1e-13, 1e-11, 1e-9, 1e-7)
BLOCKS_AT_ONCE = 48


def correlations(first: np.ndarray, second: np.ndarray, taps: int) -> np.ndarray:
    """`[lag, i, j]` is the sum over t of `first[i, t] * second[j, t + lag]`, for lags below `taps`.

    Takes (sources, channels, samples) images, and numbers their channels consecutively.
    Works on a few blocks of samples at a time, so that memory does not depend on the length.
    """
    size = 4 * taps
    hop = size - taps
    counts = (np.prod(first.shape[:2]), np.prod(second.shape[:2]))
    cross = np.zeros((size // 2 + 1, *counts), complex)
    for start in range(0, first.shape[-1], BLOCKS_AT_ONCE * hop):
        left = _block_spectra(first[..., start:], hop, hop, size)
        right = _block_spectra(second[..., start:], hop, size, size)
        cross += np.conjugate(left, out=left) @ right.swapaxes(1, 2)
    return scipy.fft.irfft(cross, size, axis=0)[:taps]


class Span:
    """All that filters can make of some signals, given their `correlations` with each other."""

    def __init__(self, autocorrelations: np.ndarray) -> None:
        taps, count, _ = autocorrelations.shape
        levels = np.sqrt(autocorrelations[0].diagonal())
        levels[levels == 0] = 1
        self._rotations = np.empty((taps - 1, 2 * count, 2 * count))
        for loading in LOADINGS:
            lags = autocorrelations / np.outer(levels, levels)
            lags[0] += loading * np.eye(count)
            whitener = np.linalg.inv(np.linalg.cholesky(lags[0]))
            if np.isfinite(_lattice(whitener @ lags, self._rotations, True)).all():
                break
        self._whitener = whitener / levels

    def explained(self, cross: np.ndarray) -> np.ndarray:
        """The energy of each signal's projection, from `correlations(span's signals, signals)`."""
        return (_lattice(self._whitener @ cross, self._rotations, False) ** 2).sum(axis=(0, 1))


def _block_spectra(images: np.ndarray, hop: int, length: int, size: int) -> np.ndarray:
    """(bins, signals, blocks): the first blocks of `length` samples, `hop` apart."""
    n_blocks = min(BLOCKS_AT_ONCE, -(-images.shape[-1] // hop))
    padded = np.zeros((*images.shape[:2], (n_blocks - 1) * hop + length))
    head = images[..., : padded.shape[-1]]
    padded[..., : head.shape[-1]] = head
    blocks = sliding_window_view(padded.reshape(-1, padded.shape[-1]), length, axis=1)[:, ::hop]
    return scipy.fft.rfft(blocks.transpose(2, 0, 1), size, axis=0)


@kernel
def _lattice(lags: np.ndarray, rotations: np.ndarray, design: bool) -> np.ndarray:
    """The (taps, basis signals, signals) coordinates, from whitened correlations of that shape.

    With `design`, the correlations are the span's own, and `rotations` is filled in on the way.
    """
    taps, count, width = lags.shape
    coordinates = np.empty(lags.shape)
    buffers = np.empty((2, 2 * count * taps * width))
    leading = np.empty((2 * count, count))
    # Rows: the forward errors, then the backward errors. Columns: lags, and signals within each.
    errors = buffers[0].reshape(2 * count, taps * width)
    for row in range(2 * count):
        for lag in range(taps):
            _copy(lags[lag, row % count], errors[row, lag * width : (lag + 1) * width])
    for tap in range(taps):
        for row in range(count):
            _copy(errors[count + row], coordinates[tap, row])
        columns = (taps - tap - 1) * width
        if columns == 0:
            break
        shifted = buffers[1, : 2 * count * columns].reshape(2 * count, columns)
        for row in range(2 * count):
            _copy(errors[row, 0 if row < count else width :], shifted[row])
        if design:
            for row in range(2 * count):
                _copy(shifted[row], leading[row])
            _find_rotation(leading, rotations[tap])
        errors = buffers[0, : 2 * count * columns].reshape(2 * count, columns)
        np.dot(rotations[tap], shifted, errors)
    return coordinates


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
