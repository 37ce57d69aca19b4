"""Talkers are learnt while all channels run. So a recorder that missed someone cannot be used."""

import logging
from dataclasses import replace

import numpy as np

from ..checks import Signal
from ..survey import Survey
from .solos import MIN_SEGMENTS, find_solos


def hearing_everyone(mixture: Signal, sample_rate: float, found: Survey) -> Survey:
    """Without the part-time channels that would cost a talker. The mixture has no offset."""
    if not found.runs:
        return found
    steady = [c for c in found.distinct if c not in found.runs]
    solos = find_solos(mixture, sample_rate, steady)
    alone = solos.alone[solos.alone.sum(axis=1) >= MIN_SEGMENTS]
    starts, runs = solos.length * np.arange(alone.shape[1]), {}
    for channel, (first, last) in found.runs.items():
        left = alone & (first <= starts) & (starts + solos.length <= last)
        if (left.sum(axis=1) >= MIN_SEGMENTS).all():
            alone, runs[channel] = left, (first, last)
        else:
            logging.getLogger("bss").warning(
                "ignoring channel %d: someone talks only while it is not running", channel
            )
    return replace(found, distinct=[c for c in found.distinct if c in (*steady, *runs)], runs=runs)
