"""What is known of who speaks when, before any fitting."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..recording import Recording
from ..spatial import frame_stft
from ..turns import Turn
from .calibration import Calibrated
from .parameters import NOBODY

LEARNABLE_SECONDS = 1.4  # of a talker, from which their place can be learnt
LEAST_OVERLAP = 0.25  # of a class and its speaker's turns. Sloppy edges give others under 0.1.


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
        active &= recording.sounding(step * np.arange(active.shape[1]))
        if not active.any():
            raise ValueError("the recording is silent in all the turns; are they another's?")
        return cls(active, step)

    def at(self, samples: np.ndarray) -> np.ndarray:
        """(classes, ...), at these samples of the recording."""
        return self.active.take(samples // self.step, axis=1, mode="clip")


def label_classes(speakers: Labels, groups: Labels, sample_rate: float) -> Labels:
    """From speakers' turns to classes: one for each group of single-talker segments.

    So a speaker who moves gets a class for each place. One who has no group gets a class from their
    turns, unless those are brief and lie where another is heard alone: that is a diariser's slip.
    """
    turns, places = speakers.active, groups.at(speakers.step * np.arange(speakers.active.shape[1]))
    owners = owners_by_overlap(places.astype(np.float32), turns & (turns.sum(axis=0) == 1))
    is_owned = owners != NOBODY
    in_turn = turns[owners] & is_owned[:, None]
    undisputed = places & (in_turn | ~turns.any(axis=0))
    unplaced = in_turn & ~((owners[:, None] == owners) @ places)  # any of the owner's may sound
    rest = np.delete(turns, owners[is_owned], axis=0)
    lengths, within_groups = rest.sum(axis=1), (rest & places[is_owned].any(axis=0)).sum(axis=1)
    is_slip = (lengths * speakers.step < LEARNABLE_SECONDS * sample_rate) & (
        2 * within_groups >= lengths
    )
    return Labels(np.vstack([undisputed | unplaced, rest[~is_slip]]), speakers.step)


def owners_by_overlap(classes: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(classes,): the speaker, or `NOBODY`, from (classes, frames) and (speakers, frames) weights.

    Turns may cover only a little of the speech, so an overlap counts against the lesser of the two.
    """
    overlaps = classes @ turns.T
    lesser = np.minimum.outer(classes.sum(axis=1), overlaps.sum(axis=0))
    speakers = overlaps.argmax(axis=1)
    is_owned = (overlaps > LEAST_OVERLAP * lesser)[np.arange(len(classes)), speakers]
    return np.where(is_owned, speakers, NOBODY)


def without_channels_that_miss_a_talker(signal: Calibrated, labels: Labels) -> Calibrated:
    """Talkers are learnt while all channels run, so a part-time channel could hide one."""
    kept, least = signal.steady().channels, LEARNABLE_SECONDS * signal.sample_rate / labels.step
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
    if len(kept) == len(signal.channels):
        return signal
    channels = [c for c in signal.recording.channels if c in kept]
    return replace(signal.only(kept), recording=replace(signal.recording, channels=channels))
