"""`synchronise`: first the channels of each recorder among themselves, then the recorders."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import soxr

from ..checks import Signal, check_channel_count, check_recorder
from ..compiled.threads import map_threads
from ..survey import live_channels
from .blame import find_gains
from .clocks import LATE, Clock, find_clock, seem_in_step
from .gains import find_gain, is_step
from .tracks import Curve, Track

# Seconds. The reference is moved to its recorder's other channels only if it is late by so much.
# Less may be its distance, and more, or being early, means another recorder.
MIN_LATENCY, MAX_LATENCY = 0.01, 0.5
REPORTED_SECONDS = 60  # over which the drift is taken, to say how far it wanders


@dataclass(frozen=True)
class Synchronised:
    """The corrected (channels, samples), worked out as they are read: `result[:, :]` is all."""

    tracks: list[Track]
    shape: tuple[int, int]
    usable: list[int]
    """The channels that are not left out."""
    corrections: list[str]
    """What was found, in one line each."""

    @property
    def sample_rate(self) -> float:
        return self.tracks[0].sample_rate

    @property
    def changes_samples(self) -> bool:
        return any(track.is_corrected for track in self.tracks)

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, samples = key
        start, stop, step = samples.indices(self.shape[1])
        rows = map_threads(lambda track: track.read(start, stop), self.tracks)
        return np.array(rows)[channels, ::step]

    def correct(self, signals: np.ndarray) -> np.ndarray:
        """Other (channels, samples) of the one recorder, through the same corrections."""
        tracks = [replace(track, signal=signals, offset=0.0) for track in self.tracks]
        return replace(self, tracks=tracks)[:, :]

    def restore(self, signals: np.ndarray) -> np.ndarray:
        """The reverse of `correct`."""
        return np.array(
            [track.undone(row) for track, row in zip(self.tracks, signals, strict=True)]
        )


def synchronise(
    recordings: Signal | Sequence[Signal],
    sample_rate: float | Sequence[float],
    *,
    reference: int | None = None,
    channels: Sequence[int] | None = None,
    names: Sequence[str] | None = None,
    correct: bool = True,
) -> Synchronised:
    """Put a (channels, samples) recording, or a list with one from each recorder, on one clock.

    The channels of all recorders are numbered through, from 0. The result has the clock, rate and
    length of the recorder that holds `reference`; by default, of the first. With `channels`, just
    those are used. `names` stand for the recorders in messages. `correct=False` only brings them to
    one rate and length.
    """
    signals: list[Any] = [recordings] if hasattr(recordings, "shape") else list(recordings)
    signals = [each if len(np.shape(each)) != 1 else np.asarray(each)[None] for each in signals]
    rates = np.ravel(sample_rate).tolist() * (1 if np.ndim(sample_rate) else len(signals))
    names = names or [f"recording {k}" for k in range(len(signals))]
    if not signals or not len(signals) == len(rates) == len(names):
        raise ValueError("give at least one recording, and one sample rate or one for each")
    for signal, rate in zip(signals, rates, strict=True):
        check_recorder(signal, rate)
    owners = [k for k, signal in enumerate(signals) for _ in range(signal.shape[0])]
    chosen, home = choose_channels(owners, channels, reference)
    signals = [_at_rate(*pair, rates[home]) for pair in zip(signals, rates, strict=True)]
    tracks = [Track(each, c, rates[home]) for each in signals for c in range(each.shape[0])]

    if not correct:
        return Synchronised(tracks, (len(tracks), signals[home].shape[1]), chosen, [])
    stage = _Stage(tracks, [], reference, may_leave_out=channels is None)
    recorders = {}
    for k in sorted({owners[c] for c in chosen}, key=lambda k: k != home):
        offsets = live_channels(signals[k], rates[home])
        offsets = {owners.index(k) + c: offset for c, offset in offsets.items()}
        for c, offset in offsets.items():
            tracks[c] = replace(tracks[c], offset=offset)
        recorders[k] = stage.within([c for c in chosen if c in offsets])
    if len(recorders) > 1:
        stage.across([(names[k], members) for k, members in recorders.items()])
    stage.level([c for members in recorders.values() for c in members])
    for line in stage.lines:
        logging.getLogger("bss").warning("%s", line)
    usable = [c for c in chosen if c not in stage.left_out]
    return Synchronised(tracks, (len(tracks), signals[home].shape[1]), usable, stage.lines)


def choose_channels(
    owners: Sequence[int], channels: Sequence[int] | None, reference: int | None
) -> tuple[list[int], int]:
    """Given each channel's recorder: the channels to use, and the recorder that keeps its clock."""
    chosen = list(range(len(owners)) if channels is None else channels)
    if not all(isinstance(c, Integral) and 0 <= int(c) < len(owners) for c in chosen):
        raise ValueError(f"the channels are 0 to {len(owners) - 1}, so {chosen} cannot be chosen")
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"a channel is chosen twice in {chosen}")
    check_channel_count(len(chosen))
    if reference is not None and (not isinstance(reference, Integral) or reference not in chosen):
        raise ValueError(f"the reference must be a live channel, in {chosen}, not {reference!r}")
    return chosen, owners[chosen[0] if reference is None else reference]


def _at_rate(signal: Signal, own: float, wanted: float) -> Signal:
    return (
        signal if own == wanted else soxr.resample(np.asarray(signal[:, :], float).T, own, wanted).T
    )


