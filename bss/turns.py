"""Who spoke when, from the separated signals."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from .checks import SOURCES

STEP = 0.016  # seconds
RANGE, CLEAR = 33.0, 15.0  # dB under a talker's loud level: the faintest sound, and a clear one
# dB under the other outputs, below which a sound may be their leak. Outputs that are held silent
# between turns leak far less.
LEAK, LEAK_IF_GATED = 12.0, 40.0
FLOOR, OVER_FLOOR = 0.02, 3.0  # a sound must be these dB over this quantile of all outputs' sum
ECHO, ECHO_FALL = 0.2, 21.0  # a sound that has fallen so many dB in these seconds is reverberation
RINGING, MAX_PAUSE, MIN_TURN = 0.03, 0.3, 0.06  # seconds; the first is cut from each turn's end
OVERRUN = 1.0  # seconds by which a given turn may pass either end of the recording

Turn = tuple[int, float, float]
"""A row of the sources, and the start and end in seconds."""


class Levels(NamedTuple):
    loud: np.ndarray
    """(sources,): a power that each often reaches."""
    leak: float
    """Decibels under the other outputs."""


def measure_levels(sources: np.ndarray, sample_rate: float) -> Levels:
    """From (sources, samples) in which all speak."""
    powers = _powers(sources, sample_rate)
    loud = [row[row > 0.003 * row.max()] for row in powers]
    is_gated = (powers[powers.any(axis=1)][:, powers.any(axis=0)] == 0).sum() > powers.size / 20
    return Levels(
        np.array([np.quantile(row, 0.9) if len(row) else np.inf for row in loud]),
        LEAK_IF_GATED if is_gated else LEAK,
    )


class Diariser:
    """Is given the sources block by block, and notes who speaks.

    With `renumber`, talkers are numbered in the order in which they first speak.
    """

    def __init__(self, sample_rate: float, levels: Levels, renumber: bool = False) -> None:
        self._sample_rate, self._levels, self._renumber = sample_rate, levels, renumber
        self._spoken: list[Turn] = []
        self._firsts: dict[int, float] = {}  # the start of each one's first clear turn
        self._seconds = 0.0

    def add(self, sources: np.ndarray) -> list[int]:
        """Returns the order of the rows. Those who were heard before keep their place in it."""
        at, step = self._seconds, _step(self._sample_rate) / self._sample_rate
        self._seconds += sources.shape[1] / self._sample_rate
        powers = _powers(sources, self._sample_rate)
        runs = turns_of(self._speaking(powers), step, max_pause=0)
        self._spoken += [(k, at + start, min(at + end, self._seconds)) for k, start, end in runs]
        clear = powers > self._levels.loud[:, None] * 10 ** (-CLEAR / 10)
        for talker, start, end in _joined(runs):  # a faint turn could be anyone's
            if clear[talker, round(start / step) : round(end / step)].sum() * step >= MIN_TURN:
                self._firsts.setdefault(talker, at + start)
        return self._order()

    @property
    def is_settled(self) -> bool:
        """Whether the order is final."""
        return not self._renumber or len(self._firsts) + 1 >= np.isfinite(self._levels.loud).sum()

    def turns(self) -> list[Turn]:
        """So far, in order of time."""
        row = self._order().index
        turns = _joined([t for t in self._spoken if t[1] >= self._firsts.get(t[0], np.inf)])
        return [(row(k), round(start, 3), round(end - RINGING, 3)) for k, start, end in turns]

    def _order(self) -> list[int]:
        rows = range(len(self._levels.loud))
        if not self._renumber:
            return list(rows)
        silent_last = sorted(rows, key=lambda k: np.isinf(self._levels.loud[k]))
        return list(dict.fromkeys([*self._firsts, *silent_last]))

    def _speaking(self, powers: np.ndarray) -> np.ndarray:
        total, size = powers.sum(axis=0), round(ECHO / STEP) | 1
        recent = maximum_filter1d(powers, size, axis=1, origin=size // 2)
        return (
            (powers > self._levels.loud[:, None] * 10 ** (-RANGE / 10))
            & (powers > (total - powers) * 10 ** (-self._levels.leak / 10))
            & (powers > np.quantile(total, FLOOR) * 10 ** (OVER_FLOOR / 10))
            & (powers > recent * 10 ** (-ECHO_FALL / 10))
        )


def find_turns(sources: np.ndarray, sample_rate: float) -> list[Turn]:
    """For (sources, samples) from any method."""
    diariser = Diariser(sample_rate, measure_levels(sources, sample_rate))
    diariser.add(sources)
    return diariser.turns()


def turns_of(active: np.ndarray, step: float, max_pause: float) -> list[Turn]:
    """From (talkers, steps) booleans, with pauses up to `max_pause` seconds closed."""
    rows, edges = np.nonzero(np.diff(active, prepend=False, append=False))
    times = (edges * step).tolist()
    return _joined(
        list(zip(rows[::2].tolist(), times[::2], times[1::2], strict=True)), max_pause, 0
    )


def _powers(sources: np.ndarray, sample_rate: float) -> np.ndarray:
    starts = np.arange(0, sources.shape[1], _step(sample_rate))
    return np.array([np.add.reduceat(np.square(row), starts) for row in sources])


def _step(sample_rate: float) -> int:
    return round(STEP * sample_rate)


def _joined(
    turns: list[Turn], max_pause: float = MAX_PAUSE, shortest: float = MIN_TURN
) -> list[Turn]:
    """In order of time, with short pauses closed and then short turns dropped."""
    joined: list[Turn] = []
    for talker, start, end in sorted(turns):
        if joined and joined[-1][0] == talker and start - joined[-1][2] <= max_pause:
            start = joined.pop()[1]
        joined.append((talker, start, end))
    return sorted(
        (turn for turn in joined if turn[2] - turn[1] >= shortest), key=lambda turn: turn[1]
    )


def check_turns(
    turns: Iterable[Turn], seconds: float, n_sources: int | None
) -> tuple[list[Turn], int]:
    """A caller's turns, for a recording of so many seconds; and the number of rows they need."""
    if isinstance(turns, str | bytes) or not isinstance(turns, Iterable):
        raise ValueError(f"turns must be a list of (source, start, end), not {turns!r}")
    checked = []
    for place, turn in enumerate(turns):
        try:
            checked.append(check_turn(turn, seconds, n_sources or SOURCES[-1]))
        except ValueError as error:
            raise ValueError(f"turns[{place}] is {turn!r}: {error}") from None
    if not any(max(start, 0) < min(end, seconds) for _, start, end in checked):
        raise ValueError("the turns hold no speech; leave them out to separate without them")
    return checked, n_sources or 1 + max(turn[0] for turn in checked)


def check_turn(turn: Turn, seconds: float, n_sources: int) -> Turn:
    """A diariser's last turn may overrun the recording a little."""
    values: list[Any] = list(turn) if isinstance(turn, Iterable) else []
    if len(values) != 3 or not all(isinstance(v, Real) and math.isfinite(v) for v in values):
        raise ValueError("a turn is three numbers: source, start and end")
    source, start, end = values
    if source not in range(n_sources):
        raise ValueError(f"the source must be a whole number from 0 to {n_sources - 1}")
    if end < start:
        raise ValueError("it ends before it starts")
    if start < -OVERRUN or end > seconds + OVERRUN:
        raise ValueError(f"it lies outside the recording, which lasts {seconds:.2f} s")
    return int(source), float(start), float(end)
