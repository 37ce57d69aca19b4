"""Which stretches of two tracks hold the same sound, and at what lag, to some milliseconds.

Blocks of one sketch are cross-correlated with the other. The energy of that correlation is summed
over as many lags as a room's echoes span, so no direct path is needed. A block that is found is
followed to both sides, and the blocks then choose among these courses of the lag.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import convolve1d, uniform_filter1d

from ..compiled.threads import map_threads
from ..spatial import peak
from .sketches import Sketch, coherence
from .tracks import Curve

BLOCK = 2.0  # seconds, in which the fastest drift turns the band's middle by half a cycle
CELL, ECHOES = 0.008, 0.064  # seconds: the step of the lags, and the span that is summed
REACH = 0.04  # seconds by which the lag is followed from block to block
BASELINE = 0.5  # seconds of lags to each side, which show what chance gives
# Standard deviations of a block's correlation energy, when sought anywhere and near a known lag.
# Chance gives up to 5 in a minute of lags, and real phones across a room give 7 to 35.
FOUND, HELD = 5.5, 3.5
SWITCH = 6.0  # of them over `HELD`, which a piece must gather: more than any one block by chance
TIE_BREAK = 0.01  # of a score: too little to pay for a change of course in an hour
PROBES = 12  # blocks that are sought in any case, and that may then be sought in vain
PATIENCE = 30  # blocks in a row without a match, after which a course is given up
MAX_DRIFT = 400e-6  # most quartz clocks are within 100 ppm
LEAST_CHANCE = 0.55  # of a probe's power: about half of what unrelated sound gives it
FFT_SIZE, BATCH = 1 << 15, 8  # of the overlap-save correlation; so many stay in the cache


@dataclass(frozen=True)
class Piece:
    """A stretch in which both recorders ran without a break."""

    start: float
    stop: float
    """Seconds of the first track."""
    lag: Curve
    """By which the second is late, at the blocks that match."""
    strength: float
    """The sum of those blocks' standard deviations above `HELD`."""

    def swapped(self) -> Piece:
        start, stop = self.start + self.lag.values[0], self.stop + self.lag.values[-1]
        return Piece(start, stop, self.lag.inverse(), self.strength)


def find_pieces(ours: Sketch, theirs: Sketch) -> list[Piece]:
    """In order of time, and the same from either side. There are none if no sound is shared."""
    if (ours.seconds, ours.powers.sum()) > (theirs.seconds, theirs.powers.sum()):
        return [piece.swapped() for piece in find_pieces(theirs, ours)]
    search = _Search(ours, theirs)
    pieces = _in_order(search.pieces(*search.courses()))
    if not pieces:
        return []
    pieces[0] = replace(pieces[0], start=max(0, -pieces[0].lag.values[0]))
    last = min(ours.seconds, theirs.seconds - pieces[-1].lag.values[-1])
    pieces[-1] = replace(pieces[-1], stop=last)
    for k in range(1, len(pieces)):
        pieces[k - 1 : k + 1] = _parted(ours, theirs, pieces[k - 1], pieces[k])
    return [piece for piece in pieces if piece.start < piece.stop]


