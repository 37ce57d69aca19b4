"""Several recorders on one timeline: the clock of the first, which runs on through its pauses."""

from dataclasses import dataclass, replace

import numpy as np

from .clocks import drift, find_lag
from .offsets import find_pieces
from .recorders import Recorder
from .sketches import sketch
from .tracks import Curve

LEAST_TALK = 0.15  # seconds, a syllable, for which the timeline is made longer
MARGIN = 0.25  # seconds by which a pause may be misplaced, and so seem to lie within a file


@dataclass(frozen=True)
class Timeline:
    lags: dict[Recorder, Curve]
    """The first recorder is moved only by whole samples."""
    sample_rate: float

    @property
    def origin(self) -> float:
        """Seconds at which the first recorder starts."""
        return self.span(next(iter(self.lags)))[0]

    def span(self, recorder: Recorder, start: float = 0, stop: float = 0) -> tuple[float, float]:
        """Seconds at which a recorder starts and stops; or its file between these, of its own."""
        inward = np.array([MARGIN, -MARGIN])
        ends = self.place(recorder, np.array([start, stop or recorder.seconds]) + inward) - inward
        return float(ends[0]), float(ends[1])

    def place(self, recorder: Recorder, times: np.ndarray) -> np.ndarray:
        """From a recorder's own seconds to the timeline's."""
        return times + self.lags[recorder].inverse()(times)

    def starting_at(self, seconds: float) -> Timeline:
        """To the nearest sample."""
        return self._against(Curve.constant(round(seconds * self.sample_rate) / self.sample_rate))

    def with_recorder(self, recorder: Recorder, beside: Recorder) -> Timeline:
        """With one more, placed by the sound that it shares with one that is there."""
        length = round(self.span(beside)[1] * self.sample_rate)
        placed = replace(beside.leader, lag=self.lags[beside], length=length)
        pieces = beside.shared_with(recorder)
        if self.lags[beside].values.any():
            pieces = find_pieces(sketch(placed), recorder.sketch)
        if not pieces:
            raise ValueError(f"{recorder.name} shares too little sound with {beside.name}")
        lag = find_lag(placed, recorder.leader, pieces, -self.origin, is_own_file=True)
        old_clock, lag = _opened(lag, self.sample_rate)
        wider = replace(self, lags=self._against(old_clock).lags | {recorder: lag})
        return wider.starting_at(min(0, wider.span(recorder)[0]))

    def _against(self, lag: Curve) -> Timeline:
        return replace(self, lags={each: own.after(lag) for each, own in self.lags.items()})


def find_timeline(recorders: list[Recorder], sample_rate: float) -> tuple[Timeline, int]:
    """The timeline, and its length in samples: that of the first recorder, and of all other talk.

    The pair that shares most is linked first, so the order of the other recorders does not matter.
    """
    first, *waiting = recorders
    timeline = Timeline({first: Curve.constant(0)}, sample_rate)
    while waiting:
        pairs = ((new, old) for new in waiting for old in timeline.lags)
        recorder, beside = max(pairs, key=lambda pair: _shared(*pair))
        timeline = timeline.with_recorder(recorder, beside)
        waiting.remove(recorder)
    start, stop = earliest, latest = timeline.span(first)
    for recorder in recorders[1:]:
        frame, span = recorder.sketch.frame, timeline.span(recorder)
        talk = timeline.place(recorder, np.flatnonzero(recorder.sketch.talk) * frame)
        if (talk < start).sum() * frame > LEAST_TALK:
            earliest = min(earliest, span[0])
        if (talk > stop).sum() * frame > LEAST_TALK:
            latest = max(latest, span[1])
    length = round(latest * sample_rate) - round(earliest * sample_rate)
    return timeline.starting_at(earliest), length


def _shared(one: Recorder, other: Recorder) -> tuple[int, float]:
    pieces = one.shared_with(other)
    return sum(len(piece.lag.times) for piece in pieces), sum(piece.strength for piece in pieces)


def _opened(lag: Curve, sample_rate: float) -> tuple[Curve, Curve]:
    """On a clock that has room for what this lag skips: the old clock's lag, and this one."""
    starts, stops = lag.skips.T
    if not len(starts):
        return Curve.constant(0), lag
    gaps = np.round((lag(stops) - lag(starts)) / (1 + drift(lag)) * sample_rate) / sample_rate
    added = np.cumsum([0, *gaps])
    held, shifts = added.repeat(2)[1:-1], added[np.searchsorted(starts, lag.times)]
    return Curve(starts.repeat(2) + held, -held), Curve(lag.times + shifts, lag.values - shifts)
