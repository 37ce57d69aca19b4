"""What the method learns of a room and its talkers. It holds for any audio from there."""

from dataclasses import dataclass

import numpy as np

from ..stft import Stft
from ..turns import Levels
from .subspace import Subspace

NOBODY = -1  # the owner of a class that is no talker


@dataclass(frozen=True)
class Parameters:
    """The classes. Each is one source of sound in one place."""

    frequencies: np.ndarray
    subspace: Subspace
    n_classes: int
    """Without the noise."""
    covariances: list[np.ndarray]
    """R, as (bins, classes, L M, L M) for each range of frequencies. Noise comes last."""
    noise_variances: np.ndarray
    """(1, bins), or (0, bins) in a model without noise."""
    thresholds: np.ndarray | float = -np.inf
    """(classes,): the dominance below which each is held silent. By default, none ever is."""

    def traces(self) -> np.ndarray:
        """(classes, bins): those of R, which turn a variance into a power."""
        return np.hstack([np.einsum("fnii->nf", each).real for each in self.covariances])


@dataclass(frozen=True)
class Talkers:
    """The classes, and whose they are."""

    stft: Stft
    parameters: Parameters
    owners: np.ndarray
    """(classes,): the talker of each, or `NOBODY`."""
    references: np.ndarray
    """(talkers,): the channel at which each is given."""
    levels: Levels
    doubt: str | None
    """Why the result may be poor, in a sentence."""

    @property
    def count(self) -> int:
        return len(self.references)


def by_owner(signals: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """Sum (classes, ...) signals to (talkers, ...). A talker who owns no class is silent."""
    sums = np.zeros((count, *signals.shape[1:]), signals.dtype)
    for n in np.flatnonzero(owners != NOBODY):
        sums[owners[n]] += signals[n]
    return sums
