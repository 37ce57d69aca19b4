"""The default method. Its stages are in `bss.fullrank`."""

from ..align import Aligner
from ..fullrank.driver import stream
from ..fullrank.options import Options
from ..task import Separation, Task


def fullrank(
    task: Task,
    *,
    aligner: str | Aligner | None = Options.aligner,
    delays: bool = Options.delays,
    splits: bool = Options.splits,
    rounds: int = Options.rounds,
    span: int = Options.span,
    iterations: int = Options.iterations,
    noise: bool = Options.noise,
) -> Separation:
    """A model of each talker's place and reverberation, and its multichannel Wiener filter."""
    options = Options(aligner, delays, splits, rounds, span, iterations, noise)
    blocks = stream(task.recording, task.n_sources or None, task.turns, task.seed, options)
    return blocks.concatenated(task.want_images)
