"""Numba decorators, and the notice that a first run is compiling."""

import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise ValueError("bss's kernels exist only as compiled code: unset NUMBA_DISABLE_JIT")

# Sums may be reordered and fused, but infinities and NaNs keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
_SHARED_STEPS = (
    "align/assignment.py",
    "align/correlation.py",
    "fullrank/covariances.py",
    "fullrank/pooling.py",
)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls: it releases the GIL, and is cached on disk."""
    function.__qualname__ += f"-{_library_digest()}"  # this names the cache file
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the installation nor the user's cache folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


@cache
def _library_digest() -> str:
    """Numba notices a change to a kernel's own file, but not to the steps that it imports."""
    package = Path(__file__).parents[1]
    shared = [*sorted(package.glob("compiled/*.py")), *(package / name for name in _SHARED_STEPS)]
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in shared)):08x}"


def inline(function: Callable[..., Any]) -> Any:
    """Compile a step of a kernel. It counts no references, so it cannot make or return arrays."""
    options: dict[str, Any] = {
        "forceinline": True,
        "_nrt": False,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return numba.njit(**options, **_OPTIONS)(function)


class _FirstCompilation(event.Listener):
    announced = False

    def on_start(self, compilation: event.Event) -> None:
        ours = compilation.data["dispatcher"].py_func.__module__.startswith("bss.")
        if ours and not self.announced:
            self.announced = True
            logging.getLogger("bss").warning("compiling for this machine; later runs skip this")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
