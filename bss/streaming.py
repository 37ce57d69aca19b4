"""`separate_stream`: the default method on a recording that does not fit in memory."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .checks import Signal, check_seed, check_sizes
from .fullrank import driver
from .fullrank.options import Options
from .fullrank.stream import Stream
from .methods.registry import DEFAULT_METHOD, METHODS, check_options
from .recording import prepare
from .sync import synchronise
from .turns import Turn, check_turns


def separate_stream(
    mixture: Signal,
    sample_rate: float,
    n_sources: int | None = None,
    *,
    reference: int | None = None,
    channels: Sequence[int] | None = None,
    turns: Iterable[Turn] | None = None,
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
    method = METHODS[DEFAULT_METHOD]
    check_options(method.load(), options)
    chosen = Options(**options)
    if not hasattr(mixture, "shape"):
        raise ValueError(f"the mixture needs a shape, which a {type(mixture).__name__} lacks")
    shape = mixture.shape if channels is None else (len(channels), *mixture.shape[1:])
    check_sizes(shape, sample_rate, n_sources)
    check_seed(seed)
    if turns is not None:
        turns, n_sources = check_turns(turns, shape[1] / sample_rate, n_sources)
    synchronised = synchronise(
        mixture, sample_rate, reference=reference, channels=channels, correct=sync
    )
    recording = prepare(synchronised, reference, method.bridges_gaps)
    return driver.stream(
        recording, n_sources and int(n_sources), turns, int(seed), chosen, progress
    )
