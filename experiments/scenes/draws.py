"""Settings that may be drawn anew for each combination: `random`, or `interval(LOW,HIGH)`."""

import re
import zlib

import numpy as np

from ..support.settings import Settings, is_number, lookup


def generator(settings: Settings, key: str) -> np.random.Generator:
    """Each setting has its own stream, so that it is the same whatever else a sweep varies."""
    return np.random.default_rng(
        [settings["seed"], settings["combination"], zlib.crc32(key.encode())]
    )


def is_drawn(settings: Settings, key: str) -> bool:
    return isinstance(lookup(settings, key), str)


def values(
    settings: Settings,
    key: str,
    count: int,
    limits: tuple[float, float],
    usual: tuple[float, float],
) -> np.ndarray:
    """`count` numbers within the limits: one repeated, a list, or draws. `random` is `usual`."""
    given = found = lookup(settings, key)
    interval = re.fullmatch(r"interval\(([-\d. ]+),([-\d. ]+)\)", str(given))
    if given == "random" or interval:
        ends = sorted(map(float, interval.groups())) if interval else list(usual)
        found = generator(settings, key).uniform(ends[0], ends[1], count).tolist() + ends
    elif not isinstance(given, list):
        found = [given] * count
    fits = all(is_number(value) and limits[0] <= value <= limits[1] for value in found)
    if not fits or (isinstance(given, list) and len(given) != count):
        each = f"a list of {count} numbers, " * (count > 1)
        hint = "; an experiment sweeps it under `grid`" if isinstance(given, list) else ""
        raise ValueError(
            f"{key} must be a number from {limits[0]:g} to {limits[1]:g} (units are seconds, metres"
            f" and dB), {each}random or interval(LOW,HIGH), not {given}{hint}"
        )
    return np.array(found[:count], float)


def shown(numbers: np.ndarray) -> str:
    """For a column of the results."""
    return " ".join(f"{number:.3g}" for number in numbers)
