"""A stage in front of the methods: it puts all channels on one clock, at a steady gain.

stage.py        `synchronise`, and the checks of its arguments
assembly.py     its steps, in order
synchronised.py its result
correcting.py   one recorder's channels: what is moved against what, and what is left out
recorders.py    which files are one recorder's, and which belong to the occasion
seams.py        whether one file continues another
timeline.py     the recorders, placed on a common clock
sketches.py     a track's low band, whitened and decimated
offsets.py      the pieces that two tracks share, and their lags to some milliseconds
sharing.py      whether those are a room's sound, or only a jingle or an echo
patterns.py     links between moments in which the same person talks
lag_fitting.py  the lag to a microsecond, from those links
clocks.py       the verdict: in step, late, drifting, or with jumps and pauses
gains.py        how one track's gain moves against another's
evidence.py     whether undoing that explains the tracks better
blame.py        whose gain it is that moves
corrections.py  the report
tracks.py       a channel, read through its corrections
"""

from .stage import synchronise
from .synchronised import Synchronised

__all__ = ["Synchronised", "synchronise"]
