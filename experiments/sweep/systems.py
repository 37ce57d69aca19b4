"""Name the systems of a sweep, and choose the one that the others are compared with."""

import re
from collections import Counter
from pathlib import Path

from ..support.settings import leaves
from ..trials.plugins import Plugin
from .grid import SYSTEM_KEYS, Grid, Point


def system_names(grid: Grid, points: list[Point], varying: list[str]) -> list[str | None]:
    """Such as `mine.py:align (width=3)`: with every parameter that is swept or not its default."""
    clashes = Counter(Path(n).name for n in {p.name for at in points for p in at.plugins.values()})

    def named(point: Point) -> str | None:
        variant = point.chosen.get("variant")
        preset = dict(leaves(grid.presets["variant"][variant] or {})) if variant else {}
        parts, details = [variant] if variant else [], []
        roles = [role for role in ("method", "aligner") if role in point.plugins]
        own = point.plugins.get("classifier")
        for role, plugin in _system(point).items():
            is_last = role == roles[-1]
            if plugin is own:
                details.append(Path(plugin.name).name)
            elif role in varying or (role in grid.overrides if variant else is_last):
                short = Path(plugin.name).name
                parts.append(short if clashes[short] == 1 else plugin.name)
            for key, value in plugin.parameters.items():
                pattern = rf"({role}\.(.+\.)?)?{key}"
                keys = {k for k in point.chosen if re.fullmatch(pattern, k)}
                in_variant = keys & preset.keys() and not keys & grid.overrides.keys()
                if (
                    (key in plugin.changed or keys & set(varying))
                    and not in_variant
                    and not (own and key == "classifier")
                ):
                    details.append(
                        value if key == "classifier" else f"{key}={value}".removesuffix(".0")
                    )
        return " + ".join(parts) + f" ({', '.join(details)})" * bool(details) or None

    return [named(point) for point in points]


def default_baseline(points: list[Point], names: list[str | None]) -> str:
    """Posterior, or else the first system: at its defaults, but for settings that all share."""
    changes = {
        name: {(r, k, repr(v)) for r, p in _system(point).items() for k, v in p.changed.items()}
        | {("method", "own", p.name) for r, p in point.plugins.items() if r == "classifier"}
        for name, point in zip(names, points, strict=True)
        if name
    }
    shared = set.intersection(*changes.values()) if changes else set()
    fair = {
        name: "aligner" in point.plugins and point.plugins["aligner"].name == "posterior"
        for name, point in zip(names, points, strict=True)
        if name and changes[name] <= {change for change in shared if change[0] == "method"}
    }
    return max(fair, key=fair.__getitem__, default="")


def _system(point: Point) -> dict[str, Plugin]:
    return {role: plugin for role, plugin in point.plugins.items() if role in SYSTEM_KEYS}
