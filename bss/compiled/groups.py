"""Arrays of lanes: the bins axis is cut into groups, and a kernel takes one group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numba import config
from numba.extending import typeof_impl

from .lanes import ComplexLanes, LanesArray, RealLanes

PIECE = 1 << 15  # values


class LaneArray(np.ndarray):
    """An array that kernels see as holding lanes. `array["real"]` shows it as plain floats."""

    __numba_array_subtype_dispatch__ = True

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return item.view(np.ndarray) if isinstance(key, str) else item


@typeof_impl.register(LaneArray)
def _array_type(array: LaneArray, _: Any) -> LanesArray:
    kind = ComplexLanes if "imag" in (array.dtype.names or ()) else RealLanes
    layout = "C" if array.flags.c_contiguous else "A"
    return LanesArray(kind(array.dtype[0].shape[0]), array.ndim, layout)


@dataclass(frozen=True)
class Layout:
    """Makes arrays whose lanes hold `width` bins."""

    width: int

    def groups(self, n_bins: int) -> list[slice]:
        """The bins of each group."""
        return [slice(at, min(at + self.width, n_bins)) for at in range(0, n_bins, self.width)]

    def real(self, *shape: int) -> LaneArray:
        """All zero."""
        return self._zeros(shape, ("real",))

    def complex(self, *shape: int) -> LaneArray:
        """All zero."""
        return self._zeros(shape, ("real", "imag"))

    def band_matrix(self, size: int, band: int) -> LaneArray:
        """A complex matrix that stores only `[i, j]` with `0 <= i - j < band`; touch no others."""
        stored = self.complex(size * band)
        steps = (band - 1) * stored.itemsize, stored.itemsize
        return LaneArray((size, size), stored.dtype, stored, 0, steps)

    def padded(self, *shape: int) -> np.ndarray:
        """Plain zeros whose last axis, the bins, is filled up to whole groups, for `view`."""
        return self.real(*shape[:-1], -(-shape[-1] // self.width))["real"].reshape(*shape[:-1], -1)

    def view(self, array: np.ndarray, group: int) -> LaneArray:
        """One group of a `padded` array, without a copy."""
        return array.view([("real", np.float32, self.width)]).view(LaneArray)[..., group]

    def to_lanes(self, array: np.ndarray, axis: int = -2) -> LaneArray:
        """Turn the bins on `axis`, at most `width` of them, into lanes. Spare lanes are zero."""
        array = _bins_last(array, axis)
        lanes = (self.complex if np.iscomplexobj(array) else self.real)(*array.shape[:-1])
        for packed, plain in _pieces(lanes, array):
            packed[...] = plain
        return lanes

    def _zeros(self, shape: tuple[int, ...], parts: tuple[str, ...]) -> LaneArray:
        dtype, alignment = np.dtype([(p, np.float32, self.width) for p in parts]), 4 * self.width
        memory = np.zeros(math.prod(shape) * dtype.itemsize + alignment, np.uint8)
        return LaneArray(shape, dtype, memory, offset=-memory.ctypes.data % alignment)


def _has_wide_registers() -> bool:
    features = config.CPU_FEATURES  # type: ignore[attr-defined]
    return "+avx512f" in (get_host_cpu_features().flatten() if features is None else features)


FIXED = Layout(32)
"""For a kernel whose lanes decide together when to stop: its results depend on the width."""
NATIVE = Layout(32 if _has_wide_registers() else 16)
"""Two vector registers wide, which hides their latency and no more: wider lanes spill."""


def from_lanes(lanes: LaneArray, out: np.ndarray, axis: int = -2) -> None:
    """The reverse of `to_lanes`: fill `out`, whose bins are on `axis`."""
    for packed, plain in _pieces(lanes, _bins_last(out, axis)):
        plain[...] = packed


def _pieces(lanes: LaneArray, array: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Matching views of both, small enough that copying with a transpose stays in the cache."""
    step = max(1, PIECE * len(array) // max(1, array.size))
    for at in range(0, len(array), step):
        for part in lanes.dtype.names or ():
            packed, plain = lanes[part][at : at + step], getattr(array[at : at + step], part)
            yield packed[..., : array.shape[-1]], plain


def _bins_last(array: np.ndarray, axis: int) -> np.ndarray:
    """`np.moveaxis`, without the checks that cost more than a small group's copying."""
    axes = list(range(array.ndim))
    axes.append(axes.pop(axis))
    return array.transpose(axes)
