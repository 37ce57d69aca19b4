"""What a sweep is asked to do: a new study, or the one that a results folder stores."""

import logging
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..results import Results
from ..support.places import Places
from ..support.schema import convert
from ..support.settings import Settings
from ..trials.plugins import Plugin, is_yaml, named, split_target
from .configs import Configs
from .declaration import Declaration, declare


class Swept(list):
    """The values of one axis, as against one value that is a list."""


class Study:
    """An experiment's declaration, the user's overrides, and where their code and data are."""

    def __init__(
        self,
        overrides: Settings,
        functions: dict[str, Callable] | None = None,
        config_dir: Path | str | None = None,
        earlier: Results | None = None,
    ) -> None:
        """`functions` are those given from Python, by name."""
        self.overrides, self.functions = dict(overrides), dict(functions or {})
        self.name = str(single("experiment", self.overrides.pop("experiment", "paper")))
        self.earlier = earlier or _stored_at(self.name)
        stored = self.earlier.config if self.earlier else {}
        if "merged" in stored:
            raise ValueError(f"this folder merges {', '.join(stored['merged'])}: name one of them")
        self.places = self.earlier.places if self.earlier else Places()
        for value in [*self.overrides.values(), config_dir]:
            for text in map(str, value if isinstance(value, list) else [value]):
                self.places.prefer_here(text)
                self.places.prefer_here(split_target(text)[0])
        self.configs = Configs(self.places, config_dir or stored.get("config_dir"))
        self.targets: dict[str, str | None] = stored.get("functions", {})
        """Where the functions of the earlier run can be imported from, if they can."""
        self.name = stored.get("source", self.name)
        given = {key.lstrip("+") for key in self.overrides}
        self.overrides = {
            key: self.overrides.get(key.lstrip("+"), Swept(values))
            for key, values in stored.get("overrides", {}).items()
            if key.startswith("+") or key not in given
        } | self.overrides
        if "declaration" in stored:
            self.declared, self.own = Declaration(**stored["declaration"]), Declaration()
        else:
            self.declared, self.own = declare(self._given(), self._experiment)
        for path in self.places.changed_code():
            logging.getLogger("bss").warning("%s has changed since the study ran", path)

    def plugin(self, role: str, name: str) -> Plugin:
        """With the parameters of its YAML file, if it has one."""
        usual = {} if role in ("compute", "experiment") else dict(self.configs.option(role, name))
        target = convert(f"{role}._target_", usual.pop("_target_", name))
        source: Any = self.functions.get(name) or self.targets.get(name, target)
        if source is None:
            raise ValueError(
                f"the function {name} was given from Python, and cannot be imported: give it"
                f" again, to run_sweep or as Results(folder, {{{name!r}: function}})"
            )
        if isinstance(source, str) and (parts := split_target(source))[0].endswith(".py"):
            source = f"{self.places.find(parts[0])}:{parts[1]}"
        plugin = Plugin(role, name, target, source)
        with chdir(self.places.root):
            plugin.check_arguments()
        if refused := [key for key in usual if not plugin.takes(key)]:
            raise ValueError(f"{name} sets {refused[0]!r}, which its target does not take")
        return replace(plugin, parameters=usual)

    def _given(self) -> Settings:
        is_named = self.name in self.configs.options("experiment")
        if self.name not in self.functions and (is_named or is_yaml(self.name)):
            return self._experiment(self.name)
        declared = self.plugin("experiment", self.name).code()
        if not isinstance(declared, dict) or not declared:
            raise ValueError(f"the experiment {self.name} must return a dict of settings")
        return named(declared, self.functions)

    def _experiment(self, name: str) -> Settings:
        return self.configs.required("experiment", name)


def single(key: str, value: Any) -> Any:
    """Of a setting that cannot be swept."""
    values = value if isinstance(value, list) else [value]
    if len(values) != 1:
        raise ValueError(f"{key} cannot be swept: give it one value")
    return values[0]


def _stored_at(name: str) -> Results | None:
    """The results whose config.yaml this is, if it is one."""
    path = Path(name).expanduser()
    is_stored = is_yaml(name) and path.is_file() and b"format_version:" in path.read_bytes()[:200]
    return Results(path.parent) if is_stored else None
