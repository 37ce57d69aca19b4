"""Where the microphones and the talkers stand. Azimuths run anticlockwise from the x axis."""

import numpy as np

from ..support.settings import Settings, choice, integer, number, numbers

PAPER_ANGLES = [70.0, 150.0, 245.0, 315.0]


def microphone_count(settings: Settings) -> int:
    """How many microphones the array has."""
    return integer(settings, "array.microphones", 2, 16)


def microphone_offsets(settings: Settings) -> np.ndarray:
    """(channels, 3) about the array's centre: a regular polygon, or a line along x."""
    count = microphone_count(settings)
    spacing = number(settings, "array.spacing", 0.001, 10, "metres")
    if _is_line(settings):
        return np.outer(spacing * (np.arange(count) - (count - 1) / 2), [1, 0, 0])
    return ring(spacing / (2 * np.sin(np.pi / count)), 90 + 360 * np.arange(count) / count)


def talker_angles(settings: Settings) -> np.ndarray:
    """(sources,) azimuths. A line cannot tell front from back, so by default all are in front."""
    count = settings["talkers"]["count"]
    if settings["talkers"]["angles"] is not None:
        return np.array(numbers(settings, "talkers.angles", count), float)
    if _is_line(settings):
        return 180 * (np.arange(count) + 0.5) / count
    if count <= len(PAPER_ANGLES):
        return np.array(PAPER_ANGLES[:count])
    return (PAPER_ANGLES[0] + 360 * np.arange(count) / count) % 360


def ring(radius: float, azimuths: np.ndarray) -> np.ndarray:
    """(points, 3) on a horizontal circle about the origin."""
    radians = np.radians(azimuths)
    return radius * np.stack([np.cos(radians), np.sin(radians), 0 * radians], axis=1)


def _is_line(settings: Settings) -> bool:
    shape = choice(settings, "array.shape", ["circle", "line"])
    return shape == "line" or microphone_count(settings) == 2