@dataclass(frozen=True)
class _Search:
    ours: Sketch
    theirs: Sketch

    @property
    def count(self) -> int:
        return max(1, round(self.ours.seconds / BLOCK))

    @property
    def size(self) -> int:
        return len(self.ours.samples) // self.count

    def match(self, block: int, near: float | None = None) -> tuple[float, float]:
        """A block's best lag, near this one or anywhere, and its standard deviations."""
        rate, at = self.ours.sample_rate, block * self.size
        first, last = -self.size / rate, self.theirs.seconds
        if near is not None:
            first = last = at / rate + near
        first, last = round((first - BASELINE) * rate), round((last + BASELINE) * rate)
        probe, cell = self.ours.read(at, at + self.size), round(CELL * rate)
        energies = _energies(self.theirs.read(first, last + self.size), probe, cell)
        scores = _standardised(energies, float(probe @ probe), cell)
        lags = (first - at + (np.arange(len(scores)) + 0.5) * cell) / rate
        if near is not None:
            lags, scores = (each[np.abs(lags - near) <= REACH] for each in (lags, scores))
        place, score = peak(scores)
        return float(lags[0] + place * cell / rate), float(score)

    def follow(self, block: int, lag: float) -> tuple[np.ndarray, np.ndarray]:
        """Each block's lag, and its standard deviations above `HELD`."""
        lags, scores = np.full(self.count, np.nan), np.zeros(self.count)
        for walk in range(block, self.count), range(block - 1, -1, -1):
            held, last = lag, block
            for k in walk:
                if abs(k - last) > PATIENCE:
                    break
                found, score = self.match(k, held)
                if score > HELD:
                    lags[k], scores[k], held, last = found, score - HELD, found, k
        return lags, scores

    def courses(self) -> tuple[np.ndarray, np.ndarray]:
        """(courses, blocks) as from `follow`, for each lag at which some block is found."""
        courses = [(np.full(self.count, np.nan), np.zeros(self.count))]
        waiting = np.unique(np.linspace(0, self.count - 1, PROBES).round()).astype(int).tolist()
        unknown, spare = np.ones(self.count, bool), PROBES
        while waiting:
            block = waiting.pop()
            lag, score = self.match(block)
            if score > FOUND and not any(abs(lags[block] - lag) < REACH for lags, _ in courses):
                courses.append(self.follow(block, lag))
                unknown &= courses[-1][1] == 0
                spare += bool(courses[-1][1].sum() > SWITCH)
            unknown[block] = False
            if not waiting and spare and unknown.any():
                starts, stops = (
                    np.flatnonzero(np.diff(unknown, prepend=0, append=0)).reshape(-1, 2).T
                )
                waiting, spare = [int((starts + stops)[(stops - starts).argmax()] // 2)], spare - 1
        lags, scores = map(np.array, zip(*courses, strict=True))
        return lags, scores

    def pieces(self, lags: np.ndarray, scores: np.ndarray) -> list[Piece]:
        """Each run of blocks on one course, from its first match to its last."""
        path, seconds = _best_path(scores), self.size / self.ours.sample_rate
        blocks = np.flatnonzero(scores[path, np.arange(self.count)])
        times, lags, scores = (
            (blocks + 0.5) * seconds,
            *(e[path[blocks], blocks] for e in (lags, scores)),
        )
        jumps = np.flatnonzero(np.abs(np.diff(lags)) > REACH + MAX_DRIFT * np.diff(times)) + 1
        return [
            Piece(times[a], times[b - 1], Curve(times[a:b], lags[a:b]), scores[a:b].sum())
            for a, b in pairwise([0, *jumps, len(blocks)])
            if scores[a:b].sum() > SWITCH
        ]


def _energies(long: np.ndarray, short: np.ndarray, cell: int) -> np.ndarray:
    """The squared correlation at each place of `short` within `long`, averaged in cells."""
    size = min(FFT_SIZE, scipy.fft.next_fast_len(len(long) + cell, real=True))
    step, count = (size - len(short)) // cell * cell, (len(long) - len(short)) // cell
    parts = sliding_window_view(np.pad(long, (0, size)), size)[: count * cell : step]
    matched = scipy.fft.rfft(short, size).conj()

    def energies(first: int) -> np.ndarray:
        spectra = scipy.fft.rfft(parts[first : first + BATCH]) * matched
        cells = scipy.fft.irfft(spectra, size)[:, :step].reshape(len(spectra), -1, cell)
        return np.einsum("pcl,pcl->pc", cells, cells).ravel() / cell

    return np.concatenate(map_threads(energies, range(0, len(parts), BATCH)))[:count]


def _standardised(energies: np.ndarray, power: float, cell: int) -> np.ndarray:
    """Summed over the echoes, in standard deviations of a chi-squared above the lags around.

    Those hold what a steady tone adds. Beside silence, the probe's own `power` sets the level.
    """
    window = np.hanning(round(2 * ECHOES / CELL) + 1)
    window /= window.sum()
    around = uniform_filter1d(energies, round(2 * BASELINE / CELL))
    chance = np.maximum(around, LEAST_CHANCE * power) + 1e-9
    return (convolve1d(energies, window) / chance - 1) / np.sqrt(2 * (window @ window) / cell)


def _best_path(scores: np.ndarray) -> np.ndarray:
    """Viterbi: each block's course, where a change of course costs `SWITCH`.

    Past half a block's best score, more hardly counts. So a course which holds is not left for a
    sound that recurs.
    """
    scores = np.minimum(scores, np.maximum(scores.max(axis=0) / 2, SWITCH)) + TIE_BREAK * scores
    totals, origins = np.zeros(len(scores)), []
    for column in scores.T:
        stays = totals >= totals.max() - SWITCH
        origins.append(np.where(stays, np.arange(len(scores)), totals.argmax()))
        totals = np.maximum(totals, totals.max() - SWITCH) + column
    path = [totals.argmax()]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def _in_order(pieces: list[Piece]) -> list[Piece]:
    """Without those that would make a track run backwards, as a sound that recurs does."""
    kept: list[Piece] = []
    for piece in sorted(pieces, key=lambda piece: -piece.strength):
        trial = sorted([*kept, piece], key=lambda piece: piece.start)
        if all(a.swapped().stop < b.swapped().start + BLOCK for a, b in pairwise(trial)):
            kept = trial
    return kept


def _parted(ours: Sketch, theirs: Sketch, before: Piece, after: Piece) -> tuple[Piece, Piece]:
    """Both pieces, extended to the moment at which one of the recorders paused."""
    old, new = before.lag.values[-1], after.lag.values[0]
    pause = max(0, old - new)  # of theirs. If ours paused, its pieces touch.
    start = before.stop - BLOCK
    stop = max(start, after.start - pause) + BLOCK
    times, early = coherence(ours, theirs, old, start, stop)
    late = coherence(ours, theirs, new, start + pause, stop + pause)[1][: len(early)]
    cut = times[np.cumsum(early[: len(late)] - late).argmax()] + ours.hop / ours.sample_rate / 2
    return replace(before, stop=cut), replace(after, start=cut + pause)
