"""What the scores share: input checks, decibels, and the matching of estimates to references."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

MAX_SOURCES = 32
MAX_CHANNELS = 64
LIMIT = 100.0  # dB; larger ratios would show only rounding errors
PIECE = 1 << 16  # samples converted to double precision at a time


def as_images(signals: ArrayLike, name: str) -> np.ndarray:
    """(sources, samples) or (sources, channels, samples), checked, as the latter. Not a copy."""
    signals = np.asarray(signals)
    if signals.dtype.kind not in "fi":
        raise ValueError(f"{name} must be floats or signed integers, not {signals.dtype}")
    images = signals[:, None] if signals.ndim == 2 else signals
    if (
        images.ndim != 3
        or not images.size
        or len(images) > MAX_SOURCES
        or images.shape[1] > MAX_CHANNELS
    ):
        raise ValueError(
            f"{name} must be (sources, samples) or (sources, channels, samples), with at most"
            f" {MAX_SOURCES} sources and {MAX_CHANNELS} channels, not {signals.shape}"
        )
    if not np.isfinite([images.min(), images.max()]).all():
        raise ValueError(f"{name} contain NaN or infinity: only finite samples can be scored")
    return images


def as_references(references: ArrayLike) -> np.ndarray:
    """`as_images`, refusing a silent source."""
    images = as_images(references, "references")
    for index, image in enumerate(images):
        if not image.any():
            raise ValueError(f"reference {index} is silent, so it has no score: leave it out")
    return images


def as_estimates(estimates: ArrayLike, references: np.ndarray) -> np.ndarray:
    """`as_images`, with an estimate of the same shape for each reference."""
    images = as_images(estimates, "estimates")
    if images.shape[1:] != references.shape[1:] or len(images) < len(references):
        raise ValueError(
            f"(sources, channels, samples) is {images.shape} for the estimates but"
            f" {references.shape} for the references: each reference needs an estimate of its shape"
        )
    return images


def inner_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The inner product of each image of `first` (rows) with each of `second` (columns)."""
    products = np.zeros((len(first), len(second)))
    for left, right in zip(_pieces(first), _pieces(second), strict=True):
        products += left @ right.T
    return products


def energies(signals: np.ndarray) -> np.ndarray:
    """The sum of squares along the last axis, in double precision."""
    return np.einsum("...t,...t->...", signals, signals, dtype=np.float64)


def decibels(wanted: np.ndarray, unwanted: np.ndarray) -> np.ndarray:
    """A ratio of energies, within +-LIMIT; 0/0 is NaN. Rounding may leave an energy below zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.maximum(wanted, 0) / np.maximum(unwanted, 0)
        return np.clip(10 * np.log10(ratios), -LIMIT, LIMIT)


def best_pairs(scores: np.ndarray, match: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Index (references, estimates) scores by the matching with the highest mean, or in order.

    A silent estimate scores NaN against every reference, and takes the one that is left over.
    """
    if not match:
        return np.arange(len(scores)), np.arange(len(scores))
    return linear_sum_assignment(np.nan_to_num(scores, nan=-LIMIT), maximize=True)


def _pieces(images: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, images.shape[-1], PIECE):
        yield images[..., start : start + PIECE].astype(np.float64).reshape(len(images), -1)
