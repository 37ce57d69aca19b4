"""Describe the systems of a sweep, and choose the one that the others are compared with."""

from collections import Counter
from pathlib import Path

from ..support.settings import digest
from ..system import System
from ..trials.plugins import Plugin
from .code import fingerprint
from .grid import SYSTEM_KEYS, Grid, Point


def describe(grid: Grid, points: list[Point], varying: list[str]) -> list[System | None]:
    """The system at each point, if anything is separated there."""
    clashes = Counter(Path(n).name for n in {p.name for at in points for p in at.plugins.values()})

    def system_at(point: Point) -> System:
        variant, plugins = point.chosen.get("variant"), _plugins(point)
        by_variant = grid.presets["variant"][variant].keys() if variant else set()
        parts, details = [variant] if variant else [], {}
        last = "aligner" if "aligner" in plugins else "method"
        for role, plugin in plugins.items():
            short = Path(plugin.name).name
            if role == "classifier":
                details[role] = short
            elif role in varying or (role in grid.overrides if variant else role == last):
                parts.append(short if clashes[short] == 1 else plugin.name)
            for key, value in plugin.parameters.items():
                prefixes = (
                    "",
                    f"{role}.",
                    f"{role}.{plugin.short_name}.",
                    f"{role}.{plugin.name}.",
                )
                keys = point.chosen.keys() & {prefix + key for prefix in prefixes}
                is_notable = key in plugin.changed or keys & set(varying)
                if not is_notable or (keys & by_variant and not keys & grid.overrides.keys()):
                    continue
                if key != "classifier":
                    details[f"{role}.{key}"] = f"{key}={value}".removesuffix(".0")
                elif "classifier" not in plugins:
                    details[f"{role}.{key}"] = value
        own = [fingerprint(plugin) for plugin in plugins.values() if not plugin.is_ours]
        return System(
            parts,
            details,
            {role: plugin.settings for role, plugin in plugins.items()},
            oracle=any(plugin.is_oracle for plugin in plugins.values()),
            at_defaults=not _changes(point),
            reads_files=bool(plugins["method"].reads),
            code=digest(own) if own else None,
        )

    return [system_at(point) if "method" in point.plugins else None for point in points]


def default_baseline(points: list[Point], systems: list[System | None]) -> str:
    """Posterior, or else the first system: at its defaults, but for settings that all share."""
    at = {system.name: point for system, point in zip(systems, points, strict=True) if system}
    changes = {name: _changes(point) for name, point in at.items()}
    shared = set.intersection(*changes.values()) if changes else set()
    fair = {
        name: "aligner" in point.plugins and point.plugins["aligner"].name == "posterior"
        for name, point in at.items()
        if changes[name] <= {change for change in shared if change[0] == "method"}
    }
    return max(fair, key=fair.__getitem__, default="")


def _changes(point: Point) -> set[tuple[str, str, str]]:
    """(role, key, value) of all that departs from the defaults."""
    changes = {
        (role, key, repr(value))
        for role, plugin in _plugins(point).items()
        for key, value in plugin.changed.items()
        if not plugin.reads
    }
    own = point.plugins.get("classifier")
    return changes | ({("method", "classifier", own.name)} if own else set())


def _plugins(point: Point) -> dict[str, Plugin]:
    return {role: plugin for role, plugin in point.plugins.items() if role in SYSTEM_KEYS}
