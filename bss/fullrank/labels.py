"""What is known of who speaks when, before any fitting."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..recording import Recording
from ..spatial import frame_stft
from ..turns import Turn
from .calibration import Calibrated

LEAST_SECONDS = 1.4  # of a talker, from which their place can be learnt


@dataclass(frozen=True)
class Labels:
    active: np.ndarray
    """(classes, steps) booleans. Where none is active, nothing is known."""
    step: int
    """Samples."""

    @classmethod
    def of_turns(cls, turns: Sequence[Turn], count: int, recording: Recording) -> Labels:
        """A row for each of `count` speakers."""
        step = frame_stft(recording.sample_rate).hop
        active = np.zeros((count, -(-recording.shape[1] // step)), bool)
        for source, *seconds in turns:
            first, last = np.multiply(seconds, recording.sample_rate / step).clip(0)
            active[source, int(first) : int(np.ceil(last))] = True
        return cls(active, step)

    def at(self, samples: np.ndarray) -> np.ndarray:
        """(classes, ...), at these samples of the recording."""
        return self.active.take(samples // self.step, axis=1, mode="clip")

    def by_place(self, groups: Labels) -> Labels:
        """From speakers to classes: the groups of single-talker segments, as far as turns agree.

        So a speaker who moves gets a class for each place. One who has no group keeps their turns.
        """
        places = groups.at(self.step * np.arange(self.active.shape[1]))
        alone = np.vstack([self.active & (self.active.sum(axis=0) == 1), ~self.active.any(axis=0)])
        owners = (places.astype(np.float32) @ alone.T).argmax(axis=1)  # the last is nobody
        placeless = np.delete(self.active, owners[owners < len(self.active)], axis=0)
        placeless = placeless[placeless.any(axis=1)]
        unplaced = ~((owners[:, None] == owners) @ places)  # where any of the owner's may sound
        in_turn = np.vstack([self.active, np.zeros_like(alone[-1])])[owners]
        classes = (places & np.vstack([self.active, alone[-1]])[owners]) | (in_turn & unplaced)
        return Labels(np.vstack([classes, placeless]), self.step)


def hearing_everyone(signal: Calibrated, labels: Labels) -> Calibrated:
    """Talkers are learnt while all channels run. So one that missed a talker is left out."""
    kept, least = signal.steady().channels, LEAST_SECONDS * signal.sample_rate / labels.step
    active = labels.active[labels.active.sum(axis=1) >= least]
    edges = signal.recording.present(labels.step * np.arange(active.shape[1] + 1))
    for channel in (c for c in signal.channels if c not in kept):
        left = active & edges[channel, :-1] & edges[channel, 1:]
        if (left.sum(axis=1) >= least).all():
            active, kept = left, [*kept, channel]
        else:
            logging.getLogger("bss").warning(
                "ignoring channel %d: someone talks only while it is not running", channel
            )
    return signal.only(kept)
