"""`synchronise`: any recorders' channels, side by side on one clock."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
import soxr

from ..checks import Signal, check_channel_count, check_recorder
from ..compiled.threads import map_threads
from ..scan import Scan, scan
from .blame import find_gains
from .correcting import Corrector
from .corrections import Correction, of_gain, of_lag
from .recorders import Recorder, join_takes, of_one_occasion, why_useless
from .seams import Joined
from .timeline import Timeline, find_timeline
from .tracks import ROUNDING, Track


@dataclass(frozen=True)
class Synchronised:
    """The corrected (channels, samples), worked out as they are read: `result[:, :]` is all."""

    tracks: list[Track]
    shape: tuple[int, int]
    usable: list[int]
    """The channels that are not left out."""
    corrections: list[Correction]
    spans: list[tuple[float, float] | None]
    """Seconds at which each recording starts and stops, or None if it is not used."""
    untouched: Signal | None = None
    """The one recording that was given, if no sample changes."""
    scan: Scan | None = None
    """Of that, if it was scanned on the way."""

    @property
    def sample_rate(self) -> float:
        return self.tracks[0].sample_rate

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, samples = key
        start, stop, step = samples.indices(self.shape[1])
        rows = map_threads(lambda track: track.read(start, stop), self.tracks)
        return np.array(rows)[channels, ::step]

    def restore(self, signals: np.ndarray) -> np.ndarray:
        """Other (channels, samples) on the common clock, back on the recorded clocks and gains."""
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
    clock: int | None = None,
    correct: bool = True,
) -> Synchronised:
    """Put a (channels, samples) recording, or a list with one from each recorder, on one clock.

    The channels of all recorders are numbered through, from 0. The result has the rate of the
    recording that holds `reference`; by default, of the first. It has that recording's clock too,
    unless `clock` gives another's number, and is longer if others hold more talk. With `channels`,
    just those are used. `names` stand for the recordings in messages. `correct=False` only brings
    them to one rate and to the longest's length.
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
    if clock is not None and clock not in range(len(signals)):
        raise ValueError(f"the clock must be a recording's, 0 to {len(signals) - 1}, not {clock!r}")
    signals = [_at_rate(*pair, rates[home]) for pair in zip(signals, rates, strict=True)]
    files = _Files(signals, rates[home], names, owners, chosen, reference, channels is None)
    result = files.corrected(home if clock is None else clock) if correct else files.as_given()
    for correction in result.corrections:
        logging.getLogger("bss").warning(correction)
    if len(signals) > 1 or any(track.is_corrected for track in result.tracks):
        return result
    return replace(result, untouched=signals[0], scan=files.scans.get(0))


@dataclass(frozen=True)
class _Files:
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
