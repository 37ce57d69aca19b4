"""Expand a study into the settings of each point of its grid."""

import copy
import difflib
import math
import re
from dataclasses import dataclass, replace
from functools import cache
from inspect import Parameter
from itertools import product
from typing import Any

from hydra.core.override_parser.types import Glob

from ...align import ALIGNERS
from ...methods.registry import find_method
from ...methods.sawada2007 import CLASSIFIERS
from ..support.places import tidy
from ..support.schema import FIELDS, RUN_KEYS, convert
from ..support.settings import Settings, leaves, lookup, replaced, without
from ..trials.plugins import ROLES, SWEPT_ROLES, Plugin, names
from ..trials.scoring import METRICS
from . import configs
from .study import Study, Swept, single

SYSTEM_KEYS = ("start", "variant", "method", "classifier", "aligner")  # they leave the scene be
PATH_KEYS = ("room.path", "corpus.path")
OWN_ROOM = {"room": {"model": "own"}, "unused": ["talkers.angles", "talkers.sway", "talkers.walk"]}
HYDRAS = re.compile(r"\+*hydra[./]")  # Hydra's own keys, which choose a launcher
MAX_CELLS = 200_000


@dataclass(frozen=True)
class Point:
    """One setting of every axis."""

    settings: Settings
    plugins: dict[str, Plugin]
    chosen: Settings
    """The values that took effect, by key: an ICA method has no use for `aligner`, say."""
    changed: Settings
    """The settings that are not at their defaults, by key. Paths are as they were typed."""


