"""W-disjoint orthogonality: how well a mask can part sources that seldom overlap.

O. Yilmaz and S. Rickard, "Blind separation of speech mixtures via time-frequency masking",
IEEE Trans. Signal Processing 52(7), 2004.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Disjointness:
    """One value per source. These are ratios of energies, not decibels."""

    psr: np.ndarray
    """Preserved-signal ratio: the share of the source that its mask keeps."""
    sir: np.ndarray
    """What the mask keeps of the source, over what it keeps of the others; NaN if it is empty."""
    wdo: np.ndarray
    """PSR - PSR / SIR: 1 for a perfect mask, and 0 or less for a useless one."""


def ideal_binary_masks(spectrograms: np.ndarray, threshold: float = 0.0) -> np.ndarray:
    """Where each source is more than `threshold` dB above the sum of the others.

    (sources, bins, frames) to booleans of the same shape.
    """
    own, others = _powers(spectrograms)
    return own > 10 ** (threshold / 10) * others


def disjointness(spectrograms: np.ndarray, masks: np.ndarray) -> Disjointness:
    """Score each mask, binary or soft, on its source. Both are (sources, bins, frames)."""
    own, others = _powers(spectrograms)
    if np.shape(masks) != own.shape:
        raise ValueError(f"the masks are {np.shape(masks)}, but the sources are {own.shape}")
    total = own.sum(axis=(1, 2), dtype=float)
    if not total.all():
        raise ValueError(f"source {total.argmin()} is silent, so it has no WDO: leave it out")
    gains = np.square(np.abs(masks), dtype=own.dtype)
    kept, leaked = ((gains * power).sum(axis=(1, 2), dtype=float) for power in (own, others))
    with np.errstate(divide="ignore", invalid="ignore"):
        return Disjointness(psr=kept / total, sir=kept / leaked, wdo=(kept - leaked) / total)


def _powers(spectrograms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The power in each time-frequency bin of each source, and of the sum of the other sources."""
    spectrograms = np.asarray(spectrograms)
    if spectrograms.ndim != 3:
        raise ValueError(
            f"the sources must be (sources, bins, frames), not {spectrograms.shape}:"
            " transform them with bss.Stft"
        )
    return np.abs(spectrograms) ** 2, np.abs(spectrograms.sum(axis=0) - spectrograms) ** 2
