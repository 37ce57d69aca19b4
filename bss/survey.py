"""One pass over a mixture: its level, and which of its channels can be used."""

import logging
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from .checks import Signal, check_real

STEP_SECONDS = 0.05  # of the envelopes
STEPS_PER_BLOCK = 64
DROPOUT = 1e-5  # a channel has dropped out where its power falls this far behind the others'
NEGLIGIBLE_STEPS = 6


@dataclass(frozen=True)
class Survey:
    peak: float
    offsets: np.ndarray
    """(channels,): the mean of each channel, as a fraction of the peak."""
    distinct: list[int]
    """The reference, then every other channel that is neither faulty nor a copy."""

    @property
    def reference(self) -> int:
        return self.distinct[0]


def survey(mixture: Signal, sample_rate: float, reference: int | None) -> Survey:
    """Read a mixture once, and refuse it if nothing could be separated from it."""
    peak, offsets, covariance, envelopes = _scan(mixture, round(STEP_SECONDS * sample_rate))
    powers = covariance.diagonal()
    if powers.max() < 1e-14:
        raise ValueError("the recording is silent; there is nothing to separate")
    envelopes = envelopes[:, envelopes.max(axis=0) >= 1e-3 * envelopes.max(axis=0).mean()]
    dead = (powers < 1e-10 * powers.max()) | _only_hiss(envelopes)
    live = np.flatnonzero(~dead).tolist()
    if len(live) == 1:
        raise ValueError(
            f"all channels but channel {live[0]} are dead, so the recording is mono in effect;"
            " separation needs at least 2 working microphones"
        )
    gaps = dict(zip(live, _dropouts(envelopes[live]), strict=True))
    steadiest_first = sorted(live, key=lambda j: max(gaps[j], NEGLIGIBLE_STEPS))
    if reference is None:
        reference = steadiest_first[0]
    elif not isinstance(reference, Integral) or reference not in live:
        raise ValueError(f"the reference must be a live channel, in {live}, not {reference!r}")

    distinct = [int(reference)]
    for j in steadiest_first:
        is_new = all(covariance[j, k] ** 2 < (1 - 1e-6) * powers[j] * powers[k] for k in distinct)
        is_steady = gaps[j] <= max(NEGLIGIBLE_STEPS, 0.02 * envelopes.shape[1])
        if is_new and (is_steady or len(distinct) < 2):
            distinct.append(j)
    if len(distinct) == 1:
        raise ValueError(
            "the channels are all identical (up to gain), so the recording is mono in effect;"
            " separation needs at least 2 different microphones"
        )
    if unused := sorted(set(range(len(powers))) - set(distinct)):
        logging.getLogger("bss").warning("ignoring channels %s: dead, broken or copies", unused)
    return Survey(peak, offsets, distinct)


def _only_hiss(envelopes: np.ndarray) -> np.ndarray:
    """Channels that are weak, and stay level while the others rise and fall."""
    low, high = np.log(np.quantile(envelopes, [0.1, 0.9], axis=1) + 1e-30)
    swings, means = high - low, envelopes.mean(axis=1)
    return (means < 0.1 * means.max()) & (swings < 0.25 * swings[means.argmax()] - 0.05)


def _dropouts(envelopes: np.ndarray) -> list[int]:
    """For each channel, in how many steps it is silent while another sounds."""
    relative = envelopes / (envelopes.mean(axis=1, keepdims=True) + 1e-30)
    return (relative < DROPOUT * relative.max(axis=0)).sum(axis=1).tolist()


def _scan(mixture: Signal, step: int) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The peak and, in units of it, the channels' means, covariance and power in each step."""
    n_channels, n_samples = mixture.shape
    peaks, sums, products, envelopes = [], [], [], []
    for start in range(0, n_samples, step * STEPS_PER_BLOCK):
        block = np.asarray(mixture[:, start : start + step * STEPS_PER_BLOCK])
        check_real(block)
        block = block.astype(np.float64, order="C")
        peaks.append(max(block.max(), -block.min()))
        if not np.isfinite(peaks[-1]):
            channel, sample = np.argwhere(~np.isfinite(block))[0]
            raise ValueError(
                f"the recording holds NaN or infinite values (channel {channel}, sample"
                f" {start + sample}); repair or zero them"
            )
        block /= peaks[-1] or 1.0
        sums.append(block.sum(axis=1))
        products.append(np.einsum("it,jt->ij", block, block))
        steps = block[:, : block.shape[1] // step * step].reshape(n_channels, -1, step)
        envelopes.append(steps.var(axis=-1))
    peak = float(max(peaks))
    scales = np.array(peaks) / (peak or 1.0)
    means = scales @ np.array(sums) / n_samples
    covariance = np.tensordot(scales**2, products, 1) / n_samples - np.outer(means, means)
    scaled = [envelope * scale**2 for envelope, scale in zip(envelopes, scales, strict=True)]
    return peak, means, covariance, np.hstack(scaled)
