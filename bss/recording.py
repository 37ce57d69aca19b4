"""The front end: a recording on one clock, with the channels that can be used, and when."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from .checks import Signal
from .mono import is_mono
from .scan import PAUSE, STEP_SECONDS, Scan, scan
from .sync import Synchronised

NEGLIGIBLE_STEPS, NEGLIGIBLE_SHARE = 6, 0.02  # dropouts for which a channel is not left out
# The talkers are learnt while all channels run, which must be this share of the time and this long.
TOGETHER_SHARE, TOGETHER_SECONDS = 1 / 3, 6.0


@dataclass(frozen=True)
class Recording:
    """Reads as (channels, samples) of float32, without offsets and multiplied by `scale`."""

    signal: Signal
    """On one clock, at the level that was recorded."""
    synchronised: Synchronised
    """How it got there."""
    scan: Scan
    channels: list[int]
    """Those to use, with the reference first."""
    is_reference_given: bool
    scale: float
    """At first, it brings the peak to 1."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.signal.shape

    @property
    def sample_rate(self) -> float:
        return self.synchronised.sample_rate

    @property
    def reference(self) -> int:
        return self.channels[0]

    def __getitem__(self, key: Any, /) -> np.ndarray:
        channels, span = key
        samples, means = self.signal[:, span], self.scan.peak * self.scan.means
        rows = np.arange(len(samples))[channels]
        centred = np.empty((len(rows), samples.shape[1]), np.float32)
        for row, c in zip(centred, rows, strict=True):
            row[:] = (samples[c] - means[c]) * np.float64(self.scale)
        for c, steps in self._stand_ins.items() if self.reference in rows else ():
            at = steps.take(np.arange(*span.indices(self.shape[1])) // self.scan.step, mode="clip")
            gain = self.scale * self.levels[self.reference] / self.levels[c]
            centred[rows == self.reference, at] = (samples[c, at] - means[c]) * gain
        return centred

    def present(self, centres: np.ndarray) -> np.ndarray:
        """(channels, frames): whether each is heard all through the frames around these samples."""
        present = self._heard(centres)
        present[self.reference] |= ~present[self.channels].any(axis=0)  # it has a stand-in
        return present

    def sounding(self, centres: np.ndarray) -> np.ndarray:
        """(frames,): whether the frames around these samples hold more than digital silence."""
        return self._sounding.take(centres // self.scan.step, mode="clip")

    @cached_property
    def present_steps(self) -> np.ndarray:
        """(channels, steps of the scan): false in a dropout."""
        return self.scan.present(self.working)

    @cached_property
    def working(self) -> list[int]:
        """The `channels`, and those that are not used but could stand in for them."""
        return sorted({*self.channels, *self.scan.live(self.synchronised.usable)})

    @cached_property
    def levels(self) -> np.ndarray:
        """(channels,): each one's amplitude while it is present."""
        present = self.present_steps & self.scan.sounding(self.channels)
        return np.sqrt((self.scan.powers * present).sum(1) / present.sum(1).clip(1) + 1e-30)

    @cached_property
    def missing_shares(self) -> np.ndarray:
        """(channels,): of the time with sound."""
        centres = self.scan.step * np.flatnonzero(self.scan.sounding(self.channels, PAUSE))
        return 1 - self.present(centres).mean(axis=1)

    @cached_property
    def part_time(self) -> list[int]:
        """The channels beyond the first two that are missing for more than a moment."""
        missing = (~self.present_steps).sum(axis=1)
        return [c for c in self.channels[2:] if missing[c] > NEGLIGIBLE_STEPS]

    @cached_property
    def has_gaps_throughout(self) -> bool:
        """Whether they leave too little to learn from. Then they are what a channel is like."""
        return bool(self._present[self.channels].all(axis=0).mean() < TOGETHER_SHARE / 2)

    def _heard(self, centres: np.ndarray) -> np.ndarray:
        present = self._present.take(centres // self.scan.step, axis=1, mode="clip")
        # A step is a frame's middle half, beyond which its window leaves little.
        ends = (centres + np.array([[-0.5], [0.5]]) * self.scan.step).clip(0, self.shape[1] - 1)
        return present & [track.ran(ends).all(axis=0) for track in self.synchronised.tracks]

    @cached_property
    def _stand_ins(self) -> dict[int, np.ndarray]:
        """The steps in which an unused channel is read as the reference: no used one ran."""
        heard = self._heard(np.arange(self.scan.step // 2, self.shape[1], self.scan.step))
        missing, stand_ins = ~heard[self.channels].any(axis=0), {}
        for c in self.working:
            if (steps := missing & heard[c]).any():
                stand_ins[c], missing = steps, missing & ~steps
        return stand_ins

    @cached_property
    def _present(self) -> np.ndarray:  # a frame reaches one step, and a dropout may reach another
        return minimum_filter1d(self.present_steps, 5, axis=1)

    @cached_property
    def _sounding(self) -> np.ndarray:
        return maximum_filter1d(self.scan.sounding(self.channels), 3)


def prepare(
    synchronised: Synchronised,
    reference: int | None,
    part_time: bool = False,
    store: Callable[[Signal], Signal] = lambda signal: signal,
    channels: list[int] | None = None,
) -> Recording:
    """Scan a recording and choose its `channels`, unless they are given.

    `part_time` admits channels that start late or stop early. Corrected samples are worked out
    whenever they are read, unless `store` keeps them.
    """
    signal = synchronised.untouched
    signal = store(synchronised) if signal is None else signal
    scanned = synchronised.scan or scan(signal, synchronised.sample_rate)
    usable = synchronised.usable
    channels = channels or _choose_channels(signal, scanned, usable, reference, part_time)
    scale = 1 / (scanned.peak or 1)
    return Recording(signal, synchronised, scanned, channels, reference is not None, scale)


def _choose_channels(
    signal: Signal, scanned: Scan, usable: list[int], reference: int | None, part_time: bool
) -> list[int]:
    """The reference, then every other channel that is neither faulty nor a copy."""
    live = _live_channels(scanned, usable)
    present = scanned.present(live)[:, scanned.sounding(live, PAUSE)]
    steadiest_first = sorted(live, key=lambda c: max((~present[c]).sum(), NEGLIGIBLE_STEPS))
    if reference is not None and reference not in live:
        raise ValueError(f"the reference must be a live channel, in {live}, not {reference!r}")
    chosen, covariance = (
        [steadiest_first[0] if reference is None else int(reference)],
        scanned.covariance,
    )
    for c in steadiest_first:
        squared_correlations = covariance[c, chosen] ** 2 / covariance[c, c]
        is_copy = (squared_correlations >= (1 - 1e-6) * covariance[chosen, chosen]).any()
        together = present[[c, *chosen]].all(axis=0)
        is_long = together.sum() >= max(
            TOGETHER_SHARE * len(together), TOGETHER_SECONDS / STEP_SECONDS
        )
        gaps = ~(np.trim_zeros(present[c]) if part_time and is_long else present[c])
        is_steady = gaps.sum() <= max(NEGLIGIBLE_STEPS, NEGLIGIBLE_SHARE * len(gaps))
        if not is_copy and (is_steady or len(chosen) < 2):
            chosen.append(c)
    if len(chosen) == 1 or is_mono(signal, scanned, chosen):
        raise ValueError(
            "the channels are all identical (up to gain), so the recording is mono in effect;"
            " separation needs at least 2 different microphones"
        )
    if unused := sorted(set(usable) - set(chosen)):
        logging.getLogger("bss").warning(
            "ignoring channels %s: dead, broken, copies, or silent for too long", unused
        )
    return chosen


def _live_channels(scanned: Scan, usable: list[int]) -> list[int]:
    live = scanned.live(usable)
    if not live:
        raise ValueError("the recording is silent; there is nothing to separate")
    if len(live) == 1:
        raise ValueError(
            f"all channels but channel {live[0]} are dead, so the recording is mono in effect;"
            " separation needs at least 2 working microphones"
        )
    return live
