"""Which of several files belong together: as one recorder's take, and as one occasion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

import numpy as np

from ..checks import Signal
from .corrections import Correction
from .offsets import Piece, find_pieces
from .seams import continues, hear_the_same_places
from .sharing import shared_pieces
from .sketches import Sketch, sketch
from .tracks import Track

# Seconds from the end of a recorder's file to the start of its next, on another recorder's clock.
# Coarse lags err by less than the first, and a recorder opens a file in less than the second.
SEAM = -0.1, 2.0
CALL = "For a call's files that start together, use --no-sync (in Python, correct=False)"


@dataclass(eq=False)
class Recorder:
    """One or more consecutive files, whose channels are in step with each other."""

    name: str
    files: list[int]
    signal: Signal
    seconds: float
    tracks: dict[int, Track]
    """Of the chosen channels, by their numbers."""
    channels: list[int]
    """The live ones that are kept. The first leads: it was not moved."""
    corrections: list[Correction]
    _pieces: dict[Recorder, list[Piece]] = field(default_factory=dict)

    @property
    def leader(self) -> Track:
        return self.tracks[self.channels[0]]

    @cached_property
    def sketch(self) -> Sketch:
        return sketch(self.leader)

    def shared_with(self, other: Recorder) -> list[Piece]:
        if other not in self._pieces:
            is_live = self.channels and other.channels
            self._pieces[other] = shared_pieces(self.sketch, other.sketch) if is_live else []
            other._pieces[self] = [piece.swapped() for piece in self._pieces[other]]
        return self._pieces[other]


def join_takes(files: list[Recorder], join: Callable[[list[int]], Recorder]) -> list[Recorder]:
    """With consecutive files made one recorder by `join`. The surest seams are closed first."""
    live = [file for file in files if file.channels]
    doubts = {pair: _doubt(*pair, live) for pair in permutations(live, 2)}
    takes = [[file] for file in files]
    for first, second in sorted(doubts, key=doubts.__getitem__):
        head, tail = (next(take for take in takes if each in take) for each in (first, second))
        is_open = head is not tail and head[-1] is first and tail[0] is second
        if is_open and doubts[first, second] < np.inf:
            head += tail
            takes.remove(tail)
    return [take[0] if len(take) == 1 else join([f.files[0] for f in take]) for take in takes]


def _doubt(first: Recorder, second: Recorder, files: list[Recorder]) -> float:
    """That `second` is the next file of the same recorder; infinite if it is not.

    The waveform at the seam is surest. Next is their gap in seconds, on a third recorder's clock.
    Failing both, files that hear the same talkers' places, but no sound twice, not even a jingle,
    are taken in the order given.
    """
    layouts = [(f.signal.shape[0], {t.channel for t in f.tracks.values()}) for f in (first, second)]
    if layouts[0] != layouts[1] or first.shared_with(second):
        return np.inf
    if continues(first.signal, second.signal):
        return 0.0
    gaps = [
        starts[0].lag.values[0] - ends[-1].lag.values[-1] - first.seconds
        for third in files
        if third not in (first, second)
        and (ends := first.shared_with(third))
        and (starts := second.shared_with(third))
    ]
    if gaps:
        return min((abs(gap) for gap in gaps if SEAM[0] < gap < SEAM[1]), default=np.inf)
    distance = second.files[0] - first.files[0]
    pairs = [[f.tracks[c] for c in sorted(f.channels)[:2]] for f in (first, second)]
    if distance < 0 or min(map(len, pairs)) < 2:
        return np.inf
    is_next = hear_the_same_places(*pairs) and not find_pieces(first.sketch, second.sketch)
    return SEAM[1] + distance if is_next else np.inf


def of_one_occasion(recorders: list[Recorder], needed: Sequence[int | None]) -> list[Recorder]:
    """Those that share sound. The others may be one file, or any that hold no speech.

    A recorder with one of the `needed` channels cannot be left out.
    """
    groups = _groups(recorders)
    if len(groups) == 1:
        return groups[0]
    kept, *others = sorted(groups, key=_worth, reverse=True)
    rest = [recorder for group in others for recorder in group]
    speaking = [group for group in others if _worth(group)[0]]
    is_clear = not speaking or (
        len(speaking) == len(speaking[0]) == 1 and _worth(speaking[0]) < _worth(kept)
    )
    is_needed = any(c in recorder.tracks for recorder in rest for c in needed)
    if is_needed or not is_clear or sum(len(each.channels) for each in kept) < 2:
        raise ValueError(_refusal(kept, rest))
    return kept


def why_useless(recorder: Recorder) -> str:
    if not recorder.channels:
        return "it is silent"
    cause = "it shares no sound with the others"
    return f"{cause}. {CALL}" if recorder.sketch.holds_speech else cause


def _groups(recorders: list[Recorder]) -> list[list[Recorder]]:
    """The connected components, where recorders are linked if they share sound."""
    groups: list[list[Recorder]] = []
    for recorder in recorders:
        linked = [group for group in groups if any(map(recorder.shared_with, group))]
        groups = [group for group in groups if group not in linked]
        groups.append(
            [each for each in recorders if each is recorder or any(each in g for g in linked)]
        )
    return groups


def _worth(group: list[Recorder]) -> tuple[bool, int, int]:
    """Whether it holds speech; its live recorders; and its live channels, up to the two needed."""
    live = [recorder for recorder in group if recorder.channels]
    speaks = len(live) > 1 or any(recorder.sketch.holds_speech for recorder in live)
    return speaks, len(live), min(2, sum(len(recorder.channels) for recorder in live))


def _refusal(kept: list[Recorder], rest: list[Recorder]) -> str:
    if silent := [recorder.name for recorder in rest if not recorder.channels]:
        return f"{silent[0]} is silent, so it shares no sound; leave it out"
    apart, home = (" and ".join(recorder.name for recorder in each) for each in (rest, kept))
    return (
        f"{apart} {'share' if len(rest) > 1 else 'shares'} no sound with {home}, or too little;"
        f" give only recordings that were made in one room at one time. {CALL}"
    )
