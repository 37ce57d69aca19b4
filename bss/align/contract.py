"""The contract that every aligner must keep, as one call."""

from typing import Any

import numpy as np

from ..acoustics import SPEED_OF_SOUND
from .diagnostics import class_energies, permutation_errors
from .interface import Aligner, Bins, find_permutations, read_only

MAX_ERROR_RATE = 0.1


def check_aligner(aligner: Aligner | type, **parameters: Any) -> None:
    """Raise a ValueError that says what is wrong, unless the aligner keeps the contract.

    On 2 to 8 sources and 2 to 16 microphones, with and without their positions and with silent
    bins and frames, it must return a permutation for each bin, leave its input alone, and give the
    same answer twice. Where every cue is clean, it must also undo a random shuffle.
    The parameters go to a function's every call, or to a class's constructor.
    """
    if isinstance(aligner, type):
        aligner, parameters = aligner(**parameters), {}
    name = getattr(aligner, "__name__", type(aligner).__name__)
    for n_sources, n_channels, awkward in (2, 2, False), (4, 3, False), (3, 2, True), (8, 16, True):
        bins, optimal = shuffled_bins(n_sources, n_channels, awkward=awkward)
        case = f"{n_sources} sources and {n_channels} microphones"
        case += " at unknown positions, with silent bins and frames" if awkward else ""
        try:
            first, second = (
                find_permutations(aligner, read_only(bins), **parameters) for _ in range(2)
            )
        except Exception as error:
            raise ValueError(f"aligner {name} failed on {case}: {error}") from error
        if not np.array_equal(first, second):
            raise ValueError(
                f"aligner {name} gave two answers to one input ({case}): keep no state, and draw"
                " random numbers from numpy.random.default_rng(bins.seed)"
            )
        rate = permutation_errors(first, optimal, class_energies(bins)).weighted_rate
        if not awkward and rate > MAX_ERROR_RATE:
            raise ValueError(
                f"aligner {name} misplaced {rate:.0%} of the energy on an easy input ({case});"
                " `[k, f]` must be the class of bin f that belongs to source k, not the inverse"
            )


def shuffled_bins(
    n_sources: int, n_channels: int, *, awkward: bool = False, radius: float = 0.02, seed: int = 0
) -> tuple[Bins, np.ndarray]:
    """Sources that take turns around a circular array, classified well but in shuffled order.

    Returns the bins and the right answer. `awkward` hides the positions and adds silence.
    """
    rng = np.random.default_rng(seed)
    frequencies = np.linspace(0, 4000, 129)
    n_bins, n_frames = len(frequencies), 30 * n_sources
    microphones = radius * _directions(2 * np.pi * np.arange(n_channels) / n_channels)
    azimuths = np.pi * (np.arange(n_sources) + 0.5) / n_sources  # a pair has no front and back
    advances = _directions(azimuths) @ microphones.T / SPEED_OF_SOUND
    steering = np.exp(2j * np.pi * advances[..., None] * frequencies)

    turns = rng.permutation(n_frames // 5).repeat(5) % n_sources
    active = turns == np.arange(n_sources)[:, None, None]
    noise = rng.standard_normal((n_sources, n_bins, n_frames, 2)) @ [1, 1j]
    sources = (active + 0.02) * noise
    if awkward:
        sources[:, -10:] = sources[..., :5] = 0
    powers = np.abs(sources) ** 2 + 1e-12
    posteriors = powers / powers.sum(axis=0)
    centroids = steering * np.exp(2j * np.pi * rng.random((n_sources, 1, n_bins)))

    shuffle = rng.random((n_sources, n_bins)).argsort(axis=0)
    centroids = np.take_along_axis(centroids, shuffle[:, None], axis=0) / np.sqrt(n_channels)
    bins = Bins(
        posteriors=np.take_along_axis(posteriors, shuffle[..., None], axis=0).astype(np.float32),
        centroids=centroids.astype(np.complex64),
        spectrogram=np.einsum("kmf,kft->mft", steering, sources).astype(np.complex64),
        frequencies=frequencies,
        seed=seed,
        microphones=None if awkward else microphones,
        truth=(steering[:, 0, :, None] * sources).astype(np.complex64),
    )
    return bins, shuffle.argsort(axis=0)


def _directions(azimuths: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(azimuths), np.sin(azimuths), 0 * azimuths], axis=1)
