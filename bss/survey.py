"""One pass over a mixture: its level, and which of its channels can be used."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from .checks import Signal, check_real
from .compiled.threads import map_ahead

STEP_SECONDS = 0.05  # of the envelopes
STEPS_PER_BLOCK, BLOCKS_TOGETHER = 64, 4
DROPOUT = 1e-5  # a channel has dropped out where its power falls this far behind the others'
NEGLIGIBLE_STEPS, UNSTEADY = 6, 0.02  # dropouts that a channel may have, in steps or as a share
# The talkers are learnt while all channels run, which must be this share of the time and this long.
TOGETHER, TOGETHER_SECONDS = 1 / 3, 6.0


@dataclass(frozen=True)
class Survey:
    peak: float
    offsets: np.ndarray
    """(channels,): the mean of each channel, as a fraction of the peak."""
    distinct: list[int]
    """The reference, then every other channel that is neither faulty nor a copy."""
    runs: dict[int, tuple[int, int]]
    """The first and last sample of those, beyond two, that start late or stop early."""

    @property
    def reference(self) -> int:
        return self.distinct[0]


def live_channels(signal: Signal, sample_rate: float) -> dict[int, float]:
    """Those that hold more than silence or hiss, each with its mean."""
    peak, offsets, covariance, envelopes = _scan(signal, round(STEP_SECONDS * sample_rate))
    return {c: peak * offsets[c] for c in _live(covariance.diagonal(), envelopes)}


def survey(
    mixture: Signal,
    sample_rate: float,
    reference: int | None,
    usable: Sequence[int] | None = None,
    bridges_gaps: bool = False,
) -> Survey:
    """Read a mixture once, and refuse it if nothing could be separated from its usable channels.

    A method that `bridges_gaps` is also given channels that start late or stop early.
    """
    step = round(STEP_SECONDS * sample_rate)
    peak, offsets, covariance, envelopes = _scan(mixture, step)
    powers, usable = covariance.diagonal(), list(usable or range(len(offsets)))
    live = [usable[k] for k in _live(powers[usable], envelopes[usable])]
    if not live:
        raise ValueError("the recording is silent; there is nothing to separate")
    if len(live) == 1:
        raise ValueError(
            f"all channels but channel {live[0]} are dead, so the recording is mono in effect;"
            " separation needs at least 2 working microphones"
        )
    sounding = _sounding(envelopes[live])
    absent = dict(zip(live, _dropouts(envelopes[live][:, sounding]), strict=True))
    steadiest_first = sorted(live, key=lambda j: max(absent[j].sum(), NEGLIGIBLE_STEPS))
    if reference is None:
        reference = steadiest_first[0]
    elif not isinstance(reference, Integral) or reference not in live:
        raise ValueError(f"the reference must be a live channel, in {live}, not {reference!r}")

    distinct, runs = [int(reference)], {}
    for j in steadiest_first:
        is_new = all(covariance[j, k] ** 2 < (1 - 1e-6) * powers[j] * powers[k] for k in distinct)
        running = ~np.trim_zeros(~absent[j])  # from its start to its end
        together = ~np.any([absent[k] for k in (j, *distinct)], axis=0)
        is_long = together.sum() >= max(TOGETHER * len(together), TOGETHER_SECONDS / STEP_SECONDS)
        gaps = running if bridges_gaps and is_long else absent[j]
        is_steady = gaps.sum() <= max(NEGLIGIBLE_STEPS, UNSTEADY * len(gaps))
        if is_new and (is_steady or len(distinct) < 2):
            if len(distinct) >= 2 and absent[j].sum() > max(NEGLIGIBLE_STEPS, gaps.sum()):
                first, last = sounding[~absent[j]][[0, -1]]
                runs[j] = int(first) * step, int(last + 1) * step
            distinct.append(j)
    if len(distinct) == 1:
        raise ValueError(
            "the channels are all identical (up to gain), so the recording is mono in effect;"
            " separation needs at least 2 different microphones"
        )
    if unused := sorted(set(usable) - set(distinct)):
        logging.getLogger("bss").warning(
            "ignoring channels %s: dead, broken, copies, or silent for too long", unused
        )
    return Survey(peak, offsets, distinct, runs)


def _live(powers: np.ndarray, envelopes: np.ndarray) -> list[int]:
    if powers.max() < 1e-14:
        return []
    dead = (powers < 1e-10 * powers.max()) | _only_hiss(envelopes[:, _sounding(envelopes)])
    return np.flatnonzero(~dead).tolist()


def _sounding(envelopes: np.ndarray) -> np.ndarray:
    """The numbers of the steps that are not silent."""
    return np.flatnonzero(envelopes.max(axis=0) >= 1e-3 * envelopes.max(axis=0).mean())


def _only_hiss(envelopes: np.ndarray) -> np.ndarray:
    """Channels that are weak, and stay level while the others rise and fall."""
    low, high = np.log(np.quantile(envelopes, [0.1, 0.9], axis=1) + 1e-30)
    swings, means = high - low, envelopes.mean(axis=1)
    return (means < 0.1 * means.max()) & (swings < 0.25 * swings[means.argmax()] - 0.05)


def _dropouts(envelopes: np.ndarray) -> np.ndarray:
    """(channels, steps): where one is silent while another sounds."""
    relative = envelopes / (envelopes.mean(axis=1, keepdims=True) + 1e-30)
    return relative < DROPOUT * relative.max(axis=0)


def _scan(mixture: Signal, step: int) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The peak and, in units of it, the channels' means, covariance and power in each step."""
    n_channels, n_samples = mixture.shape

    def scan(start: int) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        block = np.asarray(mixture[:, start : start + step * STEPS_PER_BLOCK])
        check_real(block)
        block = block.astype(np.float64, order="C")
        if not np.isfinite(peak := max(block.max(), -block.min())):
            channel, sample = np.argwhere(~np.isfinite(block))[0]
            raise ValueError(
                f"the recording holds NaN or infinite values (channel {channel}, sample"
                f" {start + sample}); repair or zero them"
            )
        block /= peak or 1.0
        steps = block[:, : block.shape[1] // step * step].reshape(n_channels, -1, step)
        return peak, block.sum(axis=1), np.einsum("it,jt->ij", block, block), steps.var(axis=-1)

    blocks = map_ahead(scan, range(0, n_samples, step * STEPS_PER_BLOCK), BLOCKS_TOGETHER)
    peaks, sums, products, envelopes = zip(*blocks, strict=True)
    peak = float(max(peaks))
    scales = np.array(peaks) / (peak or 1.0)
    means = scales @ np.array(sums) / n_samples
    covariance = np.tensordot(scales**2, products, 1) / n_samples - np.outer(means, means)
    scaled = [envelope * scale**2 for envelope, scale in zip(envelopes, scales, strict=True)]
    return peak, means, covariance, np.hstack(scaled)
