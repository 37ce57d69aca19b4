"""What an experiment declares, as layers of dotted keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from ..support.settings import Settings, leaves

LABELLED = ("cases", "variants")


@dataclass(frozen=True)
class Declaration:
    """Variants outrank cases, the grid and plain settings, in turn. A key with a + may be new."""

    settings: Settings = field(default_factory=dict)
    grid: Settings = field(default_factory=dict)
    cases: dict[str, Settings] = field(default_factory=dict)
    variants: dict[str, Settings] = field(default_factory=dict)
    example: Settings = field(default_factory=dict)

    @classmethod
    def parse(cls, given: Settings) -> Declaration:
        """From a file's or a function's dict, whose keys may be nested or dotted."""
        parts: dict[str, Any] = {}
        for part in LABELLED:
            presets = _mapping(part, given.get(part))
            parts[part] = {str(k): _flat(f"{part}: {k}", v) for k, v in presets.items()}
        parts |= {part: _flat(part, given.get(part)) for part in ("grid", "example")}
        settings = _flat("", {key: value for key, value in given.items() if key not in parts})
        if twice := [key for key in settings if key in parts["grid"] and key[0] != "+"]:
            raise ValueError(f"{twice[0]} is given twice, once in the grid and once outside it")
        return cls(settings, **parts)

    def over(self, parent: Declaration) -> Declaration:
        """The parent's layers, with our changes."""
        parts = {f.name: getattr(parent, f.name) | getattr(self, f.name) for f in fields(self)}
        for part in LABELLED:
            inherited = getattr(parent, part)
            parts[part] = {k: inherited.get(k, {}) | preset for k, preset in parts[part].items()}
        replaced = self.settings.keys() - self.grid.keys()  # one value, in place of an axis
        parts["grid"] = {key: axis for key, axis in parts["grid"].items() if key not in replaced}
        return Declaration(**parts)

    def entries(self) -> Iterator[tuple[str, Any]]:
        """Of every layer but the example."""
        for layer in self.settings, self.grid, *self.cases.values(), *self.variants.values():
            yield from layer.items()


def declare(
    given: Settings, find: Callable[[str], Settings], within: tuple[str, ...] = ()
) -> tuple[Declaration, Declaration]:
    """All that applies, and the file's own part.

    Its `defaults` may name other experiments to `find`, and choose groups as Hydra's list does.
    """
    inherited, own = Declaration(), Declaration.parse(given)
    entries = own.settings.pop("defaults", [])
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict):
            choices = {key.removeprefix("override ").lstrip("/"): v for key, v in entry.items()}
            inherited = Declaration(choices).over(inherited)
        elif (name := str(entry).removeprefix("/experiment/")) in within:
            raise ValueError(f"the experiment {name} is among its own defaults")
        elif name != "_self_":
            inherited = declare(find(name), find, (*within, name))[0].over(inherited)
    return own.over(inherited), own


def _mapping(where: str, value: Any) -> Settings:
    if not isinstance(value, dict | None):
        raise ValueError(f"`{where}` must hold lines of the form `key: value`, not {value!r}")
    return value or {}


def _flat(where: str, value: Any) -> Settings:
    """A room's model is its name in the group."""
    flat = {}
    for key, item in leaves(_mapping(where, value)):
        if (key := "room" if key == "room.model" else key) in flat:
            raise ValueError(f"{key} is given twice, once with dots and once nested")
        flat[key] = item
    return flat
