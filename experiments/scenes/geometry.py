"""Where the microphones and the talkers stand. Azimuths run anticlockwise from the x axis."""

from typing import Any

import numpy as np

from ..support.settings import Settings, choice, integer, is_number, number, numbers
from . import draws

PAPER_ANGLES = [70.0, 150.0, 245.0, 315.0]
APART = 20.0  # degrees between talkers at random azimuths, at least


def microphone_count(settings: Settings) -> int:
    """How many microphones the array has."""
    return integer(settings, "array.microphones", 2, 16)


def microphone_offsets(settings: Settings) -> np.ndarray:
    """(channels, 3) about the array's centre: as given, a regular polygon, or a line along x."""
    if (rows := settings["array"]["positions"]) is not None:
        is_table = isinstance(rows, list) and all(isinstance(r, list) and len(r) == 3 for r in rows)
        if not (is_table and 2 <= len(rows) <= 16 and all(is_number(x) for r in rows for x in r)):
            raise ValueError(f"array.positions must be 2 to 16 of [x,y,z] in metres, not {rows}")
        return np.array(rows, float)
    count = microphone_count(settings)
    spacing = number(settings, "array.spacing", 0.001, 10, "metres")
    if _is_line(settings):
        return np.outer(spacing * (np.arange(count) - (count - 1) / 2), [1, 0, 0])
    return ring(spacing / (2 * np.sin(np.pi / count)), 90 + 360 * np.arange(count) / count)


def talker_angles(settings: Settings) -> np.ndarray:
    """(sources,) azimuths. A line cannot tell front from back, so by default all are in front."""
    count = settings["talkers"]["count"]
    front, reach = _front(settings)
    if settings["talkers"]["angles"] == "random":
        random = draws.generator(settings, "talkers.angles")
        angles = np.sort(random.uniform(0, reach - count * APART, count)) + APART * np.arange(count)
        start = front + APART / 2 if reach == 180 else random.uniform(0, 360)
        return random.permutation(start + angles) % 360
    if settings["talkers"]["angles"] is not None:
        return np.array(numbers(settings, "talkers.angles", count), float)
    if reach == 180:
        return front + 180 * (np.arange(count) + 0.5) / count
    if count <= len(PAPER_ANGLES):
        return np.array(PAPER_ANGLES[:count])
    return (PAPER_ANGLES[0] + 360 * np.arange(count) / count) % 360


def ring(radius: Any, azimuths: np.ndarray) -> np.ndarray:
    """(points, 3) on a horizontal circle about the origin."""
    radians = np.radians(azimuths)
    return radius * np.stack([np.cos(radians), np.sin(radians), 0 * radians], axis=1)


def _front(settings: Settings) -> tuple[float, float]:
    """Where the azimuths that the array can tell apart begin, and how many degrees they span."""
    offsets = microphone_offsets(settings)[:, :2]
    _, extents, axes = np.linalg.svd(offsets - offsets.mean(axis=0))
    if extents[1] > 1e-3 * extents[0]:
        return 0.0, 360.0
    return round(np.degrees(np.arctan2(axes[0, 1], axes[0, 0])), 6) % 180, 180.0


def _is_line(settings: Settings) -> bool:
    shape = choice(settings, "array.shape", ["circle", "line"])
    return shape == "line" or microphone_count(settings) == 2
