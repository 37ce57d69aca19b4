"""A rectangular room, simulated by pyroomacoustics and calibrated to its reverberation time."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...acoustics import SPEED_OF_SOUND
from ..support.files import load_arrays, pack_arrays, write_bytes
from ..support.locks import locked
from ..support.settings import Settings, digest, lookup, numbers
from ..support.versions import code_digest
from . import draws, motion
from .geometry import microphone_offsets, ring, talker_angles
from .room import Room, reverberation_time

SABINE = 24 * math.log(10) / SPEED_OF_SOUND  # seconds per metre
AIM, TOLERANCE = 0.015, 0.03  # of T30: where calibration stops, and what it must reach
MAX_ORDER = 160  # over five million images of each talker, and about 0.5 GB
CLEARANCE = 0.01  # metres between a talker and a microphone
# What `random` draws from, in seconds and metres: living rooms and offices.
RT60S, DISTANCES, SIZES, HEIGHTS = (0.2, 0.5), (0.6, 1.5), ([4, 4, 2.4], [7, 6, 3.2]), (1.0, 1.5)
MARGIN = 0.2  # metres from a wall, at least, about a random centre

Simulation = dict[str, np.ndarray]


class Shoebox(Room):
    """Talkers around the array. With `room.rt60=0` there are no reflections."""

    microphones: np.ndarray
    directions: np.ndarray

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        (self.rt60,) = draws.values(settings, "room.rt60", 1, (0, 10), RT60S).tolist()
        self.directions = talker_angles(settings)
        self.distances = draws.values(
            settings, "room.distance", self.n_sources, (0.05, 100), DISTANCES
        )
        self._routes = motion.routes(settings, self.distances, self.directions)
        offsets = microphone_offsets(settings)
        self.size = _three(settings, "room.size", *SIZES)
        spread = np.vstack([offsets, *(route.points for route in self._routes)])
        low, high = MARGIN - spread.min(axis=0), self.size - MARGIN - spread.max(axis=0)
        self.centre = _three(
            settings, "room.centre", [*low[:2], HEIGHTS[0]], [*high[:2], HEIGHTS[1]]
        )
        self.microphones = self.centre + offsets
        self.talkers = self.centre + ring(self.distances[:, None], self.directions)
        self.n_channels = len(self.microphones)
        drawn = {"talkers.angles": self.directions, "room.distance": self.distances}
        drawn |= {"room.size": self.size, "room.centre": self.centre}
        self.facts = {
            f"drawn_{key.partition('.')[2]}": draws.shown(values)
            for key, values in drawn.items()
            if draws.is_drawn(settings, key)
        }
        self._check_positions()
        self._check_reverberation()

    def images(self, dry: np.ndarray, cache: Path | None) -> np.ndarray:
        images = super().images(dry, cache)
        for image, speech, route in zip(images, dry, self._routes, strict=True):
            if len(route.points) > 1:
                responses = self._kept(cache, self.centre + route.points, self._loss)["responses"]
                image[:] = route.heard(speech, responses, self.sample_rate)
        return images

    def responses(self, cache: Path | None) -> np.ndarray:
        found = self._kept(cache, self.talkers, None)
        self.facts["rt60_measured"], self._loss = float(found["rt60"]), float(found["loss"])
        return found["responses"]

    def noise_responses(self, random: np.random.Generator, cache: Path | None) -> np.ndarray:
        """(1, channels, taps): of a few random places, that furthest from the array and talkers."""
        places = random.uniform(0.1, 0.9, (8, 1, 3)) * self.size
        room = np.linalg.norm(places - np.vstack([self.talkers, self.centre]), axis=-1).min(axis=1)
        return self._kept(cache, places[room.argmax()], self._loss)["responses"]

    def _kept(self, cache: Path | None, places: np.ndarray, loss: float | None) -> Simulation:
        if cache is None:
            return self._simulate(places, loss)
        recipe: list = [self.size, self.microphones, places, self.rt60, self.sample_rate, loss]
        key = digest([[np.asarray(part).tolist() for part in recipe], code_digest()])
        path = cache / "rooms" / f"{key}.npz"
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.with_suffix(".lock")):  # another worker may be simulating it
            if (kept := load_arrays(path)) is None:
                write_bytes(path, pack_arrays(kept := self._simulate(places, loss)))
        return kept

    def _simulate(self, places: np.ndarray, loss: float | None) -> Simulation:
        """With this loss at each reflection; or with that which makes T30 right."""
        if loss is not None:  # one place at a time, since their image sources take much memory
            return {"responses": _stacked([self._renderer(at[None])(loss)[0] for at in places])}
        render, rt60 = self._renderer(places), 0.0
        loss = 1.2 * self._eyring_loss() if self.rt60 else 0.0  # a shoebox rings longer than that
        for _ in range(12):
            responses, used = render(loss), loss
            rt60 = reverberation_time(responses, self.sample_rate) if self.rt60 else 0.0
            if abs(rt60 - self.rt60) <= AIM * self.rt60:
                break
            loss *= rt60 / self.rt60
        if abs(rt60 - self.rt60) > TOLERANCE * self.rt60:
            raise ValueError(
                f"no absorption gives this room a T30 of {self.rt60} s (the last was"
                f" {rt60:.3f} s): raise room.rt60 or room.distance"
            )
        return {"responses": responses, "rt60": np.array(rt60), "loss": np.array(used)}

    def _renderer(self, places: np.ndarray) -> Callable[[float], np.ndarray]:
        """Finds the image sources once, for (places, channels, taps) responses at any loss."""
        import pyroomacoustics

        room = pyroomacoustics.ShoeBox(self.size, self.sample_rate, max_order=self._order())
        for place in places:
            room.add_source(place)
        room.add_microphone_array(self.microphones.T)
        room.image_source_model()

        def render(loss: float) -> np.ndarray:
            for source in room.sources:
                source.damping = np.exp(-loss / 2 * source.orders, dtype=np.float32)[None]
            threads = pyroomacoustics.constants.get("num_threads")
            pyroomacoustics.constants.set("num_threads", 1)  # its sums depend on their number
            room.compute_rir()
            pyroomacoustics.constants.set("num_threads", threads)
            return _stacked([_stacked(row) for row in room.rir]).swapaxes(0, 1)

        return render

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
        places = self.centre + np.vstack([route.points for route in self._routes])
        if not ((places > 0) & (places < self.size)).all():
            raise ValueError(
                f"room.distance={self.distances.max():g} (metres) puts a talker outside {room}:"
                " lower it, or change room.size and room.centre"
            )
        if np.linalg.norm(places[:, None] - self.microphones, axis=-1).min() < CLEARANCE:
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


def _three(settings: Settings, key: str, low: list, high: list) -> np.ndarray:
    if lookup(settings, key) == "random":
        return low + draws.generator(settings, key).random(3) * np.subtract(high, low)
    return np.array(numbers(settings, key, 3), float)


def _stacked(responses: list[np.ndarray]) -> np.ndarray:
    """Padded to one number of taps."""
    stack = np.zeros((len(responses), *np.max([h.shape for h in responses], axis=0)), np.float32)
    for row, response in zip(stack, responses, strict=True):
        row[..., : response.shape[-1]] = response
    return stack
