"""Mixing without a room: by gains alone, or by an attenuation and a delay."""

from pathlib import Path

import numpy as np

from ...acoustics import SPEED_OF_SOUND
from ..support.settings import Settings, numbers
from .geometry import microphone_count, microphone_offsets, ring, talker_angles
from .room import Room

HALF_SINC = 256  # taps on each side of a fractional delay
MAX_DELAY = 10_000  # samples


class Instantaneous(Room):
    """x = A s, with `room.gains` as the rows of A, or with a new random A for each combination."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        rows = settings["room"]["gains"]
        if rows is None:
            random = np.random.default_rng([settings["seed"], settings["combination"], 1])
            self.gains = _random_gains(random, microphone_count(settings), self.n_sources)
        elif isinstance(rows, list) and len(rows) >= 2:
            named = [{"room": {"gains": row}} for row in rows]
            self.gains = np.array([numbers(row, "room.gains", self.n_sources) for row in named])
        else:
            raise ValueError(
                "room.gains needs a row per microphone, as in 'room.gains=[[1,2],[2,1]]'"
            )
        self.n_channels = len(self.gains)

    def responses(self, cache: Path | None) -> np.ndarray:
        return self.gains.T[:, :, None].astype(float)


class Anechoic(Room):
    """Plane waves at the array; or, given attenuations and delays, the two channels of DUET."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings["room"]["attenuations"] is None and settings["room"]["delays"] is None:
            self.microphones = microphone_offsets(settings)
            self.directions = talker_angles(settings)
            head_start = ring(1, self.directions) @ self.microphones.T / SPEED_OF_SOUND
            self.delays = (head_start[:, :1] - head_start) * self.sample_rate
            self.gains = np.ones_like(self.delays)
        else:
            attenuations = numbers(settings, "room.attenuations", self.n_sources)
            self.gains = np.array([[1.0, attenuation] for attenuation in attenuations])
            delays = numbers(settings, "room.delays", self.n_sources)
            self.delays = np.array([[0.0, delay] for delay in delays])
        if np.abs(self.delays).max() > MAX_DELAY:
            raise ValueError(f"delays between microphones must stay within {MAX_DELAY} samples")
        self.n_channels = self.gains.shape[1]
        self.lead = HALF_SINC + int(np.abs(self.delays).max())

    def responses(self, cache: Path | None) -> np.ndarray:
        return self.gains[..., None] * delay_filters(self.delays, self.lead)


def delay_filters(delays: np.ndarray, lead: int) -> np.ndarray:
    """Windowed sincs, (..., taps), that delay by `lead` samples plus these fractional numbers."""
    lags = np.arange(-lead, lead + 1) - delays[..., None]
    return np.sinc(lags) * np.cos(np.pi / 2 * np.clip(lags / HALF_SINC, -1, 1)) ** 2


def _random_gains(random: np.random.Generator, n_channels: int, n_sources: int) -> np.ndarray:
    """Of many draws in which every microphone hears every talker, the most distinct columns."""
    shape = (20, n_channels, n_sources)
    draws = random.uniform(0.3, 1, shape) * random.choice([-1, 1], shape)
    columns = draws / np.linalg.norm(draws, axis=1, keepdims=True)
    overlaps = np.abs(np.triu(columns.swapaxes(1, 2) @ columns, 1)).max(axis=(1, 2))
    return draws[overlaps.argmin()]
