"""The diarisation error rate, with no collar and with overlapping speech counted."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..turns import Turn


def diarisation_error_rate(reference: Sequence[Turn], found: Sequence[Turn]) -> float:
    """Missed, false and confused speech over the true speech, with talkers best matched."""
    times = np.unique([time for turn in (*reference, *found) for time in turn[1:]])
    durations = np.diff(times)
    truth, guess = (_activity(turns, times) for turns in (reference, found))
    if not (speech := truth.sum(axis=0) @ durations):
        raise ValueError("the reference holds no speech, so there is no error rate")
    agreement = truth * durations @ guess.T
    correct = agreement[linear_sum_assignment(agreement, maximize=True)].sum()
    return float((np.maximum(truth.sum(axis=0), guess.sum(axis=0)) @ durations - correct) / speech)


def _activity(turns: Sequence[Turn], times: np.ndarray) -> np.ndarray:
    """(talkers, intervals between the times)."""
    talkers = list(dict.fromkeys(turn[0] for turn in turns))
    active = np.zeros((len(talkers), max(0, len(times) - 1)))
    for talker, start, end in turns:
        active[talkers.index(talker), slice(*np.searchsorted(times, [start, end]))] = 1
    return active
