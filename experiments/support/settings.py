"""Settings are nested dictionaries, as composed from conf/, addressed by dotted keys."""

import hashlib
import json
import math
from collections.abc import Callable, Collection, Iterator
from typing import Any

Settings = dict[str, Any]


def lookup(settings: Settings, key: str) -> Any:
    value: Any = settings
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def replaced(settings: Settings, key: str, value: Any) -> Settings:
    """A copy with one dotted key set. Untouched branches are shared, so never edit in place."""
    head, _, rest = key.partition(".")
    return {**settings, head: replaced(settings.get(head) or {}, rest, value) if rest else value}


def without(settings: Settings, *keys: str) -> Settings:
    settings = dict(settings)
    for key in keys:
        head, _, rest = key.partition(".")
        if rest:
            settings[head] = without(settings[head], rest)
        else:
            settings.pop(head, None)
    return settings


def leaves(settings: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def digest(value: Any) -> str:
    """A short fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def number(settings: Settings, key: str, low: float, high: float, unit: str = "") -> float:
    wanted = f"from {low:g} to {high:g} {unit}".strip()
    return checked(settings, key, lambda v: is_number(v) and low <= v <= high, wanted)


def integer(settings: Settings, key: str, low: int, high: int) -> int:
    wanted = f"a whole number from {low} to {high}"
    return checked(settings, key, lambda v: type(v) is int and low <= v <= high, wanted)


def numbers(settings: Settings, key: str, count: int) -> list[float]:
    wanted = f"a list of {count} numbers, as in '{key}=[...]'"
    checked(settings, key, lambda v: isinstance(v, list) and len(v) == count, wanted)
    return checked(settings, key, lambda v: all(map(is_number, v)), wanted)


def flag(settings: Settings, key: str) -> bool:
    return checked(settings, key, lambda v: type(v) is bool, "true or false")


def choice(settings: Settings, key: str, options: Collection[str]) -> str:
    return checked(settings, key, lambda v: v in list(options), f"one of {', '.join(options)}")


def checked(settings: Settings, key: str, test: Callable[[Any], bool], wanted: str) -> Any:
    """The setting, which must pass the test."""
    if not test(value := lookup(settings, key)):
        raise ValueError(f"{key} must be {wanted}, not {value}")
    return value


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)
