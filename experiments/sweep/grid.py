"""Expand an experiment and the user's overrides into the settings of each point of its grid."""

import difflib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from inspect import Parameter
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Glob

from ...methods.sawada2007 import CLASSIFIERS
from ..support.settings import Settings, checked, leaves, lookup, replaced, without
from ..trials.plugins import Plugin, is_yaml, named, names
from . import configs

RUN_KEYS = ("output", "overwrite", "resume", "workers", "listen", "baseline")
DECLARATIONS = ("experiment", "grid", "cases", "variants", "example")
SYSTEM_KEYS = ("variant", "method", "classifier", "aligner")  # they choose what separates
ROLES = ("method", "classifier", "aligner", "scene", "metric")
METRICS = ["sir_improvement", "bss_eval", "si_sdr"]  # which a trial computes itself
OWN_ROOM = {"model": "own", "unused": ["talkers.angles", "talkers.sway", "talkers.walk"]}
# Parameters that the sweep fills in.
SUPPLIED = {"method": ("aligner", "truth", "directions"), "classifier": ("seed", "frequencies")}
HYDRAS = re.compile(r"\+*hydra[./]")  # Hydra's own keys, which choose a launcher
MAX_CELLS = 200_000


@dataclass(frozen=True)
class Point:
    """One setting of every axis."""

    settings: Settings
    plugins: dict[str, Plugin]
    chosen: Settings
    """The values that took effect, by key: an ICA method has no use for `aligner`, say."""


