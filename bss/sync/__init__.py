"""A stage in front of the methods: it puts all channels on one clock, at a steady gain.

stage.py        `synchronise`, and its result
correcting.py   what is corrected against what, and what is left out
offsets.py      the lag between two tracks to a few milliseconds, from their onsets
patterns.py     links between moments in which the same person talks
lag_fitting.py  the lag to a microsecond, from those links
clocks.py       the verdict: in step, late, drifting, or with samples lost
gains.py        how one track's gain moves against another's
blame.py        whose gain it is that moves
corrections.py  the report
tracks.py       a channel, read through its corrections
"""

from .stage import Synchronised, synchronise

__all__ = ["Synchronised", "synchronise"]
