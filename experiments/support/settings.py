"""Settings are nested dictionaries, as composed from conf/, addressed by dotted keys."""

import hashlib
import json
import math
from collections.abc import Collection, Iterator
from typing import Any

Settings = dict[str, Any]


def lookup(settings: Settings, key: str) -> Any:
    """The value at a dotted key, or None if there is none."""
    value: Any = settings
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def replaced(settings: Settings, key: str, value: Any) -> Settings:
    """A copy with one dotted key set. Untouched branches are shared, so never edit in place."""
    head, _, rest = key.partition(".")
    return {**settings, head: replaced(settings.get(head) or {}, rest, value) if rest else value}


def without(settings: Settings, *keys: str) -> Settings:
    """A copy that lacks these dotted keys."""
    settings = dict(settings)
    for key in keys:
        head, _, rest = key.partition(".")
        if rest:
            settings[head] = without(settings[head], rest)
        else:
            settings.pop(head, None)
    return settings


def leaves(settings: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every dotted key with its value."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def digest(value: Any) -> str:
    """A short fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def number(settings: Settings, key: str, low: float, high: float, unit: str = "") -> float:
    """The setting, which must be a number in this range."""
    value = lookup(settings, key)
    if not _is_number(value) or not low <= value <= high:
        raise ValueError(
            f"{key} must be from {low:g} to {high:g} {unit}".strip() + f", not {value}"
        )
    return value


def integer(settings: Settings, key: str, low: int, high: int) -> int:
    """The setting, which must be a whole number in this range."""
    value = lookup(settings, key)
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{key} must be a whole number from {low} to {high}, not {value}")
    return value


def numbers(settings: Settings, key: str, count: int) -> list[float]:
    """The setting, which must be a list of this many numbers."""
    values = lookup(settings, key)
    if not isinstance(values, list) or len(values) != count or not all(map(_is_number, values)):
        raise ValueError(
            f"{key} must be a list of {count} numbers, as in '{key}=[...]', not {values}"
        )
    return values


def choice(settings: Settings, key: str, options: Collection[str]) -> str:
    """The setting, which must be one of these names."""
    value = lookup(settings, key)
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{key} must be one of {', '.join(options)}, not {value}")
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)
