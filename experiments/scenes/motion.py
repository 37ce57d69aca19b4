"""Talkers who sway or walk. A path is simulated at close points, between which the sound fades."""

from dataclasses import dataclass

import numpy as np

from ..support.settings import Settings
from . import draws
from .geometry import ring
from .room import convolve

STEP = 0.01  # metres: a quarter of the wavelength at 8.6 kHz
SWAY_PERIODS = 3.0, 6.0  # seconds


@dataclass(frozen=True)
class Route:
    points: np.ndarray
    """(points, 3), about the array's centre."""
    period: float = 0.0
    """Seconds to go there and back; 0 to go once from end to end."""

    def heard(self, dry: np.ndarray, responses: np.ndarray, sample_rate: int) -> np.ndarray:
        """(channels, samples), from each point's (points, channels, taps) responses."""
        share = np.linspace(0, 1, len(dry))
        if self.period:
            share = (1 + np.sin(2 * np.pi * np.arange(len(dry)) / (self.period * sample_rate))) / 2
        place = share * (len(self.points) - 1)
        image = np.zeros((responses.shape[1], len(dry)), np.float32)
        for point, response in enumerate(responses):
            weights = (1 - np.abs(place - point)).clip(0)
            if len(near := np.flatnonzero(weights)):
                part = convolve((dry * weights)[None, near[0] : near[-1] + 1], response[None])[0]
                part = part[:, : len(dry) - near[0]]
                image[:, near[0] : near[0] + part.shape[1]] += part
        return image


def routes(settings: Settings, distances: np.ndarray, azimuths: np.ndarray) -> list[Route]:
    """A walk goes anticlockwise round the array, and passes the talker's place halfway."""
    sways = draws.values(settings, "talkers.sway", len(azimuths), (0, 1), (0, 0.1))
    walks = draws.values(settings, "talkers.walk", len(azimuths), (0, 10), (0, 1.5))
    random, found = draws.generator(settings, "routes"), []
    for distance, azimuth, sway, walk in zip(distances, azimuths, sways, walks, strict=True):
        heading, period = random.uniform(0, 360, 1), random.uniform(*SWAY_PERIODS)
        length = walk or sway
        along = length * np.linspace(-0.5, 0.5, 1 + int(np.ceil(length / STEP)))
        if walk:
            found.append(Route(ring(distance, azimuth + np.degrees(along / distance))))
        else:
            found.append(
                Route(ring(distance, azimuth[None]) + along[:, None] * ring(1, heading), period)
            )
    return found
