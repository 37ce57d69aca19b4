"""Find aligners and methods: ours by name, and a user's by file, module or entry point."""

import ast
import hashlib
import inspect
import sys
import sysconfig
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

from ...align import ALIGNERS, find_aligner
from ...separation import METHODS, find_method
from ..support.memory import remembered
from ..support.settings import digest

BUILT_IN: dict[str, tuple[Collection[str], Callable[[str], Any]]] = {
    "aligner": (ALIGNERS, find_aligner),
    "method": (METHODS, find_method),
}
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
PACKAGE = __name__.partition(".")[0]


@dataclass(frozen=True)
class Plugin:
    """A function, called with its parameters, or a class, made with them and then called."""

    code: Callable[..., Any]
    fingerprint: str = ""
    """Changes with a user's source files. Empty for ours."""

    @property
    def oracle(self) -> bool:
        """Whether it asks for the true sources."""
        return getattr(self.code, "oracle", False)

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """Those that can be set."""
        parameters = list(inspect.signature(self.code).parameters.values())
        parameters = parameters if inspect.isclass(self.code) else parameters[1:]
        return {p.name: p for p in parameters if p.kind is not p.VAR_POSITIONAL}

    def takes(self, name: str) -> bool:
        """Whether it has this parameter, or takes any."""
        parameters = self.parameters
        return name in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())

    def bind(self, name: str, parameters: dict[str, Any]) -> Callable[..., Any]:
        """A function of the bins or the task alone."""
        bound = partial(self.code, **parameters)
        if inspect.isclass(self.code):
            bound = partial(bound())
        vars(bound).update(__name__=name, oracle=self.oracle)
        return bound


@remembered
def entry_points(kind: str) -> dict[str, str]:
    """Name -> target, for what installed packages declare in `bss.aligners` or `bss.methods`."""
    points = metadata.entry_points(group=f"bss.{kind}s")
    return {point.name: f"{point.module}:{point.attr}" for point in points}


@remembered
def load(kind: str, target: str) -> Plugin:
    """`kind` is aligner or method; `target` is a name, `file.py:name` or `package.module:name`."""
    names, find = BUILT_IN[kind]
    if target in names:
        return Plugin(find(target))
    target = entry_points(kind).get(target, target)
    place, _, name = target.rpartition(":" if ":" in target else ".")
    if not place or target.endswith(".py"):
        raise ValueError(
            f"unknown {kind} {target!r}: use one of {', '.join([*names, *entry_points(kind)])},"
            " or name your own as file.py:function (`bss list` shows all)"
        )
    if place.endswith(".py") and not Path(place).is_file():
        raise ValueError(f"{kind} {target}: there is no file {Path(place).resolve()}")
    try:
        module, fingerprint = _import(place)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{kind} {target} cannot be imported: {describe(error)}") from None
    code = getattr(module, name, None)
    if not callable(code):
        raise ValueError(f"{kind} {target}: {place} has no function or class called {name!r}")
    if inspect.isclass(code) and "__call__" not in dir(code):
        raise ValueError(f"{kind} {target}: give the class a method `__call__`, to do the work")
    return Plugin(code, fingerprint)


def describe(error: BaseException) -> str:
    """An error in one line, with the last place in a user's code that it passed."""
    ours = Path(inspect.getfile(find_method)).parent, Path(__file__).parents[1]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if path.is_file() and not _is_installed(path) and not any(map(path.is_relative_to, ours)):
            return f"{type(error).__name__}: {error} ({path.name}, line {frame.lineno})"
    return str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"


@remembered
def _import(place: str) -> tuple[Any, str]:
    """A module by file or by name, and the fingerprint of its sources."""
    if place.partition(".")[0] == PACKAGE and not place.endswith(".py"):
        return import_module(place), ""
    sys.dont_write_bytecode = True  # a .pyc hides an edit made in the same second
    file = Path(place).resolve() if place.endswith(".py") else None
    folder = str(file.parent if file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if file is None:
        return import_module(place), _fingerprint(_sources(place.partition(".")[0]))
    spec: Any = util.spec_from_file_location(f"{file.stem}_{digest(str(file))}", file)
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    fingerprint = _fingerprint([file])
    spec.loader.exec_module(module)
    return module, fingerprint


def _fingerprint(files: list[Path]) -> str:
    """Of these files and of all they import. An installed library counts by its date."""
    marks, seen, queue = [], set(), list(files)
    while queue:
        if (path := queue.pop()) in seen:
            continue
        seen.add(path)
        source = path.read_bytes()
        marks.append(hashlib.sha256(source).hexdigest())
        for name in _imports(source) - {PACKAGE, "__main__", *sys.stdlib_module_names}:
            origin = Path(getattr(util.find_spec(name), "origin", None) or "")
            if _is_installed(origin):
                marks.append(f"{name} {origin.stat().st_mtime_ns}")
            else:
                queue += _sources(name)
    return digest(sorted(marks))


def _is_installed(path: Path) -> bool:
    libraries = {"site-packages", "dist-packages"}
    return path.is_relative_to(STANDARD_LIBRARY) or not libraries.isdisjoint(path.parts)


def _sources(name: str) -> list[Path]:
    """The file of a top-level module, or all files of a package."""
    spec = util.find_spec(name)
    if spec and spec.submodule_search_locations:
        return [path for top in spec.submodule_search_locations for path in Path(top).rglob("*.py")]
    return [Path(spec.origin)] if spec and spec.has_location and spec.origin else []


def _imports(source: bytes) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # a compiled extension, or a file that nothing can import
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    return {name.partition(".")[0] for name in names}