class Grid:
    """The product of the axes. Overrides outrank all that the experiment declares."""

    def __init__(self, study: Study) -> None:
        self.study, declared = study, study.declared
        self._base = cache(self._base)  # type: ignore[method-assign]
        self.plugin = cache(study.plugin)
        written = [*study.overrides, *dict(declared.entries()), *declared.example]
        self.added = {key.lstrip("+") for key in written if key.startswith("+")}
        self._known = {*RUN_KEYS, "experiment", "room"}
        for key in (key.lstrip("+") for key in written if not HYDRAS.match(key)):
            if not self._is_a_key(key):
                raise ValueError(self._unknown(key, {*FIELDS, *self.added, "grid", "cases"}))

        self.fixed = _plain(declared.settings)
        given = {key: self._axis(key, value) for key, value in _plain(study.overrides).items()}
        self.launcher = {key: given.pop(key) for key in list(given) if HYDRAS.match(key)}
        self.given = dict(given)
        """Every override but the launcher's."""
        usual = dict(leaves(configs.defaults()))
        once = {
            key: convert(key, single(key, given.pop(key, [self.fixed.pop(key, usual[key])])))
            for key in usual
            if key in RUN_KEYS or key.startswith("experiment.")
        }
        self.overrides, self.run = given, {key: once.pop(key) for key in RUN_KEYS}
        self.experiment = {key.partition(".")[2]: value for key, value in once.items()}
        self.experiment["name"] = self.experiment["name"] or Plugin.shortened(study.name)
        self.experiment["title"] = self.experiment["title"] or self.experiment["name"]

        labelled = {"case": declared.cases, "variant": declared.variants}
        self.presets = {
            axis: {label: _plain(preset) for label, preset in presets.items()}
            for axis, presets in labelled.items()
            if presets
        }
        axes = {axis: list(presets) for axis, presets in self.presets.items()}
        for key, value in _plain(declared.grid).items():
            axes[key] = self._axis(key, Swept(value if isinstance(value, list) else [value]))
        self.axes = dict(sorted((axes | self.overrides).items(), key=lambda axis: stage(axis[0])))
        for axis, presets in self.presets.items():
            self.axes[axis] = list(map(str, self.axes[axis]))
            if unknown := [label for label in self.axes[axis] if label not in presets]:
                raise ValueError(f"unknown {axis} {unknown[0]!r}: use one of {', '.join(presets)}")
        if math.prod(map(len, self.axes.values())) > MAX_CELLS:
            raise ValueError(f"the grid has over {MAX_CELLS} points: sweep fewer values")

    def points(self) -> list[Point]:
        """Every point. A key must take effect in one, unless an override took its place."""
        points = self._points()
        effective = {key for point in points for key in point.chosen}
        idle = self._idle(effective)
        if idle and self.overrides:
            study = copy.copy(self.study)
            study.overrides = {}
            try:
                declared = Grid(study)
                idle &= declared._idle({key for at in declared._points() for key in at.chosen})
            except ValueError:  # it needs its overrides
                idle = set()
        for key in [*(key for key in self.overrides if key not in effective), *sorted(idle)]:
            raise ValueError(self._unknown(key, self._known))
        return points

    def example(self) -> Point:
        """The first point, with the changes that the experiment declares for its example."""
        first = {key: axis[0] for key, axis in self.axes.items()}
        return self.point(first, self.study.declared.example)

    def point(self, values: Settings, forced: Settings | None = None) -> Point:
        """The settings at these values of the axes."""
        asked = self.fixed | values
        for axis, presets in self.presets.items():
            asked |= presets[values[axis]]
        asked |= {key: values[key] for key in self.overrides} | _plain(forced or {})
        groups = {group: str(asked[group]) for group in ("room", "corpus") if group in asked}
        usual, theirs = self._base(asked.get("scene") is not None, **groups)
        settings, known = usual, dict(leaves(usual))
        chosen = {key: asked[key] for key in self.presets} | groups
        self._known.update(known)
        for key, value in (theirs | asked).items():
            if key in known or (key in self.added and key.partition(".")[0] not in SWEPT_ROLES):
                chosen[key] = convert(key, value, known.get(key, self.fixed.get(key)))
                settings = replaced(settings, key, chosen[key])
        plugins = self._plugins(settings, asked, chosen)
        settings = without(settings, *SWEPT_ROLES) | {"method": None, "aligner": None}
        settings |= {slot: plugin.settings for slot, plugin in plugins.items()}
        if "${" in repr(settings):
            settings = configs.resolved(settings)
            for slot, plugin in plugins.items():
                plugins[slot] = replace(plugin, parameters=settings[slot]["parameters"])
        plain = leaves(without(settings, *SWEPT_ROLES, *plugins))
        changed = {k: v for k, v in plain if k == "room.model" or (k, v) not in known.items()}
        for key in changed.keys() & PATH_KEYS:
            changed[key] = tidy(changed[key])
            settings = replaced(settings, key, str(self.study.places.find(changed[key])))
        return Point(settings, plugins, chosen, changed)

    def _points(self) -> list[Point]:
        rows = product(*self.axes.values())
        return [self.point(dict(zip(self.axes, row, strict=True))) for row in rows]

    def _idle(self, effective: set[str]) -> set[str]:
        """The keys that the experiment's own file sets in vain."""
        presets = (preset for axis in self.presets.values() for preset in axis.values())
        per_point = {*self.fixed, *self.axes}.union(*presets)
        own = {key.lstrip("+") for key, value in self.study.own.entries() if value is not None}
        parameters = set(filter(_is_a_parameter, _plain(self.study.own.example)))
        in_example = parameters and parameters - self.example().chosen.keys()
        return (own & per_point) - effective | in_example

    def _base(
        self, has_own_scene: bool, room: str = "shoebox", corpus: str = "bundled"
    ) -> tuple[Settings, Settings]:
        """The defaults that apply in a room, and what the user's group files change of them."""
        theirs: Settings = {}
        for group, name in ("corpus", corpus), ("room", room):
            given = self.study.configs.required(group, name)
            theirs |= leaves(given if group in given else {group: given})
        model = str(theirs.pop("room.model", "shoebox"))
        if not (path := configs.CONF / "room" / f"{model}.yaml").is_file():
            raise ValueError(f"the room {room} has the unknown model {model!r}: see `bss list`")
        ours = OWN_ROOM if has_own_scene else configs.read(path)
        theirs = {key: value for key, value in theirs.items() if not key.endswith("unused")}
        if unknown := [key for key in theirs if key not in FIELDS]:
            raise ValueError(self._unknown(unknown[0], set(FIELDS)))
        bundled = {"corpus": configs.read(configs.CONF / "corpus/bundled.yaml")}
        usual = configs.defaults() | bundled | without(ours, "unused")
        usual = without(usual, *RUN_KEYS, "experiment", *ours.get("unused", []))
        return usual, {key: value for key, value in theirs.items() if value != lookup(usual, key)}

    def _plugins(self, settings: Settings, asked: Settings, chosen: Settings) -> dict[str, Plugin]:
        """By role; each metric under `metric NAME`. The method decides which others it takes."""
        found, takes, classifier = {}, {}, settings["classifier"]
        if settings["method"] is not None:
            if classifier in CLASSIFIERS:
                asked = {"method.classifier": classifier} | asked
            found["method"] = self._plugin("method", settings["method"], asked, chosen)
            takes = found["method"].accepted
            if find_method(found["method"].code).finds_talkers and self._inherits_our_aligners():
                del takes["aligner"]  # so `bss sweep method=fullrank` runs it once
        if "classifier" in takes and classifier not in (None, *CLASSIFIERS):
            found["classifier"] = self._plugin("classifier", classifier, asked, chosen)
        if "aligner" in takes and (
            settings["aligner"] or "aligner" in asked or any("aligner." in k for k in asked)
        ):
            name = settings["aligner"] or takes["aligner"].default
            if isinstance(name, str):
                found["aligner"] = self._plugin("aligner", name, asked, chosen)
                chosen |= {"aligner": name} if "aligner" in chosen else {}
        for key in {"aligner", "classifier"} - takes.keys():
            chosen.pop(key, None)
        if settings["scene"] is not None:
            found["scene"] = self._plugin("scene", settings["scene"], asked, chosen)
        for name in settings["metrics"]:
            if name not in METRICS or name in self.study.functions | self.study.targets:
                metric = self._plugin("metric", name, asked, chosen)
                if found.setdefault(f"metric {metric.short_name}", metric) is not metric:
                    raise ValueError(f"two metrics are called {metric.short_name}: rename one")
        return found

    def _inherits_our_aligners(self) -> bool:
        """Whether the method was swapped into an experiment that compares built-in aligners."""
        is_swapped = "method" in self.overrides and "aligner" not in self.overrides
        return is_swapped and set(self.axes.get("aligner", ["none"])) <= ALIGNERS.keys()

    def _plugin(self, role: str, name: str, asked: Settings, chosen: Settings) -> Plugin:
        """`role.KEY` sets a parameter of all that take it, and `role.NAME.KEY` of one."""
        plugin = self.plugin(role, name)
        fixed = (p for p in plugin.accepted.values() if p.kind is not p.VAR_KEYWORD)
        needed = {p.name: p.default for p in fixed if p.name not in ROLES[role].supplied}
        self._known.update(f"{role}.{key}" for key in needed)
        usual = {k: v for k, v in needed.items() if type(v) in (bool, int, float, str)}
        given = usual = usual | plugin.parameters
        for prefix in (role, f"{role}.{plugin.short_name}", f"{role}.{name}"):
            for key, value in asked.items():
                owner, _, parameter = key.rpartition(".")
                if owner == prefix and plugin.takes(parameter) and parameter != "aligner":
                    given, chosen[key] = given | {parameter: value}, value
        for key, default in needed.items():
            if default is Parameter.empty and key not in given:
                raise ValueError(f"{role} {name} needs a value for {key!r}: add {role}.{key}=VALUE")
            if type(default) in (bool, int, float):
                given = given | {key: (value := convert(f"{role}.{key}", given[key], default))}
                if isinstance(value, str) and "${" not in value:
                    raise ValueError(f"{role}.{key} needs a value like {default}, not {value!r}")
        changed = {key: v for key, v in given.items() if v != usual.get(key, needed.get(key))}
        paths = {key: self.study.places.find(str(given[key])) for key in plugin.reads}
        if missing := [key for key, path in paths.items() if not path.is_dir()]:
            raise ValueError(f"{role}.{missing[0]}: {given[missing[0]]} is not a folder")
        return replace(plugin, parameters=given, changed=changed, paths=paths)

    def _axis(self, key: str, value: Any) -> list[Any]:
        """A list is swept, unless the setting is one. `glob(*)` stands for a group's names."""
        depth = (
            FIELDS[key].metadata.get("depth", 0) if key in FIELDS else _depth(self.fixed.get(key))
        )
        values = list(value) if isinstance(value, Swept) or _depth(value) > depth else [value]
        if values and isinstance(values[0], Glob):
            options = [*names(key), *self.study.configs.options(key)]
            values = values[0].filter(list(dict.fromkeys(options)))
        if not values:
            raise ValueError(f"{key} is given no value")
        return values

    def _is_a_key(self, key: str) -> bool:
        """Whether any sweep could have it. A plug-in's parameters are known only at a point."""
        is_setting = key in FIELDS and key != "room.model"
        return (
            _is_a_parameter(key)
            or is_setting
            or key in {*self.added, "room", "corpus", "case", "variant"}
        )

    def _unknown(self, key: str, known: set[str]) -> str:
        if key in ("aligner", "classifier"):
            return f"no method of this sweep takes the setting {key!r}: sawada2007 does"
        if key in RUN_KEYS or (key in FIELDS and key.startswith("experiment.")):
            return f"{key} holds for the whole sweep: set it outside grid, cases and variants"
        start, listed = f"this sweep has no setting {key!r}", sorted(known - {key, "room.model"})
        if key not in _plain(self.study.overrides):
            start = f"{self.study.name}: {start}"
        if close := difflib.get_close_matches(key, listed, 1, 0.8):
            return f"{start}: did you mean {close[0]}?"
        head = key.partition(".")[0]
        if related := [k for k in listed if k.startswith(f"{head}.") or k.endswith(f".{key}")]:
            return f"{start}: it has {', '.join(related)}"
        return f"{start}: see `bss list --settings`, or add one of your own as +{key}"


def stage(key: str) -> int:
    """0 for the scene, and more for the system. Later stages vary fastest."""
    head = key.partition(".")[0]
    return 1 + SYSTEM_KEYS.index(head) if head in SYSTEM_KEYS else 0


def _is_a_parameter(key: str) -> bool:
    return "." in key and key.partition(".")[0] in SWEPT_ROLES


def _plain(layer: Settings) -> Settings:
    return {key.lstrip("+"): value for key, value in layer.items()}


def _depth(value: Any) -> int:
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0
