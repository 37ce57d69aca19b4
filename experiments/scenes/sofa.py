"""Measured impulse responses in a SOFA file (AES69).

Source and listener positions are global. `ListenerView` and `ListenerUp` give the listener's own x
and z axes, in which a talker's azimuth is counted. An emitter's position is local to its source.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...vectors import unit
from ..support.memory import remembered
from ..support.settings import Settings, numbers
from .artificial import HALF_SINC, delay_filters
from .audio import resample
from .geometry import ring
from .measured import choose_channels, draw_positions, room_path
from .room import Room, convolve, reverberation_time

DECIMALS = 3  # positions that agree to a millimetre are one position


class Measurements(NamedTuple):
    """A row for each emitter of each measurement."""

    responses: np.ndarray  # (rows, channels, taps)
    delays: np.ndarray  # (rows, channels), in samples
    sources: np.ndarray  # (rows, 3), as the listener sees them
    poses: np.ndarray  # (rows, 12): the listener's position, and then its axes
    sample_rate: float


class Sofa(Room):
    """Each talker takes the measurement nearest to its `talkers.angles`, or else a random one."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.files = (room_path(settings),)
        self._measured = measured = _read(self.files[0])
        seats = _seats(self.files[0], self.n_sources)
        if settings["talkers"]["angles"] in (None, "random"):
            self._rows = seats[0][draw_positions(settings, len(seats[0]))]
        else:
            wanted = ring(1, np.array(numbers(settings, "talkers.angles", self.n_sources)))
            nearness = unit(measured.sources) @ wanted.T
            seat = max(seats, key=lambda rows: nearness[rows].max(axis=0).sum())
            self._rows = seat[nearness[seat].argmax(axis=0)]
            if len(set(self._rows)) < self.n_sources:
                azimuths = np.degrees(np.arctan2(*measured.sources[seat, 1::-1].T))
                raise ValueError(
                    "two of talkers.angles fall on one measurement: spread them between"
                    f" {azimuths.min():.0f} and {azimuths.max():.0f} degrees"
                )
        self._channels = choose_channels(settings, measured.responses.shape[1])
        self.n_channels = len(self._channels)
        self._delays = measured.delays[self._rows][:, self._channels]
        ringing = HALF_SINC if (self._delays % 1).any() else 0  # before a fractional delay
        self.lead = round(ringing * self.sample_rate / measured.sample_rate)
        self._ringing = ringing

    def responses(self, cache: Path | None) -> np.ndarray:
        reach = HALF_SINC + int(np.abs(self._delays).max())
        filters = delay_filters(self._delays, reach)[..., reach - self._ringing :]
        responses = self._measured.responses[self._rows][:, self._channels]
        delayed = convolve(
            responses.reshape(-1, responses.shape[-1]), filters.reshape(-1, 1, filters.shape[-1])
        )
        delayed = resample(delayed[:, 0], self._measured.sample_rate, self.sample_rate)
        self.facts["rt60_measured"] = reverberation_time(delayed, self.sample_rate)
        return delayed.reshape(self.n_sources, self.n_channels, -1)


@remembered
def _seats(path: Path, n_sources: int) -> list[np.ndarray]:
    """Sets of rows that can sound together: one listener, and a different place for each row.

    The listener keeps still if it can. On a turntable it turns, which stands for moving the source.
    """
    measured = _read(path)
    for poses in measured.poses, measured.poses[:, :3]:
        labels = _first_equal(poses)
        seats = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        seats = [rows[np.unique(_first_equal(measured.sources[rows]))] for rows in seats]
        if roomy := [rows for rows in seats if len(rows) >= n_sources]:
            return roomy
    raise ValueError(
        f"{n_sources} talkers need {n_sources} source positions heard from one listener position,"
        f" and {path} has {max(map(len, seats))}: lower talkers.count, or use another file"
    )


@remembered
def _read(path: Path) -> Measurements:
    try:
        import sofar
    except ImportError:
        raise ValueError("SOFA files need sofar: pip install sofar") from None
    try:
        return _measurements(sofar.read_sofa(str(path), verify=False, verbose=False))
    except (OSError, ValueError, AttributeError) as error:
        raise ValueError(f"{path} is not a SOFA file of impulse responses ({error})") from None


def _measurements(sofa: Any) -> Measurements:
    responses = np.array(sofa.Data_IR, float, ndmin=3)
    responses = responses.reshape(*responses.shape[:3], -1)  # (M, R, N, E)
    if sofa.GLOBAL_DataType == "FIRE":  # which has (M, R, E, N), unlike its successor FIR-E
        responses = responses.swapaxes(2, 3)
    count, n_channels, taps, n_emitters = responses.shape
    delays = np.array(sofa.Data_Delay, float, ndmin=2)
    delays = np.broadcast_to(np.atleast_3d(delays), (count, n_channels, n_emitters))
    sources = np.broadcast_to(_cartesian(sofa, "SourcePosition"), (count, 3))[:, None]
    emitters = np.atleast_3d(np.array(sofa.EmitterPosition, ndmin=2)).transpose(2, 0, 1)
    if emitters.any():  # (I or M, E, 3)
        sources = sources + _cartesian(sofa, "EmitterPosition", emitters) @ _axes(sofa, "Source")
    listener = np.broadcast_to(_cartesian(sofa, "ListenerPosition"), (count, 3))
    axes = np.broadcast_to(_axes(sofa, "Listener"), (count, 3, 3))
    seen = (sources - listener[:, None]) @ axes.mT
    (rate,) = np.unique(sofa.Data_SamplingRate)
    return Measurements(
        responses=responses.transpose(0, 3, 1, 2).reshape(-1, n_channels, taps),
        delays=delays.mT.reshape(-1, n_channels),
        sources=np.broadcast_to(seen, (count, n_emitters, 3)).reshape(-1, 3),
        poses=np.hstack([listener, axes.reshape(-1, 9)]).repeat(n_emitters, axis=0),
        sample_rate=float(rate),
    )


def _axes(sofa: Any, thing: str) -> np.ndarray:
    """(measurements, 3, 3): its own x, y and z axes as rows."""
    view, up = np.eye(3)[:1], np.eye(3)[2:]
    if hasattr(sofa, f"{thing}View"):
        view = _cartesian(sofa, f"{thing}View")
    if hasattr(sofa, f"{thing}Up"):  # it has no type of its own
        up = _cartesian(sofa, f"{thing}View", getattr(sofa, f"{thing}Up"))
    x, y = np.broadcast_arrays(unit(view), unit(np.cross(up, view)))
    if np.linalg.norm(y, axis=-1).min() < 0.5:
        raise ValueError(f"{thing}View and {thing}Up do not span a plane")
    return np.stack([x, y, np.cross(x, y)], axis=1)


def _cartesian(sofa: Any, name: str, points: Any = None) -> np.ndarray:
    """The variable's points, or others in its coordinate system, as (..., 3)."""
    points = np.array(getattr(sofa, name) if points is None else points, float, ndmin=2)
    if getattr(sofa, f"{name}_Type", "cartesian").lower() == "cartesian":
        return points
    azimuth, elevation = np.radians(points[..., 0]), np.radians(points[..., 1])
    flat = np.cos(elevation)
    units = np.stack([flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)], axis=-1)
    return points[..., 2:] * units


def _first_equal(rows: np.ndarray) -> np.ndarray:
    """For each row, the index of the first that equals it."""
    rounded = rows.round(DECIMALS) + 0.0  # without negative zeros
    _, firsts, kinds = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    return firsts[kinds.ravel()]
