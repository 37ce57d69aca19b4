"""`separate`: the one way into every method."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .checks import SOURCES, check_memory, check_microphones, check_real, check_seed, check_sizes
from .methods.registry import DEFAULT_METHOD, Method, check_options, find_method
from .recording import prepare
from .results import finish
from .sync import synchronise
from .task import NotApplicable, Separation, Task
from .turns import Turn, check_turns
lazy from .fullrank.calibration import calibrate
lazy from .fullrank.driver import learn
lazy from .fullrank.options import Options


def separate(
    mixture: np.ndarray,
    sample_rate: float,
    n_sources: int | None = None,
    *,
    method: str | Callable[..., Separation | np.ndarray] = DEFAULT_METHOD,
    reference: int | None = None,
    turns: Iterable[Turn] | None = None,
    seed: int = 0,
    microphones: np.ndarray | None = None,
    images: bool = False,
    sync: bool | None = None,
    **options: Any,
) -> Separation:
    """Separate a (channels, samples) mixture of any real dtype into `n_sources` sources.

    Without `n_sources`, the talkers are counted. Known `turns`, as (source, start, end), guide the
    default method, and give the talkers their rows.

    The result's `sources` are at the mixture's level and timing, as channel `reference` hears
    them. By default that is the first live one, unless the default method finds that the talkers
    have microphones of their own; `references` says which. `images=True` adds each source at every
    microphone. `microphones` are (channels, 3) positions, for methods that use them. `sync` first
    corrects the channels' clocks and gains, as `synchronise` does; by default, only for the default
    method. Other options go to the method.
    """
    needs = find_method(method)
    function = method if callable(method) else needs.load()
    check_options(function, options)
    known = mixture, sample_rate, n_sources, reference, seed, microphones
    task = make_task(*known, method=needs, images=images, sync=sync, turns=turns)
    if task.n_sources == 1 and needs.module and not needs.finds_talkers:
        raise NotApplicable(
            f"there is one talker, and {needs.name} needs two or more: use {DEFAULT_METHOD}"
        )
    return finish(_checked(function(task, **options), task, needs.name), task.recording, needs)


def make_task(
    mixture: np.ndarray,
    sample_rate: float,
    n_sources: int | None,
    reference: int | None,
    seed: int,
    microphones: np.ndarray | None,
    *,
    method: Method,
    images: bool = False,
    sync: bool | None = None,
    turns: Iterable[Turn] | None = None,
) -> Task:
    """Check a mixture, and give it what the method needs."""
    check_real(mixture := np.asarray(mixture))
    check_sizes(mixture.shape, sample_rate, n_sources)
    check_seed(seed)
    microphones = check_microphones(microphones, len(mixture))
    if turns is not None:
        method.check_follows_turns()
        turns, n_sources = check_turns(turns, mixture.shape[1] / sample_rate, n_sources)
    check_memory(mixture.shape, n_sources or SOURCES[0])
    correct = method.synchronised if sync is None else sync
    synchronised = synchronise(mixture, sample_rate, reference=reference, correct=correct)
    recording = prepare(synchronised, reference, method.bridges_gaps, lambda signal: signal[:, :])
    doubt = None
    if n_sources is None and not method.finds_talkers:
        learnt = learn(calibrate(recording), None, None, int(seed), Options())
        check_memory(mixture.shape, n_sources := learnt.n_talkers)
        doubt = learnt.doubt
    return Task(
        recording=recording,
        n_sources=int(n_sources or 0),
        seed=int(seed),
        microphones=microphones,
        want_images=images,
        turns=turns,
        doubt=doubt,
    )


def _checked(answer: Separation | np.ndarray, task: Task, name: str) -> Separation:
    result = answer if isinstance(answer, Separation) else Separation(sources=np.asarray(answer))
    expected = (task.n_sources or len(result.sources), task.recording.shape[1])
    if result.sources.shape != expected:
        raise ValueError(
            f"method {name} returned shape {result.sources.shape}, not (sources, samples) ="
            f" {expected}"
        )
    if not np.isfinite(result.sources).all():
        raise ValueError(f"method {name} returned NaN or infinite values; try another method")
    if task.want_images and result.images is None:
        raise ValueError(f"method {name} gives no images; use {DEFAULT_METHOD}")
    return replace(result, doubt=result.doubt or task.doubt)
