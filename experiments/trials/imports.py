"""Users' modules, kept apart from the caller's and from those of other studies."""

import random
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import invalidate_caches
from types import LazyImportType
from typing import Any

import numpy as np

from ..support.memory import forget

LIBRARIES = {sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")}


@dataclass
class Imports:
    """The users' modules that one study has imported, and the folders that it takes them from."""

    modules: dict[str, Any] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """These stand in for the caller's, so that no study gets another's module of one name."""
        theirs, path, bytecode = _take_users_modules(), list(sys.path), sys.dont_write_bytecode
        sys.modules.update(self.modules)
        sys.path.extend(self.folders)
        sys.dont_write_bytecode = True  # a .pyc hides an edit made in the same second
        try:
            with _own_generators():
                yield
        finally:
            self.modules = _take_users_modules()
            self.folders = [folder for folder in dict.fromkeys(sys.path) if folder not in path]
            sys.modules.update(theirs)
            sys.path[:], sys.dont_write_bytecode = path, bytecode


@contextmanager
def isolated() -> Iterator[None]:
    """Read users' files afresh, and afterwards put back what plug-ins and we have changed."""
    invalidate_caches()
    forget()
    try:
        with Imports().in_place():
            yield
    finally:
        forget()


@contextmanager
def _own_generators() -> Iterator[None]:
    """The caller's global random generators go on afterwards as if nothing had been drawn."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def users_modules() -> dict[str, Any]:
    """Those that are loaded and not installed, by name."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if is_users(str(getattr(module, "__dict__", {}).get("__file__")))
        and name.split(".")[0] not in ("bss", "__main__", "__mp_main__")
    }


def finish_lazy_imports() -> None:
    """Load what users' modules import lazily, so that `users_modules` has that too."""
    done: set[str] = set()
    while new := users_modules().keys() - done:
        done |= new
        for value in [value for name in new for value in vars(sys.modules[name]).values()]:
            if isinstance(value, LazyImportType):
                with suppress(ImportError):  # the plug-in may never need it
                    value.resolve()


def is_users(file: str) -> bool:
    return file.endswith(".py") and not (file.startswith(tuple(LIBRARIES)) or "-packages" in file)


def _take_users_modules() -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in users_modules()}
