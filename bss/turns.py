"""Who spoke when, from the separated signals."""

import numpy as np
from scipy.ndimage import binary_propagation, maximum_filter1d

STEP = 0.016  # seconds
# A turn needs a clear sound, and lasts as long as a faint one does. In dB under the talker's own
# loud level, and under the other talkers, whose leak it might be.
CLEAR, CLEAR_OF_OTHERS = 18.0, 12.0
FAINT, FAINT_OF_OTHERS = 40.0, 36.0
FLOOR, OVER_FLOOR = (
    0.25,
    7.0,
)  # a faint sound must also be these dB over this quantile of its output
ECHO, ECHO_FALL = 0.2, 18.0  # a sound that has fallen so many dB in these seconds is reverberation
MAX_PAUSE, MIN_TURN = 0.45, 0.1  # seconds

Turn = tuple[int, float, float]
"""A row of the sources, and the start and end in seconds."""


class Diary:
    """Is given the sources block by block, and notes who speaks."""

    def __init__(self, sample_rate: float, levels: np.ndarray | None = None) -> None:
        """`levels` are the `loud_levels` of the sources."""
        self.sample_rate, self.levels = sample_rate, levels
        self._spoken: list[list[Turn]] = []
        self._seen: list[int] = []
        self._seconds = 0.0

    def add(self, sources: np.ndarray) -> list[int]:
        """Returns the rows in order of first appearance, so those heard before keep their place."""
        assert self.levels is not None
        powers = _powers(sources, self.sample_rate)
        step, seconds = (
            _step(self.sample_rate) / self.sample_rate,
            sources.shape[1] / self.sample_rate,
        )
        own, others = powers / self.levels[:, None], powers.sum(axis=0) - powers
        clear = (own > 10 ** (-CLEAR / 10)) & (powers > others * 10 ** (-CLEAR_OF_OTHERS / 10))
        faint = (own > 10 ** (-FAINT / 10)) & (powers > others * 10 ** (-FAINT_OF_OTHERS / 10))
        faint &= powers > np.quantile(powers, FLOOR, axis=1, keepdims=True) * 10 ** (
            OVER_FLOOR / 10
        )
        recent = maximum_filter1d(powers, size := round(ECHO / step) | 1, axis=1, origin=size // 2)
        active = binary_propagation(clear, np.outer([0, 1, 0], [1, 1, 1]), faint | clear)
        active &= powers > recent * 10 ** (-ECHO_FALL / 10)
        at = self._seconds
        runs = turns_of(active, step, max_pause=0)
        self._spoken.append([(k, at + start, at + min(end, seconds)) for k, start, end in runs])
        self._seconds += seconds
        self._seen = list(
            dict.fromkeys([*self._seen, *(turn[0] for turn in _joined(self._spoken[-1]))])
        )
        return list(dict.fromkeys([*self._seen, *range(len(sources))]))

    def turns(self, renumbered: bool = True) -> list[Turn]:
        """So far, in order of time; with the rows that `add` returned, or else with those given."""
        turns = _joined([turn for block in self._spoken for turn in block])
        turns = [turn for turn in turns if turn[0] in self._seen]
        row = self._seen.index if renumbered else int
        return [(row(talker), round(start, 3), round(end, 3)) for talker, start, end in turns]


def find_turns(sources: np.ndarray, sample_rate: float) -> list[Turn]:
    """For (sources, samples) from any method."""
    diary = Diary(sample_rate, loud_levels(sources, sample_rate))
    diary.add(sources)
    return diary.turns(renumbered=False)


def turns_of(active: np.ndarray, step: float, max_pause: float) -> list[Turn]:
    """From (talkers, steps) booleans, with pauses up to `max_pause` seconds closed."""
    rows, edges = np.nonzero(np.diff(active, prepend=False, append=False))
    times = (edges * step).tolist()
    return _joined(
        list(zip(rows[::2].tolist(), times[::2], times[1::2], strict=True)), max_pause, 0
    )


def loud_levels(sources: np.ndarray, sample_rate: float) -> np.ndarray:
    """(sources,): a power that each talker often reaches, however seldom they speak."""
    powers = _powers(sources, sample_rate)
    prevailing = [row[row > 0.003 * row.max()] for row in powers]
    return np.array([np.quantile(row, 0.9) if len(row) else np.inf for row in prevailing])


def _powers(sources: np.ndarray, sample_rate: float) -> np.ndarray:
    starts = np.arange(0, sources.shape[1], _step(sample_rate))
    squares = np.add.reduceat(np.square(sources), starts, axis=1)
    sums = np.add.reduceat(sources, starts, axis=1)  # a step's mean is rumble
    return (squares - sums**2 / np.diff([*starts, sources.shape[1]])).clip(0)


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
