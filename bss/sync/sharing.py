"""Whether two tracks were recorded in one room at one time, or only have some sound in common."""

import numpy as np

from .offsets import BLOCK, REACH, Piece, find_pieces
from .sketches import Sketch, coherence

# Of the time in which both tracks hold talk, this share must match; or else these seconds, which
# no jingle lasts. Phones across an echoing room match for over 0.9 of it.
MATCHED, LONGEST_JINGLE = 2 / 3, 60.0
LEAST_TALK = 0.5  # seconds. Less may be the click with which one track stops as the other starts.
ONE_WAY = 0.4  # of the `_symmetry`. A room gives over 0.8, and an echo 10 dB down about 0.1.
N_BLOCKS = 100  # in which that is measured, however long the tracks
LOUD = 0.9  # quantile of the power. Louder frames count no more, or one knock would decide.


def shared_pieces(ours: Sketch, theirs: Sketch) -> list[Piece]:
    """As `find_pieces`, but none if the tracks share only a jingle, or a call's echo."""
    pieces = find_pieces(ours, theirs)
    is_shared = pieces and _match_throughout(ours, theirs, pieces)
    return pieces if is_shared and _symmetry(ours, theirs, pieces) > ONE_WAY else []


def _match_throughout(ours: Sketch, theirs: Sketch, pieces: list[Piece]) -> bool:
    """Whether most talk that both hold lies within a block of one that matches."""
    both = matched = 0
    for piece in pieces:
        times = np.arange(piece.start, piece.stop, ours.frame)
        talk = ours.at(times, ours.talk) & theirs.at(times + piece.lag(times), theirs.talk)
        begun, ended = (np.searchsorted(piece.lag.times + side, times) for side in (-BLOCK, BLOCK))
        both, matched = both + talk.sum(), matched + talk[begun > ended].sum()
    return matched >= np.clip(MATCHED * both, *np.divide([LEAST_TALK, LONGEST_JINGLE], ours.frame))


def _symmetry(ours: Sketch, theirs: Sketch, pieces: list[Piece]) -> float:
    """The coherence while one track is loud, over that while the other is; at most 1.

    It is taken at the strongest lag, from its first piece to its last, since the lag of an echo
    that goes both ways comes and goes with the turns.
    """
    lags = max(pieces, key=lambda piece: piece.strength).lag
    alike = [p for p in pieces if abs(p.lag.values.mean() - lags.values.mean()) < REACH]
    starts, values, powers = np.arange(alike[0].start, alike[-1].stop, BLOCK), [], []
    for start in starts[:: 1 + len(starts) // N_BLOCKS]:
        lag = float(lags(np.array(start + BLOCK / 2)))
        times, found = coherence(ours, theirs, lag, start, min(start + BLOCK, alike[-1].stop))
        values.append(found)
        powers.append([ours.at(times, ours.powers), theirs.at(times + lag, theirs.powers)])
    weights = np.hstack(powers) + 1e-300
    weights = weights.clip(max=np.quantile(weights, LOUD, axis=1, keepdims=True))
    means = weights @ np.concatenate(values) / weights.sum(axis=1)
    return float(means.min() / (np.abs(means).max() + 1e-12))
