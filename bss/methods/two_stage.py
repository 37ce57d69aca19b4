"""A two-stage method stopped before alignment, so that any aligner can finish it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..align import Aligner, Bins, find_permutations
from ..checks import signature
from ..stft import Stft
from ..task import Separation
from ..vectors import unit

Classifier = Callable[..., Any]
"""`classifier(spectrogram, n_sources)` returns (sources, bins, frames) posteriors, or an object
with `posteriors` and `centroids`. It is also given `seed` and `frequencies` if it takes them."""


@dataclass(frozen=True)
class Analysis:
    """What `analyse(task, **options)` returns, in the module of a two-stage method."""

    bins: Bins
    stft: Stft
    synthesise: Callable[[np.ndarray], Separation]
    """From (sources, bins) permutations to the method's result."""


def finish(analysis: Analysis, aligner: Aligner) -> Separation:
    """Align and synthesise. The bins are let go first, if the caller does not hold them."""
    permutations, synthesise = find_permutations(aligner, analysis.bins), analysis.synthesise
    del analysis
    return synthesise(permutations)


def own_classes(
    classifier: Classifier,
    spectrogram: np.ndarray,
    n_sources: int,
    seed: int,
    frequencies: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A user's posteriors, checked; and its centroids, or else those of the paper's M-step."""
    known = {"seed": seed, "frequencies": frequencies}
    wanted = known.keys() & signature(classifier).parameters.keys()
    answer = classifier(np.array(spectrogram), n_sources, **{name: known[name] for name in wanted})
    posteriors = np.asarray(getattr(answer, "posteriors", answer), np.float32)
    shape = (n_sources, *spectrogram.shape[1:])
    if posteriors.shape != shape or not np.isfinite(posteriors).all():
        raise ValueError(
            f"the classifier must return finite posteriors of shape (sources, bins, frames) ="
            f" {shape}, and returned shape {posteriors.shape}"
        )
    if hasattr(answer, "centroids"):
        return posteriors, np.asarray(answer.centroids, np.complex64)
    x = unit(np.asarray(spectrogram), 0).swapaxes(0, 1)
    scatters = np.array([(x * weights[:, None]) @ x.conj().mT for weights in posteriors])
    return posteriors, np.linalg.eigh(scatters)[1][..., -1].mT.copy()
