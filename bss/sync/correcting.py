"""Which channel is corrected against which: within each recorder, and then between them."""

from dataclasses import dataclass, field

import numpy as np

from ..compiled.threads import map_threads
from .blame import find_gains
from .clocks import Clock, find_clock, seem_in_step
from .corrections import Correction, how_late, of_clock, of_gain
from .gains import find_gain, is_step
from .tracks import Track

# Seconds. The reference is moved to its recorder's other channels only if it is late by so much.
# Less may be its distance, and more, or being early, means another recorder.
MIN_LATENCY, MAX_LATENCY = 0.01, 0.5


@dataclass
class Corrector:
    """Replaces `tracks` by corrected ones, and notes each correction."""

    tracks: list[Track]
    reference: int | None
    may_leave_out: bool
    corrections: list[Correction] = field(default_factory=list)

    def align_channels(self, channels: list[int]) -> list[int]:
        """Of one recorder. Returns those kept, with the one whose clock they follow first."""
        groups = self._groups_in_step(channels)
        if len(groups) < 2:
            return channels
        main = max(groups, key=len)
        clocks = self._clocks(main, groups)
        groups = [g for g in groups if not self._leave_out(g, main, clocks[g[0]])]
        own = next((group for group in groups if self.reference in group), groups[0])
        if own is not main and not (len(own) < len(main) and _is_latency(clocks[own[0]])):
            clocks = self._clocks(main := own, groups)
        for group in groups:
            name = "channels" if len(group) > 1 else "channel"
            self._retime(f"{name} {', '.join(map(str, group))}", group, clocks[group[0]])
        return sorted((c for group in groups for c in group), key=lambda c: c not in main)

    def align_recorders(self, recorders: list[tuple[str, list[int]]]) -> None:
        """From each one's name and channels. The first keeps its clock."""
        for name, members in recorders:
            if not members:
                raise ValueError(f"{name} is silent, so it shares no sound; leave it out")
        (home, (first, *_)), *others = recorders
        leaders = [self.tracks[members[0]] for _, members in others]
        clocks = map_threads(lambda track: _clock(self.tracks[first], track), leaders)
        if apart := [name for (name, _), clock in zip(others, clocks, strict=True) if not clock]:
            raise ValueError(
                f"{' and '.join(apart)} {'share' if len(apart) > 1 else 'shares'} no sound with"
                f" {home}; give only recordings that were made in one room at one time"
            )
        for (name, members), clock in zip(others, clocks, strict=True):
            self._retime(name, members, clock)

    def steady_gains(self, channels: list[int]) -> None:
        channels = sorted(channels, key=lambda c: c != self.reference)
        gains = find_gains([self.tracks[c] for c in channels]) if channels else []
        for c, gain in zip(channels, gains, strict=True):
            if gain:
                self.tracks[c] = self.tracks[c].corrected(gain=gain)
                self.corrections.append(of_gain(c, gain))

    def _groups_in_step(self, channels: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        for c in channels:
            alike = (g for g in groups if seem_in_step(self.tracks[g[0]], self.tracks[c]))
            if group := next(alike, None):
                group.append(c)
            else:
                groups.append([c])
        return groups

    def _clocks(self, main: list[int], groups: list[list[int]]) -> dict[int, Clock | None]:
        """For the first channel of each group."""
        others = [group[0] for group in groups if group is not main]
        clocks = map_threads(lambda c: find_clock(self.tracks[main[0]], self.tracks[c]), others)
        return dict(zip(others, clocks, strict=True)) | {main[0]: Clock(None)}

    def _leave_out(self, group: list[int], main: list[int], clock: Clock | None) -> bool:
        """Whether a lone channel is no microphone, as the channels in `main` are."""
        if not self.may_leave_out or not len(group) == 1 < len(main) or self.reference in group:
            return False
        cause = _why_no_microphone(self.tracks[group[0]], self.tracks[main[0]], clock)
        if cause:
            sentence = f"channel {group[0]} is left out: {cause}"
            self.corrections.append(Correction.of("left out", group, np.nan, sentence))
        return bool(cause)

    def _retime(self, name: str, channels: list[int], clock: Clock | None) -> None:
        if clock:
            self.corrections += of_clock(name, channels, clock)
            for c in channels:
                self.tracks[c] = self.tracks[c].corrected(lag=clock.lag)


def _why_no_microphone(track: Track, microphone: Track, clock: Clock | None) -> str | None:
    if clock is None:
        return "it shares no sound with the others"
    if not clock.latency or abs(clock.latency) > MAX_LATENCY:
        return None
    gain = find_gain(microphone, track.corrected(lag=clock.lag), agreement=-np.inf)  # in any band
    if not gain or is_step(gain.values):
        return None
    return (
        f"it is {how_late(clock.latency)} and its level moves, like a device's processed or"
        " playback signal"
    )


def _clock(reference: Track, other: Track) -> Clock | None:
    return Clock(None) if seem_in_step(reference, other) else find_clock(reference, other)


def _is_latency(clock: Clock | None) -> bool:
    if clock is None or clock.lag is None:
        return True
    return MIN_LATENCY < (clock.latency or 0) < MAX_LATENCY
