"""`synchronise`: any recorders' channels, side by side on one clock."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import soxr

from ..checks import Signal, check_channel_count, check_recorder
from ..compiled.threads import map_threads
from ..scan import Scan, scan
from .correcting import Corrector
from .corrections import Correction
from .tracks import Track


@dataclass(frozen=True)
class Synchronised:
    """The corrected (channels, samples), worked out as they are read: `result[:, :]` is all."""

    tracks: list[Track]
    shape: tuple[int, int]
    usable: list[int]
    """The channels that are not left out."""
    corrections: list[Correction]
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

    corrector, scans = Corrector(tracks, reference, may_leave_out=channels is None), {}
    recorders = sorted({owners[c] for c in chosen}, key=lambda k: k != home) if correct else []
    members = []
    for k in recorders:
        scans[k], first = scan(signals[k], rates[home]), owners.index(k)
        live = [first + c for c in scans[k].live(range(signals[k].shape[0]))]
        for c in live:
            tracks[c] = replace(tracks[c], offset=scans[k].peak * scans[k].means[c - first])
        members.append((names[k], corrector.align_channels([c for c in chosen if c in live])))
    if len(members) > 1:
        corrector.align_recorders(members)
    corrector.steady_gains([c for _, own in members for c in own])

    for correction in corrector.corrections:
        logging.getLogger("bss").warning(correction)
    left_out = [each.channels[0] for each in corrector.corrections if each.kind == "left out"]
    usable = [c for c in chosen if c not in left_out]
    result = Synchronised(
        tracks, (len(tracks), signals[home].shape[1]), usable, corrector.corrections
    )
    if len(signals) > 1 or any(track.is_corrected for track in tracks):
        return result
    return replace(result, untouched=signals[0], scan=scans.get(0))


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