class Grid:
    """The product of the axes. Overrides outrank variants, cases and the grid, in turn."""

    def __init__(
        self, overrides: dict[str, list[Any]], functions: dict[str, Callable] | None = None
    ) -> None:
        """`functions` are those given from Python, by name. A key with a leading + may be new."""
        self.functions = dict(functions or {})
        self.launcher = {key: overrides[key] for key in overrides if HYDRAS.match(key)}
        overrides = {key: overrides[key] for key in overrides if key not in self.launcher}
        self.added = [key.lstrip("+") for key in overrides if key.startswith("+")]
        self.overrides = {key.lstrip("+"): _expanded(key, v) for key, v in overrides.items()}
        self.name = str(self._single("experiment", "paper"))
        self._declared = self._declaration()
        self._base = cache(self._base)  # type: ignore[method-assign]
        self.base = base = self._base()
        self.run = {key: self._single(key, base[key]) for key in RUN_KEYS}
        score = self._single("experiment.score", base["experiment"]["score"])
        name = base["experiment"]["name"] or Plugin("experiment", self.name, "").short_name
        title = base["experiment"]["title"] or name
        self.experiment = base["experiment"] | {"name": name, "title": title, "score": score}
        self.presets = {axis: base[f"{axis}s"] for axis in ("case", "variant") if base[f"{axis}s"]}
        axes = {axis: list(presets) for axis, presets in self.presets.items()}
        axes |= {key: v if isinstance(v, list) else [v] for key, v in leaves(base["grid"])}
        self.axes = dict(sorted((axes | self.overrides).items(), key=lambda axis: stage(axis[0])))
        for axis, presets in self.presets.items():
            if unknown := [label for label in self.axes[axis] if label not in presets]:
                raise ValueError(f"unknown {axis} {unknown[0]!r}: use one of {', '.join(presets)}")
        if math.prod(map(len, self.axes.values())) > MAX_CELLS:
            raise ValueError(f"the grid has over {MAX_CELLS} points: sweep fewer values")
        self._known = {*RUN_KEYS, "experiment", "room"}

    def points(self) -> list[Point]:
        """Every point. A key that the user gave must take effect in at least one."""
        rows = product(*self.axes.values())
        points = [self.point(dict(zip(self.axes, row, strict=True))) for row in rows]
        required = list(self.overrides)
        if not {"method", "room", "case", "variant"} & set(required):
            presets = [preset for axis in self.presets.values() for preset in axis.values()]
            required += [key for preset in presets for key, _ in leaves(preset or {})]
        for key in required:
            if not any(key in point.chosen for point in points):
                raise ValueError(self._unknown(key))
        return points

    def point(self, values: Settings, forced: Settings | None = None) -> Point:
        """The settings at these values of the axes."""
        asked = dict(values)
        for axis, presets in self.presets.items():
            asked |= leaves(presets[values[axis]] or {})
        asked |= {key: values[key] for key in self.overrides} | (forced or {})
        groups = {group: str(asked[group]) for group in ("room", "corpus") if group in asked}
        base = self._base(*groups.items())
        if asked.get("scene", base["scene"]) is not None:
            base = base | {"room": OWN_ROOM}
        unused = base["room"].get("unused", [])
        settings = without(base, *RUN_KEYS, *DECLARATIONS, "room.unused", *unused)
        chosen = {key: asked[key] for key in self.presets} | groups
        known = dict(leaves(without(settings, "room.model")))
        self._known.update(known)
        for key, value in asked.items():
            if key in known or (key in self.added and key.partition(".")[0] not in ROLES):
                chosen[key] = _like(known.get(key), value)
                settings = replaced(settings, key, chosen[key])
        plugins = self._plugins(settings, asked, chosen)
        settings = without(settings, *ROLES) | {"method": None, "aligner": None}
        settings |= {slot: plugin.settings for slot, plugin in plugins.items()}
        if "${" in repr(settings):
            settings = configs.resolved(settings)
            for slot, plugin in plugins.items():
                plugins[slot] = replace(plugin, parameters=settings[slot]["parameters"])
        for key in "room.path", "corpus.path":
            if (path := lookup(settings, key)) is not None:
                settings = replaced(settings, key, str(Path(str(path)).expanduser().resolve()))
        return Point(settings, plugins, chosen)

    def _declaration(self) -> Settings | None:
        """What a user's experiment declares, unless it is in a config group."""
        if self.name in configs.options("experiment") and self.name not in self.functions:
            return None
        if is_yaml(self.name):
            return configs.option("experiment", self.name)
        declared = Plugin("experiment", self.name, self.functions.get(self.name, self.name)).code()
        if not isinstance(declared, dict):
            raise ValueError(f"the experiment {self.name} must return a dict of settings")
        return named(declared, self.functions)

    def _base(self, *groups: tuple[str, str]) -> Settings:
        if self._declared is None:
            return configs.composed(("experiment", self.name), *groups)
        if "defaults" in self._declared or isinstance(self._declared.get("room"), str):
            raise ValueError(f"{self.name}: choose the room under `grid`, as `room: anechoic`")
        return configs.merged(configs.composed(("experiment", ""), *groups), self._declared)

    def _plugins(self, settings: Settings, asked: Settings, chosen: Settings) -> dict[str, Plugin]:
        """By role; each metric under `metric NAME`. The method decides which others it takes."""
        found, takes, classifier = {}, {}, settings["classifier"]
        if settings["method"] is not None:
            if classifier in CLASSIFIERS:
                asked = {"method.classifier": classifier} | asked
            found["method"] = self._plugin("method", settings["method"], asked, chosen)
            takes = found["method"].accepted
        if "classifier" in takes and classifier not in (None, *CLASSIFIERS):
            found["classifier"] = self._plugin("classifier", classifier, asked, chosen)
        if "aligner" in takes and (settings["aligner"] or any("aligner." in k for k in asked)):
            name = settings["aligner"] or takes["aligner"].default
            found["aligner"] = self._plugin("aligner", name, asked, chosen)
        for key in {"aligner", "classifier"} - takes.keys():
            chosen.pop(key, None)
        if settings["scene"] is not None:
            found["scene"] = self._plugin("scene", settings["scene"], asked, chosen)
        for name in checked(settings, "metrics", lambda v: isinstance(v, list), "a list, as [a,b]"):
            if name not in METRICS or name in self.functions:
                metric = self._plugin("metric", name, asked, chosen)
                if found.setdefault(f"metric {metric.short_name}", metric) is not metric:
                    raise ValueError(f"two metrics are called {metric.short_name}: rename one")
        return found

    def _plugin(self, role: str, name: Any, asked: Settings, chosen: Settings) -> Plugin:
        """`role.KEY` sets a parameter of all that take it, and `role.NAME.KEY` of one."""
        name = str(name)
        usual = dict(configs.option(role, name))
        plugin = Plugin(role, name, self.functions.get(name, usual.pop("_target_", name)))
        plugin.check_arguments()
        if refused := [key for key in usual if not plugin.takes(key)]:
            raise ValueError(f"{name}.yaml sets {refused[0]!r}, which its target does not take")
        fixed = (p for p in plugin.accepted.values() if p.kind is not p.VAR_KEYWORD)
        needed = {p.name: p.default for p in fixed if p.name not in SUPPLIED.get(role, ())}
        self._known.update(f"{role}.{key}" for key in needed)
        usual = {k: v for k, v in needed.items() if type(v) in (bool, int, float, str)} | usual
        given = dict(usual)
        for prefix in (role, f"{role}.{plugin.short_name}", f"{role}.{name}"):
            for key, value in asked.items():
                owner, _, parameter = key.rpartition(".")
                if owner == prefix and plugin.takes(parameter) and parameter != "aligner":
                    given[parameter] = chosen[key] = value
        for key, default in needed.items():
            if default is Parameter.empty and key not in given:
                raise ValueError(f"{role} {name} needs a value for {key!r}: add {role}.{key}=VALUE")
            if type(default) in (bool, int, float):
                value = given[key] = _like(default, given[key])
                if isinstance(value, str) and "${" not in value:
                    raise ValueError(f"{role}.{key} needs a value like {default}, not {value!r}")
        changed = {key: v for key, v in given.items() if v != usual.get(key, needed.get(key))}
        return replace(plugin, parameters=given, changed=changed)

    def _single(self, key: str, default: Any) -> Any:
        values = self.overrides.pop(key, [default])
        if len(values) != 1:
            raise ValueError(f"{key} cannot be swept: give it one value")
        return values[0]

    def _unknown(self, key: str) -> str:
        if key in ("aligner", "classifier"):
            return f"no method of this sweep takes the setting {key!r}: sawada2007 does"
        known, group = sorted(self._known), key.partition(".")[0]
        if close := difflib.get_close_matches(key, known, 1, 0.8):
            return f"this sweep has no setting {key!r}: did you mean {close[0]}?"
        related = [k for k in known if k.startswith(f"{group}.") or k.endswith(f".{key}")]
        return f"this sweep has no setting {key!r}: it has {', '.join(related or known)}"


def stage(key: str) -> int:
    """0 for the scene, and more for the system. Later stages vary fastest."""
    head = key.partition(".")[0]
    return 1 + SYSTEM_KEYS.index(head) if head in SYSTEM_KEYS else 0


def _expanded(key: str, values: list[Any]) -> list[Any]:
    """Hydra's `glob(*)` stands for the names of a group."""
    if values and isinstance(values[0], Glob):
        values = values[0].filter(list(dict.fromkeys([*names(key), *configs.options(key)])))
    if not values:
        raise ValueError(f"{key} is given no value")
    return values


def _like(default: Any, value: Any) -> Any:
    """Where the default is 6.0, 6 is the same setting."""
    return float(value) if type(default) is float and type(value) is int else value
