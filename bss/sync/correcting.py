"""The channels of one recorder: which is moved against which, and which is no microphone."""

from dataclasses import dataclass, field

import numpy as np

from ..compiled.threads import map_threads
from .clocks import find_lag, latency, seem_in_step
from .corrections import Correction, how_late, of_lag
from .gains import find_gain, is_step
from .sharing import shared_pieces
from .sketches import Sketch, sketch
from .tracks import Curve, Track

# Seconds. The reference is moved to its recorder's other channels only if it is late by so much.
# Less may be its distance, and more, or being early, means another recorder.
MIN_LATENCY, MAX_LATENCY = 0.01, 0.5


@dataclass
class Corrector:
    """Replaces `tracks` by corrected ones, and notes each correction."""

    tracks: dict[int, Track]
    reference: int | None
    may_leave_out: bool
    corrections: list[Correction] = field(default_factory=list)
    _sketches: dict[int, Sketch] = field(default_factory=dict)

    def align_channels(self, channels: list[int]) -> list[int]:
        """Returns those kept, with the one whose clock they follow first."""
        groups = self._groups_in_step(channels)
        if len(groups) < 2:
            return channels
        self._sketches = {group[0]: sketch(self.tracks[group[0]]) for group in groups}
        for main in sorted(groups, key=len, reverse=True)[:2]:  # the first may be a remote guest
            lags = self._lags(main, groups)
            if len(main) > 1 or len(lags) > 1:
                break
        else:
            return sorted(channels, key=lambda c: not self._sketches[c].holds_speech)
        groups = [g for g in groups if not self._leave_out(g, main, lags.get(g[0]))]
        own = next((group for group in groups if self.reference in group), groups[0])
        is_late = MIN_LATENCY < latency(lags.get(own[0], Curve.constant(0))) < MAX_LATENCY
        if own is not main and _moves(lags.get(own[0])) and not (len(own) < len(main) and is_late):
            lags = self._lags(main := own, groups)
        for group in groups:
            if group[0] in lags:
                self._retime(group, lags[group[0]])
        return sorted((c for group in groups for c in group), key=lambda c: c not in main)

    def _groups_in_step(self, channels: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        for c in channels:
            alike = (g for g in groups if seem_in_step(self.tracks[g[0]], self.tracks[c]))
            if group := next(alike, None):
                group.append(c)
            else:
                groups.append([c])
        return groups

    def _lags(self, main: list[int], groups: list[list[int]]) -> dict[int, Curve]:
        """For the first channel of each group that shares the sound of `main`."""

        def find(c: int) -> Curve | None:
            if c == main[0]:
                return Curve.constant(0)
            pieces = shared_pieces(self._sketches[main[0]], self._sketches[c])
            return find_lag(self.tracks[main[0]], self.tracks[c], pieces) if pieces else None

        firsts = [group[0] for group in groups]
        return {c: lag for c, lag in zip(firsts, map_threads(find, firsts), strict=True) if lag}

    def _leave_out(self, group: list[int], main: list[int], lag: Curve | None) -> bool:
        """Whether a lone channel is no microphone, as the channels in `main` are."""
        c, *others = group
        if not self.may_leave_out or others or c == self.reference:
            return False
        microphones = [self.tracks[each] for each in main]
        if lag is None and not self._sketches[c].holds_speech:
            cause = "it shares no sound with the others, and holds no speech"
        elif lag and len(main) > 1 and _is_processed(self.tracks[c], microphones, lag):
            cause = (
                f"it is {how_late(latency(lag))} and its level moves, like a device's processed or"
                " playback signal"
            )
        else:
            return False
        sentence = f"channel {c} is left out: {cause}"
        self.corrections.append(Correction.of("left out", group, np.nan, sentence))
        return True

    def _retime(self, channels: list[int], lag: Curve) -> None:
        if _moves(lag):
            name = f"channel{'s' if len(channels) > 1 else ''} {', '.join(map(str, channels))}"
            self.corrections += of_lag(name, channels, lag)
            for c in channels:
                self.tracks[c] = self.tracks[c].corrected(lag=lag)


def _moves(lag: Curve | None) -> bool:
    return lag is not None and bool(lag.values.any())


def _is_processed(track: Track, microphones: list[Track], lag: Curve) -> bool:
    """Among close microphones, whose levels all move, its own must be proven to."""
    if not 0 < abs(latency(lag)) <= MAX_LATENCY:
        return False
    gain = find_gain(microphones[0], track.corrected(lag=lag), agreement=-np.inf)  # in any band
    if gain is None or is_step(gain.curve.values):
        return False
    return gain.is_proven or not find_gain(microphones[0], microphones[1])
