"""`separate_stream`: the default method on a recording that does not fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .checks import Signal, check_seed, check_sizes
from .fullrank.census import take_census
from .fullrank.coverage import hearing_everyone
from .fullrank.options import Options
from .fullrank.stretches import stretches
from .methods.fullrank import fullrank
from .separation import check_options
from .survey import Survey, survey
from .sync import synchronise
from .turns import Diary, Turn


@dataclass(frozen=True)
class Stream(Iterator[np.ndarray]):
    """Yields `separate(...).sources` as consecutive (sources, samples) blocks."""

    n_sources: int
    reference: int
    doubt: str | None
    corrections: list[str]
    _blocks: Iterator[np.ndarray]
    _diary: Diary

    def __next__(self) -> np.ndarray:
        return next(self._blocks)

    @property
    def turns(self) -> list[Turn]:
        """Who spoke when, in the blocks so far."""
        return self._diary.turns()


def separate_stream(
    mixture: Signal,
    sample_rate: float,
    n_sources: int | None = None,
    *,
    reference: int | None = None,
    channels: Sequence[int] | None = None,
    sync: bool = True,
    seed: int = 0,
    progress: Callable[[float], object] = lambda share: None,
    **options: Any,
) -> Stream:
    """The default method, block by block.

    `mixture` needs only a `shape` and `mixture[:, start:stop]`, as a memory map or an HDF5 data set
    has. With `channels`, just those are used.
    `progress` is called with shares of the work, which sum to 1.
    """
    check_options(fullrank, options)
    chosen = Options(**options)
    if not hasattr(mixture, "shape"):
        raise ValueError(f"the mixture needs a shape, which a {type(mixture).__name__} lacks")
    shape = mixture.shape if channels is None else (len(channels), *mixture.shape[1:])
    check_sizes(shape, sample_rate, n_sources)
    check_seed(seed)
    corrected = synchronise(
        mixture, sample_rate, reference=reference, channels=channels, correct=sync
    )
    mixture = corrected if corrected.changes_samples else mixture
    found = survey(mixture, sample_rate, reference, corrected.usable, bridges_gaps=True)
    centred = _Centred(mixture, found)
    found = hearing_everyone(centred, sample_rate, found)
    rate, diary = float(sample_rate), Diary(sample_rate)
    census = take_census(centred, rate, found.distinct, n_sources and int(n_sources))
    parts = stretches(centred, rate, found.distinct, census, chosen, seed, diary, progress)
    blocks = (sources * found.peak for _, _, sources in parts)
    return Stream(census.count, found.reference, census.doubt, corrected.corrections, blocks, diary)


@dataclass(frozen=True)
class _Centred:
    """A mixture at unit peak and without its offsets, worked out as it is read."""

    mixture: Signal
    found: Survey

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mixture.shape

    def __getitem__(self, key: Any, /) -> np.ndarray:
        samples = self.mixture[key]
        centred = np.empty(samples.shape, np.float32)
        for channel, offset in enumerate(self.found.offsets):
            centred[channel] = samples[channel] / np.float64(self.found.peak) - offset
        return centred
