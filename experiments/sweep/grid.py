"""Expand an experiment and the user's overrides into the settings of each point of its grid."""

import difflib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ..results import SCORES
from ..support.settings import Settings, choice, leaves, replaced, without
from ..trials import plugins
from . import configs

RUN_KEYS = ("output", "overwrite", "workers", "listen", "baseline")
DECLARATIONS = ("experiment", "grid", "cases", "variants", "example")
PRESETS = {"case": "cases", "variant": "variants"}
SYSTEM_KEYS = ("variant", "method", "classifier", "aligner")
SUPPLIED = ("aligner", "truth", "directions")  # parameters of a method that the sweep fills in
MAX_CELLS = 200_000


@dataclass(frozen=True)
class Point:
    """One setting of every axis."""

    settings: Settings
    chosen: dict[str, Any]
    """The values that took effect, by key: an ICA method has no use for `aligner`, say."""


class Grid:
    """The product of the axes. The command line outranks variants, cases and the grid, in turn."""

    def __init__(self, overrides: dict[str, list[Any]]) -> None:
        self.overrides = dict(overrides)
        self.name = str(self._single("experiment", "paper"))
        base = configs.composed(("experiment", self.name))
        self.run = {key: self._single(key, base[key]) for key in RUN_KEYS}
        self.experiment: Settings = base["experiment"]
        if (score := self._single("experiment.score", None)) is not None:
            self.experiment = self.experiment | {"score": choice({"score": score}, "score", SCORES)}
        self.example: Settings = base["example"]
        self._presets = {axis: base[key] for axis, key in PRESETS.items() if base[key]}
        self.axes = {axis: list(presets) for axis, presets in self._presets.items()}
        self.axes |= {key: _listed(values) for key, values in leaves(base["grid"])}
        self.axes |= self.overrides
        self.axes = {key: self.axes[key] for key in sorted(self.axes, key=_stage)}
        for axis, presets in self._presets.items():
            if unknown := [label for label in self.axes[axis] if label not in presets]:
                raise ValueError(f"unknown {axis} {unknown[0]!r}: use one of {', '.join(presets)}")
        if math.prod(map(len, self.axes.values())) > MAX_CELLS:
            raise ValueError(f"the grid has over {MAX_CELLS} points: sweep fewer values")
        self._known: set[str] = set()

    def points(self) -> list[Point]:
        """Every point. A key that the user gave must take effect in at least one."""
        rows = product(*self.axes.values())
        points = [self.point(dict(zip(self.axes, row, strict=True))) for row in rows]
        required = list(self.overrides)
        if not {"method", "room", *PRESETS} & set(required):
            presets = [preset for axis in self._presets.values() for preset in axis.values()]
            required += [key for preset in presets for key, _ in leaves(preset or {})]
        used = {key for point in points for key in point.chosen}
        for key in required:
            if key not in used:
                raise ValueError(self._unknown(key))
        return points

    def point(self, values: dict[str, Any], forced: Settings | None = None) -> Point:
        """The settings at these values of the axes."""
        asked = dict(values)
        for axis, presets in self._presets.items():
            asked |= leaves(presets[values[axis]] or {})
        asked |= {key: values[key] for key in self.overrides} | (forced or {})
        groups = {group: asked[group] for group in ("room", "corpus") if group in asked}
        base = configs.composed(
            ("experiment", self.name), *((g, str(n)) for g, n in groups.items())
        )
        unused = base["room"].get("unused", [])
        settings = without(base, *RUN_KEYS, *DECLARATIONS, "room.unused", *unused)
        chosen = {key: asked[key] for key in self._presets} | groups
        known = dict(leaves(without(settings, "room.model")))
        self._known.update(known)
        for key, value in asked.items():
            if key in known:
                chosen[key] = _like(known[key], value)
                settings = replaced(settings, key, chosen[key])
        settings = self._with_system(settings, asked, chosen)
        if "${" in repr(settings):
            settings = configs.resolved(settings)
        for group in {"room", "corpus"} & settings.keys():
            if (path := settings[group].get("path")) is not None:
                settings = replaced(
                    settings, f"{group}.path", str(Path(str(path)).expanduser().resolve())
                )
        return Point(settings, chosen)

    def _with_system(self, settings: Settings, asked: Settings, chosen: Settings) -> Settings:
        """Replace the names of method and aligner by what they stand for."""
        method = aligner = None
        takes: Any = ()
        if settings["method"] is not None:
            method = self._choice("method", settings["method"], asked, chosen)
            takes = plugins.load("method", method["target"]).parameters
            if settings["classifier"] is not None and "classifier" in takes:
                method["parameters"] |= configs.option("classifier", str(settings["classifier"]))
        if "aligner" in takes:
            name = settings["aligner"]
            if name is None and any(key.startswith("aligner.") for key in asked):
                name = takes["aligner"].default
            aligner = None if name is None else self._choice("aligner", name, asked, chosen)
        for key in {"aligner", "classifier"} - set(takes):
            chosen.pop(key, None)
        return without(settings, "classifier") | {"method": method, "aligner": aligner}

    def _choice(self, kind: str, name: Any, asked: Settings, chosen: Settings) -> Settings:
        name = str(name)
        given = dict(configs.option(kind, name)) if name in configs.options(kind) else {}
        target = given.pop("_target_", name)
        plugin = plugins.load(kind, target)
        for key in given:
            if not plugin.takes(key):
                raise ValueError(f"{kind}/{name}.yaml sets {key!r}, which {target} does not take")
        for key, value in _under(kind, asked):
            if plugin.takes(key) and key != "aligner":
                given[key] = chosen[f"{kind}.{key}"] = value
        for key, parameter in plugin.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD or (kind == "method" and key in SUPPLIED):
                continue
            self._known.add(f"{kind}.{key}")
            if parameter.default is parameter.empty and key not in given:
                raise ValueError(f"{kind} {name} needs a value for {key!r}: add {kind}.{key}=VALUE")
            if type(parameter.default) in (bool, int, float, str):
                given[key] = _like(parameter.default, given.get(key, parameter.default))
                numeric = not isinstance(parameter.default, str)
                if numeric and isinstance(given[key], str) and "${" not in given[key]:
                    raise ValueError(
                        f"{kind}.{key} needs a value like {parameter.default}, not {given[key]!r}"
                    )
        return {"name": name, "target": target, "parameters": given}

    def _single(self, key: str, default: Any) -> Any:
        values = self.overrides.pop(key, [default])
        if len(values) > 1:
            raise ValueError(f"{key} cannot be swept: give it one value")
        return values[0]

    def _unknown(self, key: str) -> str:
        if key in ("aligner", "classifier"):
            return f"no method of this sweep takes the setting {key!r}: sawada2007 does"
        known = sorted({*self._known, *RUN_KEYS, "experiment", "room"})
        close = difflib.get_close_matches(key, known, 1, 0.8)
        group = key.partition(".")[0]
        related = [k for k in known if k.startswith(f"{group}.") or k.endswith(f".{key}")]
        if close:
            return f"this sweep has no setting {key!r}: did you mean {close[0]}?"
        return f"this sweep has no setting {key!r}: it has {', '.join(related or known)}"


def is_system_key(key: str) -> bool:
    """Whether a key chooses what separates, rather than what is separated."""
    return key.partition(".")[0] in SYSTEM_KEYS


def _stage(key: str) -> int:
    """Later stages vary fastest, so that neighbouring cells share their earlier ones."""
    return SYSTEM_KEYS.index(key.partition(".")[0]) if is_system_key(key) else -1


def _under(prefix: str, values: Settings) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if key.startswith(f"{prefix}."):
            yield key.removeprefix(f"{prefix}."), value


def _like(default: Any, value: Any) -> Any:
    """Where the default is 6.0, 6 is the same setting."""
    return float(value) if type(default) is float and type(value) is int else value


def _listed(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]
