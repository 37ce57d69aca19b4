"""The user's code that a sweep runs: its fingerprints, and the copies that its folder keeps."""

import inspect
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from ..support.places import copy_name, relative
from ..support.settings import digest
from ..trials.imports import finish_lazy_imports, is_users, users_modules
from ..trials.plugins import Plugin
from .study import Study


@dataclass(frozen=True)
class Code:
    """As it was when the sweep began."""

    paths: list[Path]
    copies: dict[str, bytes]
    """By name in the results folder."""
    functions: dict[str, str | None]
    """Those given from Python, with a target to import them from, if they have one."""
    versions: dict[str, str]
    """Of the installed packages that plug-ins come from."""


def gather(study: Study, plugins: Iterable[Plugin]) -> Code:
    """Every file that the plug-ins have imported so far, and every YAML file of the user's."""
    finish_lazy_imports()
    paths = {Path(module.__file__) for module in users_modules().values()} | study.configs.used
    copies, functions, packages = {}, dict(study.targets), set()
    for name, function in study.functions.items():
        functions[name] = _target(function, study)
        if not functions[name] and (text := source(function)):
            copies[f"code/functions/{name}.txt"] = text.encode()
    for code in [*{id(p.code): p.code for p in plugins}.values(), *study.functions.values()]:
        module = _module_name(code).partition(".")[0]
        if module not in ("bss", "__main__") and (file := _file(code)):
            paths.add(file) if is_users(str(file)) else packages.add(module)
    copies |= {copy_name(relative(path, study.places.root)): path.read_bytes() for path in paths}
    owners = metadata.packages_distributions() if packages else {}
    versions = {name: metadata.version(name) for p in packages for name in owners.get(p, [])}
    return Code(sorted(paths), copies, functions, versions)


def fingerprint(plugin: Plugin) -> str:
    """Of its source, the file around it, and any values that it was made with in Python."""
    code, file = plugin.code, _file(plugin.code)
    texts = source(code), file.read_text("latin-1") if file else ""
    state = [cell.cell_contents for cell in getattr(code, "__closure__", None) or ()]
    if code is not _definition(code):
        state += [getattr(code, name, None) for name in ("args", "keywords", "__dict__")]
    return digest([[text.splitlines() for text in texts], repr(state)])


def source(code: Any) -> str:
    """Empty if Python no longer has it."""
    with suppress(OSError, TypeError):
        return inspect.getsource(_definition(code))
    return ""


def _target(function: Any, study: Study) -> str | None:
    module, name, file = _module_name(function), getattr(function, "__name__", ""), _file(function)
    scope = getattr(function, "__globals__", None) or vars(sys.modules.get(module, sys))
    if not file or module == "__main__" or scope.get(name) is not function:
        return None
    if "." in module or not is_users(str(file)):
        return f"{module}:{name}"
    return f"{study.places.adopt(file)}:{name}"


def _definition(code: Any) -> Any:
    """The function or class behind a partial or an instance."""
    code = getattr(code, "func", code)
    return code if inspect.isroutine(code) or inspect.isclass(code) else type(code)


def _module_name(code: Any) -> str:
    return str(getattr(_definition(code), "__module__", ""))


def _file(code: Any) -> Path | None:
    definition = _definition(code)
    function = definition.__call__ if inspect.isclass(definition) else inspect.unwrap(definition)
    file = getattr(function, "__globals__", {}).get("__file__")
    return Path(file).absolute() if file and Path(file).is_file() else None
