"""One loader for every role. Code is named, or given from Python as the function itself."""

import inspect
import random
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module, invalidate_caches, metadata, util
from pathlib import Path
from traceback import format_exception
from typing import Any

import cloudpickle
import numpy as np

from ...align import ALIGNERS
from ...methods.sawada2007 import CLASSIFIERS
from ...separation import METHODS
from ..support.memory import forget, remembered
from ..support.settings import Settings, digest

BUILT_IN = {
    "aligner": {name: f"bss.align:{name}" for name in ALIGNERS},
    "method": {name: f"bss.methods.{target}" for name, target in METHODS.items()},
    "metric": {name: f"bss.metrics.perceptual:{name}" for name in ("stoi", "estoi", "pesq")},
}
ARGUMENTS = {
    "compute": 2,
    "classifier": 2,
    "metric": 3,
    "experiment": 0,
}  # that come before a function's parameters; by default 1
LIBRARIES = {sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")}


@dataclass(frozen=True)
class Plugin:
    """A function, called with its parameters, or a class, made with them and then called."""

    role: str
    name: str
    target: str | Callable[..., Any]
    parameters: Settings = field(default_factory=dict)
    changed: Settings = field(default_factory=dict)
    """The parameters that are not at their defaults."""

    @property
    def code(self) -> Any:
        return self.target if callable(self.target) else load(self.role, self.target)

    @property
    def accepted(self) -> dict[str, inspect.Parameter]:
        """The parameters that can be set."""
        given = 0 if inspect.isclass(self.code) else ARGUMENTS.get(self.role, 1)
        parameters = list(inspect.signature(self.code).parameters.values())[given:]
        return {p.name: p for p in parameters if p.kind is not p.VAR_POSITIONAL}

    @property
    def settings(self) -> Settings:
        target = self.name if callable(self.target) else self.target
        return {"name": self.name, "target": target, "parameters": self.parameters}

    @property
    def short_name(self) -> str:
        """The function's, or the YAML file's."""
        return Path(self.name).stem if is_yaml(self.name) else self.name.rpartition(":")[2]

    def check_arguments(self) -> None:
        count = ARGUMENTS.get(self.role, 1)
        code = partial(self.code.__call__, None) if inspect.isclass(self.code) else self.code
        try:
            inspect.signature(code).bind_partial(*range(count))
        except TypeError:
            raise ValueError(f"{self.role} {self.name} must take {count} arguments") from None

    def takes(self, name: str) -> bool:
        return any(p.name == name or p.kind is p.VAR_KEYWORD for p in self.accepted.values())

    def bind(self, **supplied: Any) -> Any:
        """A function of its role's arguments alone."""
        bound = partial(self.code, **self.parameters | supplied)
        bound = partial(bound()) if inspect.isclass(self.code) else bound
        vars(bound).update(__name__=self.name, oracle=getattr(self.code, "oracle", False))
        return bound


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def named(value: Any, functions: dict[str, Callable]) -> Any:
    """Plain settings, in which each function has become a new name in `functions`."""
    if isinstance(value, dict):
        return {key: named(item, functions) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [named(item, functions) for item in value]
    if not callable(value):
        value = str(value) if isinstance(value, Path) else value
        return value.item() if isinstance(value, np.generic) else value
    name = getattr(getattr(value, "func", value), "__name__", type(value).__name__).strip("<>")
    is_ours = str(getattr(value, "__module__", "")).startswith("bss.")
    reserved = [] if is_ours else [*ALIGNERS, *METHODS, *CLASSIFIERS]
    while name in reserved or functions.setdefault(name, value) is not value:
        name += "_"
    return name


@remembered
def names(role: str) -> dict[str, str]:
    """Name -> target: ours, and the entry points that packages declare in `bss.<role>s`."""
    points = {point.name: point.value for point in metadata.entry_points(group=f"bss.{role}s")}
    return points | BUILT_IN.get(role, {})


@remembered
def load(role: str, target: str) -> Any:
    """`target` is a name, `file.py:name` or `package.module:name`."""
    target = BUILT_IN.get(role, {}).get(target) or names(role).get(target, target)
    place, _, name = target.rpartition(":" if ":" in target else ".")
    if not place or target.endswith(".py"):
        raise ValueError(f"unknown {role} {target!r}: see `bss list`, or give file.py:function")
    code = getattr(import_place(place), name, None)
    if not callable(code):
        raise ValueError(f"{role} {target}: {place} has no function or class called {name!r}")
    if inspect.isclass(code) and "__call__" not in dir(code):
        raise ValueError(f"{role} {target}: give the class a method `__call__`, to do the work")
    return code


@remembered
def import_place(place: str) -> Any:
    """A module by file or by name. Our experiments name theirs from `bss.experiments` on."""
    if place.partition(".")[0] in ("trials", "studies", "presentation") and place[-3:] != ".py":
        place = f"bss.experiments.{place}"
    file = Path(place).resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise ValueError(f"there is no file {file}")
    sys.path.append(str(file.parent if file else Path.cwd()))
    try:
        if file is None:
            return import_module(place)
        spec: Any = util.spec_from_file_location(f"{file.stem}_{digest(str(file))}", file)
        module = sys.modules[spec.name] = util.module_from_spec(spec)
        cloudpickle.register_pickle_by_value(module)  # a fresh worker cannot import it by name
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
        return module
    except (Exception, SystemExit) as error:
        theirs = [line for line in format_exception(error) if __file__ not in line]
        details = "".join(line for line in theirs if "importlib" not in line).strip()
        cause = error if place.startswith("bss.") else f"\n{details}"
        raise ValueError(f"{place} cannot be imported: {cause}") from error


@contextmanager
def isolated() -> Iterator[None]:
    """Read users' modules afresh, and afterwards put back what plug-ins and we have changed."""
    theirs = _take_users_modules()
    path, bytecode = list(sys.path), sys.dont_write_bytecode
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    sys.dont_write_bytecode = True  # a .pyc hides an edit made in the same second
    invalidate_caches()
    forget()
    try:
        yield
    finally:
        _take_users_modules()
        sys.modules.update(theirs)
        sys.path[:], sys.dont_write_bytecode = path, bytecode
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
        forget()


def _take_users_modules() -> dict[str, Any]:
    taken = {}
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        installed = file.startswith(tuple(LIBRARIES)) or "-packages" in file
        if file.endswith(".py") and not installed and name.split(".")[0] not in ("bss", "__main__"):
            taken[name] = sys.modules.pop(name)
    return taken
