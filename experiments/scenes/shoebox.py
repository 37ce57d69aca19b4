"""A rectangular room, simulated by pyroomacoustics and calibrated to its reverberation time."""

import math
from pathlib import Path

import numpy as np
from filelock import FileLock

from ...acoustics import SPEED_OF_SOUND
from ..support.files import load_arrays, pack_arrays, write_bytes
from ..support.settings import Settings, digest, number, numbers
from ..support.versions import code_digest
from .geometry import microphone_offsets, ring, talker_angles
from .room import Room, reverberation_time

SABINE = 24 * math.log(10) / SPEED_OF_SOUND  # seconds per metre
AIM, TOLERANCE = 0.015, 0.03  # of T30: where calibration stops, and what it must reach
MAX_ORDER = 160  # over five million images of each talker, and about 0.5 GB
CLEARANCE = 0.01  # metres between a talker and a microphone


class Shoebox(Room):
    """Talkers on a circle around the array. With `room.rt60=0` there are no reflections."""

    microphones: np.ndarray
    directions: np.ndarray

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rt60 = number(settings, "room.rt60", 0, 10, "seconds")
        self.size = np.array(numbers(settings, "room.size", 3), float)
        self.centre = np.array(numbers(settings, "room.centre", 3), float)
        self.directions = talker_angles(settings)
        self.microphones = self.centre + microphone_offsets(settings)
        self.distance = number(settings, "room.distance", 0.05, 100, "metres")
        self.talkers = self.centre + ring(self.distance, self.directions)
        self.n_channels = len(self.microphones)
        self._check_positions()
        self._check_reverberation()

    def responses(self, cache: Path | None) -> np.ndarray:
        found = self._kept(cache) if cache else self._measured()
        self._rt60_measured = float(found["rt60"])
        return found["responses"]

    def facts(self, responses: np.ndarray) -> dict[str, float]:
        return {"rt60_measured": self._rt60_measured}

    def _kept(self, cache: Path) -> dict[str, np.ndarray]:
        recipe = [self.size, self.microphones, self.talkers, self.rt60, self.sample_rate]
        key = digest([[np.asarray(part).tolist() for part in recipe], code_digest()])
        path = cache / "rooms" / f"{key}.npz"
        if (kept := load_arrays(path)) is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):  # another worker may be simulating it
                if (kept := load_arrays(path)) is None:
                    write_bytes(path, pack_arrays(kept := self._measured()))
        return kept

    def _measured(self) -> dict[str, np.ndarray]:
        responses = self._simulate()
        rt60 = reverberation_time(responses, self.sample_rate) if self.rt60 else 0.0
        return {"responses": responses, "rt60": np.array(rt60)}

    def _simulate(self) -> np.ndarray:
        """Find the image sources once, then adjust what a wall reflects until T30 is right."""
        import pyroomacoustics

        pyroomacoustics.constants.set("num_threads", 1)  # its sums depend on the thread count
        room = pyroomacoustics.ShoeBox(self.size, self.sample_rate, max_order=self._order())
        for position in self.talkers:
            room.add_source(position)
        room.add_microphone_array(self.microphones.T)
        room.image_source_model()

        def render(loss: float) -> np.ndarray:
            for source in room.sources:
                source.damping = np.exp(-loss / 2 * source.orders, dtype=np.float32)[None]
            room.compute_rir()
            taps = max(len(response) for row in room.rir for response in row)
            padded = [[np.pad(h, (0, taps - len(h))) for h in row] for row in room.rir]
            return np.array(padded, np.float32).swapaxes(0, 1)

        if not self.rt60:
            return render(0.0)
        loss = 1.2 * self._eyring_loss()  # a shoebox rings longer than a diffuse room
        for _ in range(12):
            responses = render(loss)
            ratio = reverberation_time(responses, self.sample_rate) / self.rt60
            if abs(ratio - 1) < AIM:
                break
            loss *= ratio
        if abs(ratio - 1) > TOLERANCE:
            raise ValueError(
                f"no absorption gives this room a T30 of {self.rt60} s (the last was"
                f" {ratio * self.rt60:.3f} s): raise room.rt60 or room.distance"
            )
        return responses

    def _eyring_loss(self) -> float:
        """-ln(1 - absorption): the energy lost in one reflection, were the sound field diffuse."""
        surface = 2 * (self.size @ np.roll(self.size, 1))
        return float(SABINE * self.size.prod() / (surface * self.rt60))

    def _order(self) -> int:
        """Reflections until the walls have taken about 60 dB."""
        return math.ceil(math.log(1e6) / (1.2 * self._eyring_loss())) if self.rt60 else 0

    def _check_positions(self) -> None:
        room = f"the room of {' x '.join(f'{side:g}' for side in self.size)} m"
        if not ((self.microphones > 0) & (self.microphones < self.size)).all():
            raise ValueError(
                f"a microphone lies outside {room}: change room.centre, room.size or array.spacing"
            )
        if not ((self.talkers > 0) & (self.talkers < self.size)).all():
            raise ValueError(
                f"room.distance={self.distance:g} (metres) puts a talker outside {room}:"
                " lower it, or change room.size and room.centre"
            )
        if np.linalg.norm(self.talkers[:, None] - self.microphones, axis=-1).min() < CLEARANCE:
            raise ValueError("a talker stands on a microphone: change room.distance")

    def _check_reverberation(self) -> None:
        if not self.rt60:
            return
        shortest = self._eyring_loss() * self.rt60  # by Sabine, with walls that absorb everything
        if self.rt60 < shortest or self._order() > MAX_ORDER:
            longest = self.rt60 * MAX_ORDER / self._order()
            raise ValueError(
                f"room.rt60={self.rt60:g} cannot be simulated in a room of this size: use 0, or"
                f" from {shortest:.3f} to about {longest:.1f} seconds, or change room.size"
            )
