"""`synchronise`: any recorders' channels, side by side on one clock."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import soxr

from ..checks import Signal, check_channel_count, check_recorder
from .assembly import Files
from .synchronised import Synchronised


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
    files = Files(signals, rates[home], names, owners, chosen, reference, channels is None)
    result = files.corrected(home if clock is None else clock) if correct else files.as_given()
    for correction in result.corrections:
        logging.getLogger("bss").warning(correction)
    if len(signals) > 1 or any(track.is_corrected for track in result.tracks):
        return result
    return replace(result, untouched=signals[0], scan=files.scans.get(0))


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
