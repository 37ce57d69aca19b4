"""From files to corrected tracks: each recorder, then the timeline, then the gains."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ..checks import Signal
from ..scan import Scan, scan
from .blame import find_gains
from .correcting import Corrector
from .corrections import Correction, of_gain, of_lag
from .recorders import Recorder, join_takes, of_one_occasion, why_useless
from .seams import Joined
from .synchronised import Synchronised
from .timeline import Timeline, find_timeline
from .tracks import ROUNDING, Track


@dataclass(frozen=True)
class Files:
    """The recordings at one rate, and what was asked for."""

    signals: list[Signal]
    sample_rate: float
    names: Sequence[str]
    owners: list[int]
    """Each channel's recording."""
    chosen: list[int]
    reference: int | None
    may_leave_out: bool
    scans: dict[int, Scan] = field(default_factory=dict)

    @property
    def used(self) -> list[int]:
        return sorted({self.owners[c] for c in self.chosen})

    def as_given(self) -> Synchronised:
        length = max(self.signals[k].shape[1] for k in self.used)
        spans = {k: (0.0, self.signals[k].shape[1] / self.sample_rate) for k in self.used}
        return self._result({}, length, self.chosen, [], spans)

    def corrected(self, clock: int) -> Synchronised:
        """On the clock of this recording, if it is of any use."""
        recorders = join_takes([self._recorder([k]) for k in self.used], self._recorder)
        needed = self.chosen if not self.may_leave_out else [self.reference]
        kept = of_one_occasion(recorders, needed)
        kept.sort(key=lambda r: (clock not in r.files, self.reference not in r.tracks))
        timeline, length = find_timeline(kept, self.sample_rate)
        spans: dict[int, tuple[float, float]] = {}
        tracks, corrections = {}, []
        for recorder in recorders:
            if recorder not in kept:
                sentence = f"{recorder.name} is left out: {why_useless(recorder)}"
                corrections.append(Correction.of("left out", [*recorder.tracks], np.nan, sentence))
        for recorder in kept:
            lag = timeline.lags[recorder]
            corrections += recorder.corrections
            corrections += of_lag(recorder.name, recorder.channels, lag, timeline.origin)
            spans |= self._spans(recorder, timeline)
            moved = lag if np.abs(lag.values).max() > ROUNDING else None
            for c, track in recorder.tracks.items():
                tracks[c] = replace(track.corrected(moved), length=length)
        live = [c for recorder in kept for c in recorder.channels]
        corrections += _steady_gains(tracks, sorted(live, key=lambda c: c != self.reference))
        left_out = [c for each in corrections if each.kind == "left out" for c in each.channels]
        usable = [c for c in self.chosen if c in tracks and c not in left_out]
        return self._result(tracks, length, usable, corrections, spans)

    def _recorder(self, files: list[int]) -> Recorder:
        """Of consecutive files. The reference's, or else the first, numbers its channels."""
        owner = None if self.reference is None else self.owners[self.reference]
        k = min(files, key=lambda k: (k != owner, k))
        signal = self.signals[k] if len(files) == 1 else Joined([self.signals[k] for k in files])
        scanned = self.scans[k] = scan(signal, self.sample_rate)
        first, live = self.owners.index(k), scanned.live(range(signal.shape[0]))
        means = scanned.peak * scanned.means
        tracks = {
            c: Track(signal, c - first, self.sample_rate, means[c - first])
            for c in self.chosen
            if self.owners[c] == k
        }
        corrector = Corrector(tracks, self.reference, self.may_leave_out)
        name = " + ".join(self.names[k] for k in files)
        if len(files) > 1:
            sentence = f"{name}: joined, as consecutive files of one recorder"
            corrector.corrections.append(Correction.of("joined", [*tracks], np.nan, sentence))
        channels = corrector.align_channels([c for c in tracks if c - first in live])
        seconds = signal.shape[1] / self.sample_rate
        return Recorder(name, files, signal, seconds, tracks, channels, corrector.corrections)

    def _spans(self, recorder: Recorder, timeline: Timeline) -> dict[int, tuple[float, float]]:
        ends = np.cumsum([0, *(self.signals[k].shape[1] for k in recorder.files)])
        own = pairwise(ends / self.sample_rate)
        return {
            k: timeline.span(recorder, *each) for k, each in zip(recorder.files, own, strict=True)
        }

    def _result(
        self,
        tracks: dict[int, Track],
        length: int,
        usable: list[int],
        corrections: list[Correction],
        spans: dict[int, tuple[float, float]],
    ) -> Synchronised:
        """Channels that have no track are as they were given."""
        given = [
            Track(signal, c, self.sample_rate, length=length)
            for signal in self.signals
            for c in range(signal.shape[0])
        ]
        every = [tracks.get(c, track) for c, track in enumerate(given)]
        places = [spans.get(k) for k in range(len(self.signals))]
        return Synchronised(every, (len(every), length), usable, corrections, places)


def _steady_gains(tracks: dict[int, Track], channels: list[int]) -> list[Correction]:
    """Replaces the tracks whose gain moves. In doubt, the first channel is the steady one."""
    gains = find_gains([tracks[c] for c in channels]) if channels else []
    moving = {c: gain for c, gain in zip(channels, gains, strict=True) if gain}
    tracks |= {c: tracks[c].corrected(gain=gain) for c, gain in moving.items()}
    return [of_gain(c, gain) for c, gain in moving.items()]