@dataclass
class _Stage:
    """Replaces `tracks` by corrected ones, and notes each correction in `lines`."""

    tracks: list[Track]
    lines: list[str]
    reference: int | None
    may_leave_out: bool
    left_out: tuple[int, ...] = ()

    def within(self, channels: list[int]) -> list[int]:
        """Returns the channels that are kept, with the one whose clock they follow first."""
        groups: list[list[int]] = []
        for c in channels:
            alike = (g for g in groups if seem_in_step(self.tracks[g[0]], self.tracks[c]))
            if group := next(alike, None):
                group.append(c)
            else:
                groups.append([c])
        if len(groups) < 2:
            return channels
        main = max(groups, key=len)
        clocks = self._clocks(main, groups)
        for group in [g for g in groups if len(g) == 1 < len(main)]:
            if cause := self._why_no_microphone(group[0], main[0], clocks[group[0]]):
                self.lines.append(f"channel {group[0]} is left out: {cause}")
                self.left_out += (group[0],)
                groups.remove(group)
        own = next((group for group in groups if self.reference in group), groups[0])
        if own is not main and not (len(own) < len(main) and _is_latency(clocks[own[0]])):
            clocks = self._clocks(main := own, groups)
        for group in groups:
            name = f"channel{'s' * (len(group) > 1)} {', '.join(map(str, group))}"
            self._retime(name, group, clocks[group[0]] or Clock(None))
        return sorted((c for group in groups for c in group), key=lambda c: c not in main)

    def across(self, recorders: list[tuple[str, list[int]]]) -> None:
        for name, members in recorders:
            if not members:
                raise ValueError(f"{name} is silent, so it shares no sound; leave it out")
        (home, (first, *_)), *others = recorders
        leaders = [self.tracks[members[0]] for _, members in others]
        clocks = map_threads(lambda track: _clock(self.tracks[first], track), leaders)
        if apart := [name for (name, _), clock in zip(others, clocks, strict=True) if not clock]:
            raise ValueError(
                f"{' and '.join(apart)} share{'s' * (len(apart) == 1)} no sound with {home}; give"
                " only recordings that were made in one room at one time"
            )
        for (name, members), clock in zip(others, clocks, strict=True):
            self._retime(name, members, clock or Clock(None))

    def level(self, channels: list[int]) -> None:
        channels = sorted(channels, key=lambda c: c != self.reference)
        gains = find_gains([self.tracks[c] for c in channels]) if channels else []
        for c, gain in zip(channels, gains, strict=True):
            if gain:
                self.tracks[c] = self.tracks[c].corrected(gain=gain)
                swing = 20 / np.log(10) * np.ptp(np.quantile(gain.values, [0.01, 0.99]))
                self.lines.append(f"channel {c}: undid a gain that moves by {swing:.1f} dB")

    def _clocks(self, main: list[int], groups: list[list[int]]) -> dict[int, Clock | None]:
        """For the first channel of each group."""
        others = [group[0] for group in groups if group is not main]
        clocks = map_threads(lambda c: find_clock(self.tracks[main[0]], self.tracks[c]), others)
        return dict(zip(others, clocks, strict=True)) | {main[0]: Clock(None)}

    def _why_no_microphone(self, channel: int, microphone: int, clock: Clock | None) -> str | None:
        if not self.may_leave_out or channel == self.reference:
            return None
        if clock is None:
            return "it shares no sound with the others"
        if not clock.latency or abs(clock.latency) > MAX_LATENCY:
            return None
        retimed = self.tracks[channel].corrected(lag=clock.lag)
        gain = find_gain(self.tracks[microphone], retimed, agreement=-np.inf)  # in any band
        if not gain or is_step(gain.values):
            return None
        return (
            f"it is {_how_late(clock.latency)} and its level moves, like a device's processed"
            " or playback signal"
        )

    def _retime(self, name: str, channels: list[int], clock: Clock) -> None:
        if clock.lag:
            self.lines += [f"{name}: {line}" for line in _describe(clock, clock.lag)]
            for c in channels:
                self.tracks[c] = self.tracks[c].corrected(lag=clock.lag)


def _clock(reference: Track, other: Track) -> Clock | None:
    return Clock(None) if seem_in_step(reference, other) else find_clock(reference, other)


def _is_latency(clock: Clock | None) -> bool:
    if clock is None or clock.lag is None:
        return True
    return MIN_LATENCY < (clock.latency or 0) < MAX_LATENCY


def _describe(clock: Clock, lag: Curve) -> Iterator[str]:
    if abs(lag.values[0]) > LATE:
        yield f"undid an offset; its sound was {_how_late(lag.values[0])}"
    if clock.drifts:
        steady = lag.values - sum(size * (lag.times > time) for time, size in clock.jumps)
        marks = np.linspace(lag.times[0], lag.times[-1], 2 + int(lag.times[-1] / REPORTED_SECONDS))
        rates = 1e6 * np.diff(np.interp(marks, lag.times, steady)) / np.diff(marks)
        wander = f", from {rates.min():+.0f} to {rates.max():+.0f}" * bool(np.ptp(rates) > 2)
        yield f"undid a drift of {rates.mean():+.1f} ppm on average{wander}"
    for time, size in clock.jumps:
        yield f"undid a jump of {1000 * size:+.1f} ms near {time:.0f} s, where samples were lost"


def _how_late(seconds: float) -> str:
    size = f"{abs(seconds):.3f} s" if abs(seconds) >= 1 else f"{1000 * abs(seconds):.1f} ms"
    return f"{size} {'late' if seconds > 0 else 'early'}"
