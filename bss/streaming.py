"""`separate_stream`: the default method on a recording that does not fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .checks import Signal, check_seed, check_sizes
from .fullrank.learning import Settings
from .fullrank.stretches import stretches
from .methods.fullrank import fullrank
from .separation import check_options
from .survey import Survey, survey


def separate_stream(
    mixture: Signal,
    sample_rate: float,
    n_sources: int,
    *,
    reference: int | None = None,
    seed: int = 0,
    progress: Callable[[float], object] = lambda share: None,
    **options: Any,
) -> Iterator[np.ndarray]:
    """Yield `separate(...).sources` as consecutive (sources, samples) blocks.

    `mixture` needs only a `shape` and `mixture[:, start:stop]`, as a memory map or an HDF5 data set
    has. `progress` is called with shares of the work, which sum to 1.
    """
    check_options(fullrank, options)
    settings = Settings(**options)
    if not hasattr(mixture, "shape"):
        raise ValueError(f"the mixture needs a shape, which a {type(mixture).__name__} lacks")
    check_sizes(mixture.shape, sample_rate, n_sources)
    check_seed(seed)
    found = survey(mixture, sample_rate, reference)
    centred = _Centred(mixture, found)
    rate, count = float(sample_rate), int(n_sources)
    filters = stretches(centred, rate, count, found.distinct, settings, seed, progress)
    return (stretch.sources(centred, found.reference) * found.peak for stretch in filters)


@dataclass(frozen=True)
class _Centred:
    """A mixture at unit peak and without its offsets, worked out as it is read."""

    mixture: Signal
    found: Survey

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mixture.shape

    def __getitem__(self, key: Any, /) -> np.ndarray:
        scaled = self.mixture[key] / np.float64(self.found.peak)
        return (scaled - self.found.offsets[:, None]).astype(np.float32, order="C")
