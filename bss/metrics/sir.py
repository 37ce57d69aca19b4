"""The SIR improvement of Sawada, Araki and Makino (2007), section 5."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .common import as_references, best_pairs, decibels, energies


@dataclass(frozen=True)
class SirImprovement:
    """One value per true source, in dB. A silent output has the SIR NaN."""

    input_sir: np.ndarray
    output_sir: np.ndarray
    matching: np.ndarray
    """`matching[k]` is the output that belongs to source `k`."""

    @property
    def improvement(self) -> np.ndarray:
        """OutputSIR - InputSIR. The paper reports its mean."""
        return self.output_sir - self.input_sir


def sir_improvement(
    images: ArrayLike, apply: Callable[[np.ndarray], np.ndarray], reference: int = 0
) -> SirImprovement:
    """Pass each of the (sources, channels, samples) images through a separation's masks or filters.

    `apply` maps (channels, samples) to (sources, samples), as `Separation.apply` does.
    """
    images = as_references(images)
    if not callable(apply):
        raise ValueError("this separation has no `apply`: score it with bss_eval_images instead")
    if not 0 <= reference < images.shape[1]:
        raise ValueError(f"reference must be a channel from 0 to {images.shape[1] - 1}")
    return sir_from_components(images[:, reference], np.array([apply(image) for image in images]))


def sir_from_components(references: ArrayLike, components: np.ndarray) -> SirImprovement:
    """The same, from the (sources, samples) images at the reference channel and their components.

    `components[k, i]` is the paper's y_ik, the part of source `k` that appears at output `i`.
    """
    references = as_references(references)
    if components.ndim != 3 or not len(references) == len(components) <= components.shape[1]:
        raise ValueError(
            f"{len(references)} sources need components of shape (sources, outputs, samples),"
            f" with an output for each source, not {components.shape}"
        )
    output_sir = _each_against_the_rest(components)
    pairs = best_pairs(output_sir)
    return SirImprovement(_each_against_the_rest(references)[:, 0], output_sir[pairs], pairs[1])


def _each_against_the_rest(parts: np.ndarray) -> np.ndarray:
    """InputSIR and OutputSIR alike: the energy of each part over that of the others' sum."""
    total = parts.sum(axis=0, dtype=np.float64)
    return np.array([decibels(energies(part), energies(total - part)) for part in parts])
