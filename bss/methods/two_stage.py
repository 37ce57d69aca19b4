"""A two-stage method stopped before alignment, so that any aligner can finish it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..align import Aligner, Bins, find_permutations
from ..stft import Stft
from ..task import Separation


@dataclass(frozen=True)
class Analysis:
    """What a method's attribute `analyse(task, **options)` returns."""

    bins: Bins
    stft: Stft
    synthesise: Callable[[np.ndarray], Separation]
    """From (sources, bins) permutations to the method's result."""

    def aligned_by(self, aligner: Aligner) -> Separation:
        return self.synthesise(find_permutations(aligner, self.bins))
