"""Who spoke when, from the separated signals."""

import numpy as np
from scipy.ndimage import maximum_filter1d

STEP = 0.016  # seconds
RANGE, CLEAR = 33.0, 15.0  # dB under a talker's loud level: the faintest sound, and a clear one
# dB under the other outputs, below which a sound may be their leak. Outputs that are held silent
# between turns leak far less.
LEAK, LEAK_IN_TURNS = 12.0, 40.0
FLOOR, OVER_FLOOR = 0.02, 3.0  # a sound must be these dB over this quantile of all outputs' sum
ECHO, ECHO_FALL = 0.2, 21.0  # a sound that has fallen so many dB in these seconds is reverberation
RINGING, MAX_PAUSE, MIN_TURN = 0.03, 0.3, 0.06  # seconds; the first is cut from each turn's end

Turn = tuple[int, float, float]
"""A row of the sources, and the start and end in seconds."""


class Diary:
    """Is given the sources block by block, and notes who speaks."""

    def __init__(self, sample_rate: float) -> None:
        self.sample_rate = sample_rate
        self._levels, self._leak = np.ones(1), LEAK
        self._spoken: list[Turn] = []
        self._firsts: dict[int, float] = {}  # the start of each one's first clear turn
        self._seconds = 0.0

    def calibrate(self, sources: np.ndarray, in_turns: bool = False) -> None:
        """From (sources, samples) in which all speak: a power that each of them often reaches."""
        loud = [row[row > 0.003 * row.max()] for row in _powers(sources, self.sample_rate)]
        self._levels = np.array([np.quantile(row, 0.9) if len(row) else np.inf for row in loud])
        self._leak = LEAK_IN_TURNS if in_turns else LEAK

    def add(self, sources: np.ndarray) -> list[int]:
        """Returns the rows in order of first appearance, so those heard before keep their place."""
        at, step = self._seconds, _step(self.sample_rate) / self.sample_rate
        self._seconds += sources.shape[1] / self.sample_rate
        powers = _powers(sources, self.sample_rate)
        runs = turns_of(self._speaking(powers), step, max_pause=0)
        self._spoken += [(k, at + start, min(at + end, self._seconds)) for k, start, end in runs]
        clear = powers > self._levels[:, None] * 10 ** (-CLEAR / 10)
        for talker, start, end in _joined(runs):  # a faint turn could be anyone's
            if clear[talker, round(start / step) : round(end / step)].sum() * step >= MIN_TURN:
                self._firsts.setdefault(talker, at + start)
        return list(dict.fromkeys([*self._firsts, *range(len(sources))]))

    def _speaking(self, powers: np.ndarray) -> np.ndarray:
        total, size = powers.sum(axis=0), round(ECHO / STEP) | 1
        recent = maximum_filter1d(powers, size, axis=1, origin=size // 2)
        return (
            (powers > self._levels[:, None] * 10 ** (-RANGE / 10))
            & (powers > (total - powers) * 10 ** (-self._leak / 10))
            & (powers > np.quantile(total, FLOOR) * 10 ** (OVER_FLOOR / 10))
            & (powers > recent * 10 ** (-ECHO_FALL / 10))
        )

    def turns(self, renumbered: bool = True) -> list[Turn]:
        """So far, in order of time; with the rows that `add` returned, or else with those given."""
        row = list(self._firsts).index if renumbered else int
        turns = _joined([t for t in self._spoken if t[1] >= self._firsts.get(t[0], np.inf)])
        return [(row(k), round(start, 3), round(end - RINGING, 3)) for k, start, end in turns]


def find_turns(sources: np.ndarray, sample_rate: float) -> list[Turn]:
    """For (sources, samples) from any method."""
    diary = Diary(sample_rate)
    diary.calibrate(sources)
    diary.add(sources)
    return diary.turns(renumbered=False)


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
