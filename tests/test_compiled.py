"""Lanes and their linear algebra, against NumPy in double precision."""

import numba
import numpy as np
import pytest

from bss.compiled.cholesky import (
    back_substitute,
    factorise_row,
    first_column,
    invert,
    log_determinant,
    substitute_row,
)
from bss.compiled.groups import NATIVE, from_lanes
from bss.compiled.lanes import exp, log


def values(lanes):
    out = np.empty((*lanes.shape, NATIVE.width), complex if "imag" in lanes.dtype.names else float)
    from_lanes(lanes, out, axis=-1)
    return out


@numba.njit
def elementary(x, out):
    for i in range(len(x)):
        out[0, i], out[1, i] = exp(-x[i]), log(x[i])


def test_elementary_functions():
    x = np.geomspace(1e-30, 40, 100 * NATIVE.width, dtype=np.float32).reshape(-1, NATIVE.width)
    out = NATIVE.real(2, len(x))
    elementary(NATIVE.to_lanes(x, axis=-1), out)
    exps, logs = values(out)
    assert np.allclose(exps, np.exp(-x.astype(float)), rtol=1e-5, atol=0)
    assert np.allclose(logs, np.log(x.astype(float)), rtol=1e-6, atol=1e-6)


@numba.njit
def decompose(matrix, x, column, determinant, block, band):
    for i in range(len(x)):
        factorise_row(matrix, i, first_column(i, block, band), 0.0)
        substitute_row(matrix, x, i, first_column(i, block, band))
    determinant[0] = log_determinant(matrix)
    back_substitute(matrix, x, block, band)
    invert(matrix, column, block, band)


@pytest.mark.parametrize(("block", "band", "steps"), [(1, 5, 1), (1, 3, 9), (2, 6, 7), (3, 3, 4)])
def test_banded_algebra(block, band, steps):
    rng = np.random.default_rng(band)
    size = (steps - 1) * block + band
    dense = np.zeros((NATIVE.width, size, size), complex)
    for start in range(0, steps * block, block):
        root = rng.standard_normal((NATIVE.width, band, 4 * band)).view(complex)
        dense[:, start : start + band, start : start + band] += root @ root.conj().mT
    stored = np.nonzero(np.tril(dense[0]))
    right = rng.standard_normal((NATIVE.width, 2 * size)).view(complex)
    matrix, x, determinant = (
        NATIVE.band_matrix(size, band),
        NATIVE.to_lanes(right, axis=0),
        NATIVE.real(1),
    )
    matrix[stored] = NATIVE.to_lanes(dense[:, *stored], axis=0)

    decompose(matrix, x, NATIVE.complex(band), determinant, block, band)

    inverse = np.linalg.inv(dense)
    assert np.allclose(values(determinant)[0], np.linalg.slogdet(dense)[1], atol=1e-3)
    assert np.allclose(values(x).T, (inverse @ right[..., None])[..., 0], atol=1e-3)
    assert np.allclose(values(matrix[stored]).T, inverse[:, *stored], atol=1e-3)
