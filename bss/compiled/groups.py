"""Arrays of lanes: the bins axis is cut into groups of `WIDTH`, and a kernel takes one group."""

import math
from typing import Any

import numpy as np
from numba.extending import typeof_impl

from .lanes import COMPLEX, REAL, WIDTH, LanesArray

_REAL = np.dtype([("real", np.float32, WIDTH)])
_COMPLEX = np.dtype([("real", np.float32, WIDTH), ("imag", np.float32, WIDTH)])
_ALIGNMENT = _REAL.itemsize


class LaneArray(np.ndarray):
    """An array that kernels see as holding lanes. `array["real"]` shows it as plain floats."""

    __numba_array_subtype_dispatch__ = True

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return item.view(np.ndarray) if isinstance(key, str) else item


@typeof_impl.register(LaneArray)
def _array_type(array: LaneArray, _: Any) -> LanesArray:
    layout = "C" if array.flags.c_contiguous else "A"
    return LanesArray(COMPLEX if array.dtype == _COMPLEX else REAL, array.ndim, layout)


def _zeros(shape: tuple[int, ...], dtype: np.dtype) -> LaneArray:
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    return LaneArray(shape, dtype, memory, offset=-memory.ctypes.data % _ALIGNMENT)


def real_lanes(*shape: int) -> LaneArray:
    """An array of real lanes, all zero."""
    return _zeros(shape, _REAL)


def complex_lanes(*shape: int) -> LaneArray:
    """An array of complex lanes, all zero."""
    return _zeros(shape, _COMPLEX)


def band_matrix(size: int, band: int) -> LaneArray:
    """A complex matrix that stores only `[i, j]` with `0 <= i - j < band`; touch no others."""
    step = _COMPLEX.itemsize
    return LaneArray(
        (size, size), _COMPLEX, complex_lanes(size * band), 0, ((band - 1) * step, step)
    )


def groups(n_bins: int) -> list[slice]:
    """The bins of each group."""
    return [slice(start, min(start + WIDTH, n_bins)) for start in range(0, n_bins, WIDTH)]


def padded(*shape: int) -> np.ndarray:
    """Plain zeros whose last axis, the bins, is filled up to whole groups, for `lanes_of`."""
    return real_lanes(*shape[:-1], -(-shape[-1] // WIDTH))["real"].reshape(*shape[:-1], -1)


def lanes_of(array: np.ndarray, group: int) -> LaneArray:
    """One group of a `padded` array, without a copy."""
    return array.view(_REAL).view(LaneArray)[..., group]


def to_lanes(array: np.ndarray, axis: int = -2, out: LaneArray | None = None) -> LaneArray:
    """Turn the bins on `axis`, at most `WIDTH` of them, into lanes. Spare lanes are left alone."""
    array = _bins_last(array, axis)
    *shape, n_bins = array.shape
    lanes = (
        _zeros(tuple(shape), _COMPLEX if np.iscomplexobj(array) else _REAL) if out is None else out
    )
    for part in lanes.dtype.names or ():
        lanes[part][..., :n_bins] = getattr(array, part)
    return lanes


def from_lanes(lanes: LaneArray, out: np.ndarray, axis: int = -2) -> None:
    """The reverse of `to_lanes`: fill `out`, whose bins are on `axis`."""
    out = _bins_last(out, axis)
    for part in lanes.dtype.names or ():
        getattr(out, part)[...] = lanes[part][..., : out.shape[-1]]


def _bins_last(array: np.ndarray, axis: int) -> np.ndarray:
    """`np.moveaxis`, without the checks that cost more than a small group's copying."""
    axes = list(range(array.ndim))
    axes.append(axes.pop(axis))
    return array.transpose(axes)
