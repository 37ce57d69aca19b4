"""One loader for every role. Code is named, or given from Python as the function itself."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module, metadata, util
from pathlib import Path
from traceback import format_exception
from typing import Any

import cloudpickle
import numpy as np

from ...align import ALIGNERS
from ...checks import signature
from ...methods.registry import METHODS
from ...methods.sawada2007 import CLASSIFIERS
from ..support.memory import remembered
from ..support.settings import Settings, digest


@dataclass(frozen=True)
class Role:
    """A kind of plug-in."""

    arguments: int = 1
    """How many come before a function's parameters."""
    supplied: tuple[str, ...] = ()
    """Parameters that the sweep fills in."""
    built_in: dict[str, str] = field(default_factory=dict)


ROLES = {
    "method": Role(
        supplied=("aligner", "truth", "directions"),
        built_in={name: f"bss.methods.{each.module}:{name}" for name, each in METHODS.items()},
    ),
    "classifier": Role(2, supplied=("seed", "frequencies")),
    "aligner": Role(built_in={name: f"bss.align:{name}" for name in ALIGNERS}),
    "scene": Role(),
    "metric": Role(
        3, built_in={name: f"bss.metrics.perceptual:{name}" for name in ("stoi", "estoi", "pesq")}
    ),
    "compute": Role(2),
    "experiment": Role(0),
}
SWEPT_ROLES = ("method", "classifier", "aligner", "scene", "metric")  # settings give parameters


@dataclass(frozen=True)
class Plugin:
    """A function, called with its parameters, or a class, made with them and then called."""

    role: str
    name: str
    target: str
    """As the user wrote it."""
    source: str | Callable[..., Any]
    """The target where it is now, or the function itself."""
    parameters: Settings = field(default_factory=dict)
    changed: Settings = field(default_factory=dict)
    """The parameters that are not at their defaults."""
    paths: dict[str, Path] = field(default_factory=dict)
    """Where the files are that it `reads`."""

    @property
    def code(self) -> Any:
        return self.source if callable(self.source) else load(self.role, self.source)

    @property
    def is_oracle(self) -> bool:
        return bool(getattr(self.code, "oracle", False))

    @property
    def reads(self) -> tuple[str, ...]:
        """The parameters that name files, if the outputs are read from those and not computed."""
        return getattr(self.code, "reads_outputs_from", ())

    @property
    def is_ours(self) -> bool:
        """Whether bss knows all that its result depends on."""
        return str(getattr(self.code, "__module__", "")).startswith("bss.") and not self.reads

    @property
    def accepted(self) -> dict[str, inspect.Parameter]:
        """The parameters that can be set."""
        given = 0 if inspect.isclass(self.code) else ROLES[self.role].arguments
        parameters = list(signature(self.code).parameters.values())[given:]
        return {p.name: p for p in parameters if p.kind is not p.VAR_POSITIONAL}

    @property
    def settings(self) -> Settings:
        return {"name": self.name, "target": self.target, "parameters": self.parameters}

    @property
    def short_name(self) -> str:
        return self.shortened(self.name)

    @staticmethod
    def shortened(name: str) -> str:
        """The function's name, or the YAML file's."""
        return Path(name).stem if is_yaml(name) else name.rpartition(":")[2]

    def check_arguments(self) -> None:
        count = ROLES[self.role].arguments
        code = partial(self.code.__call__, None) if inspect.isclass(self.code) else self.code
        try:
            signature(code).bind_partial(*range(count))
        except TypeError:
            raise ValueError(f"{self.role} {self.name} must take {count} arguments") from None

    def takes(self, name: str) -> bool:
        return any(p.name == name or p.kind is p.VAR_KEYWORD for p in self.accepted.values())

    def bind(self, **supplied: Any) -> Any:
        """A function of its role's arguments alone."""
        bound = partial(self.code, **self.parameters | self.paths | supplied)
        bound = partial(bound()) if inspect.isclass(self.code) else bound
        vars(bound).update(__name__=self.name, oracle=self.is_oracle)
        return bound


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def named(value: Any, functions: dict[str, Callable]) -> Any:
    """Plain settings, in which each function has become a new name in `functions`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: named(item, functions) for key, item in value.items()}
    if isinstance(value, Set):
        raise ValueError(f"a set has no order: give a list in place of {value}")
    if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not callable(value):
        return [named(item, functions) for item in value]
    if not callable(value):
        if not isinstance(value, str | int | float | Path | None):
            raise ValueError(f"a setting must be a number, text, list or function, not {value!r}")
        return str(value) if isinstance(value, Path) else value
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
    return points | ROLES.get(role, Role()).built_in


def split_target(target: str) -> tuple[str, str]:
    """The file or module, and the name in it."""
    place, _, name = target.rpartition(":" if ":" in target else ".")
    return place, name


@remembered
def load(role: str, target: str) -> Any:
    """`target` is a name, `file.py:name` or `package.module:name`."""
    target = ROLES[role].built_in.get(target) or names(role).get(target, target)
    place, name = split_target(target)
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
    file = Path(place).absolute() if place.endswith(".py") else None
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
