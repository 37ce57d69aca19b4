"""What an aligner is given, what it must return, and how its answer is used."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..masks import binary_masks
from ..stft import Deferred


@dataclass(frozen=True, kw_only=True)
class Bins:
    """Bin-wise classes whose order differs from bin to bin."""

    posteriors: np.ndarray
    """(sources, bins, frames): equation (9)."""
    centroids: np.ndarray
    """(sources, channels, bins): unit-norm mixing vectors, in terms of the microphones."""
    spectrogram: np.ndarray
    """(channels, bins, frames): the mixture."""
    frequencies: np.ndarray
    """(bins,) in hertz."""
    reference: int = 0
    seed: int = 0
    microphones: np.ndarray | None = None
    """(channels, 3) positions, where known."""
    outputs: np.ndarray | None = None
    """(sources, bins, frames): the bin-wise separated signals, if not those of equation (5)."""
    truth: np.ndarray | None = None
    """(sources, bins, frames): the true sources at the reference channel. For oracles only."""

    def separated(self) -> np.ndarray:
        """(sources, bins, frames): the bin-wise separated signals y_i."""
        if self.outputs is not None:
            return self.outputs
        return binary_masks(self.posteriors) * self.spectrogram[self.reference]


Aligner = Callable[..., np.ndarray]
"""`aligner(bins, **parameters)` returns (sources, bins) integers, in which `[k, f]` is the class of
bin `f` that belongs to source `k`. One that needs the truth has the attribute `oracle = True`."""


def find_permutations(aligner: Aligner, bins: Bins, **parameters: Any) -> np.ndarray:
    """Call an aligner, hiding the truth from a blind one, and check its answer.

    Yours gets read-only copies. Ours are spared the copying, as `check_aligner` tests them.
    """
    if not getattr(aligner, "oracle", False):
        bins = replace(bins, truth=None)
    is_ours = str(getattr(aligner, "__module__", "")).startswith(f"{__package__}.")
    answer = np.asarray(aligner(bins if is_ours else read_only(bins), **parameters))
    name = getattr(aligner, "__name__", type(aligner).__name__)
    n_sources, n_bins, _ = bins.posteriors.shape
    if answer.shape != (n_sources, n_bins) or answer.dtype.kind not in "iuf":
        raise ValueError(
            f"aligner {name} returned {answer.dtype} of shape {answer.shape}; it must return"
            f" integers of shape (sources, bins) = {(n_sources, n_bins)}"
        )
    wrong = np.flatnonzero((np.arange(n_sources) != np.sort(answer, axis=0).T).any(axis=1))
    if len(wrong):
        raise ValueError(
            f"aligner {name} returned {answer[:, wrong[0]].tolist()} for bin {wrong[0]}, which is"
            f" not a permutation of 0 to {n_sources - 1}"
        )
    return answer.astype(np.int64)


def read_only(bins: Bins) -> Bins:
    """Copies, since a view would let an aligner reach the original through `.base`."""
    copies: dict[str, Any] = {
        k: np.array(v) for k, v in vars(bins).items() if isinstance(v, np.ndarray | Deferred)
    }
    for copy in copies.values():
        copy.flags.writeable = False
    return replace(bins, **copies)


def permute(array: np.ndarray, permutations: np.ndarray) -> np.ndarray:
    """Reorder the classes of a (sources, bins, ...) array: `[k, f]` becomes `[Pi_f(k), f]`."""
    return array[permutations, np.arange(array.shape[1])]
