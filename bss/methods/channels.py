"""Which channels of a mixture a method can use."""

import numpy as np

from ..task import NotApplicable, Task

FAINT = 1e-4
"""A channel with less than this share of the loudest one's power may be a dead input's hiss."""


def matched_channels(task: Task, method: str) -> list[int]:
    """The distinct channels that are not faint, for methods that rely on the microphones' gains."""
    powers = np.var(task.mixture, axis=1)
    channels = [j for j in task.distinct if powers[j] > FAINT * powers.max()]
    if len(channels) < 2:
        raise ValueError(
            f"{method} needs two channels within 40 dB of the loudest: match their gains, or use"
            " fullrank"
        )
    return channels


def determined_channels(task: Task, method: str) -> list[int]:
    """The distinct channels, which must be no fewer than the sources."""
    channels = list(task.distinct)
    if len(channels) < task.n_sources:
        spare = len(task.mixture) - len(channels)
        aside = f" (and {spare} silent or duplicated)" if spare else ""
        raise NotApplicable(
            f"{method} needs a microphone per source, but there are {task.n_sources} sources and"
            f" {len(channels)} microphones{aside}: use fullrank, sawada2007 or duet"
        )
    return channels
