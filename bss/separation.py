"""`separate`: the one way into every method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from .checks import (
    SOURCES,
    check_memory,
    check_microphones,
    check_real,
    check_seed,
    check_sizes,
    signature,
)
from .survey import survey
from .task import Method, NotApplicable, Separation, Task
from .turns import find_turns
lazy from .sync import Synchronised, synchronise

DEFAULT_METHOD = "fullrank"
METHODS = {  # name -> "module:function" under bss.methods, imported on first use
    "fullrank": "fullrank:fullrank",
    "sawada2007": "sawada2007:sawada2007",
    "duet": "duet:duet",
    "ica": "ica:ica",
    "fdica": "fdica:fdica",
    "auxiva": "peers:auxiva",
    "ilrma": "peers:ilrma",
    "fastmnmf2": "peers:fastmnmf2",
    "delay_and_sum": "beamforming:delay_and_sum",
    "mvdr": "beamforming:mvdr",
}


def find_method(method: str | Method) -> Method:
    """The function behind a method's name."""
    if callable(method):
        return method
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}: use one of {', '.join(METHODS)}")
    module, function = METHODS[method].split(":")
    return getattr(import_module(f"bss.methods.{module}"), function)


def separate(
    mixture: np.ndarray,
    sample_rate: float,
    n_sources: int | None = None,
    *,
    method: str | Method = DEFAULT_METHOD,
    reference: int | None = None,
    seed: int = 0,
    microphones: np.ndarray | None = None,
    images: bool = False,
    sync: bool | None = None,
    **options: Any,
) -> Separation:
    """Separate a (channels, samples) mixture of any real dtype into `n_sources` sources.

    Without `n_sources`, the talkers are counted.

    The result's `sources` are at the mixture's level and timing, as channel `reference` hears
    them: by default channel 0, or the first live one if that is dead. `images=True` adds each
    source at every microphone. `microphones` are (channels, 3) positions, for methods that use
    them. `sync` first corrects the channels' clocks and gains, as `synchronise` does; by default,
    only for the default method. Other options go to the method.
    """
    function = find_method(method)
    check_options(function, options)
    mixture = np.asarray(mixture)
    precision = np.float64 if mixture.dtype == np.float64 else np.float32
    usable = corrected = None
    if method == DEFAULT_METHOD if sync is None else sync:
        check_task(mixture, sample_rate, n_sources, seed)
        corrected = synchronise(mixture, sample_rate, reference=reference)
        mixture = corrected[:, :] if corrected.changes_samples else mixture
        usable = corrected.usable
    known = mixture, sample_rate, n_sources, reference, seed, microphones, images
    task, level = make_task(*known, usable, getattr(function, "bridges_gaps", False))
    if task.n_sources == 1 and method in METHODS and method != DEFAULT_METHOD:
        raise NotApplicable(
            f"there is one talker, and {method} needs two or more: use {DEFAULT_METHOD}"
        )
    result = function(task, **options)
    if not isinstance(result, Separation):
        result = Separation(sources=np.asarray(result))
    _check_result(result, task, getattr(function, "__name__", type(function).__name__))
    peak = precision(level)
    turns = find_turns(result.sources, task.sample_rate) if result.turns is None else result.turns
    result = replace(result, sources=(sources := result.sources * peak))  # frees the unscaled
    result = replace(
        result,
        residual=np.asarray(mixture[task.reference], sources.dtype) - sources.sum(axis=0),
        turns=turns,
        doubt=result.doubt or (task.census and task.census.doubt),
        images=None if result.images is None else result.images * peak,
        apply=result.apply and partial(_apply_checked, result.apply, len(mixture)),
    )
    return _as_recorded(result, corrected) if corrected else result


def _as_recorded(result: Separation, corrected: Synchronised) -> Separation:
    """Images are as each microphone heard them, and `apply` takes signals as they were recorded."""
    result, apply = replace(result, corrections=corrected.corrections), result.apply
    if corrected.changes_samples and apply:
        checked = partial(_apply_checked, lambda x: apply(corrected.correct(x)), corrected.shape[0])
        result = replace(result, apply=checked)
    if corrected.changes_samples and result.images is not None:
        images = np.array([corrected.restore(each) for each in result.images], result.images.dtype)
        result = replace(result, images=images)
    return result


def check_task(mixture: np.ndarray, sample_rate: float, n_sources: int | None, seed: int) -> None:
    check_real(mixture)
    check_sizes(mixture.shape, sample_rate, n_sources)
    check_memory(mixture.shape, n_sources or SOURCES[0])
    check_seed(seed)


def make_task(
    mixture: np.ndarray,
    sample_rate: float,
    n_sources: int | None,
    reference: int | None,
    seed: int,
    microphones: np.ndarray | None,
    images: bool = False,
    usable: Sequence[int] | None = None,
    bridges_gaps: bool = False,
) -> tuple[Task, float]:
    """Check a mixture and scale it to unit peak. Returns the peak that it had too."""
    check_task(mixture, sample_rate, n_sources, seed)
    found = survey(mixture, sample_rate, reference, usable, bridges_gaps)
    scaled = np.divide(mixture, np.float64(found.peak), out=np.empty(mixture.shape, np.float32))
    scaled.flags.writeable = False
    if found.runs:
        from .fullrank.coverage import hearing_everyone

        found = hearing_everyone(scaled - scaled.mean(axis=1, keepdims=True), sample_rate, found)
    census = None
    if n_sources is None:
        from .fullrank.census import take_census

        census = take_census(
            scaled - scaled.mean(axis=1, keepdims=True), sample_rate, found.distinct
        )
        check_memory(mixture.shape, n_sources := census.count)
    task = Task(
        census=census,
        mixture=scaled,
        sample_rate=np.asarray(sample_rate).item(),
        n_sources=int(n_sources),
        reference=found.reference,
        distinct=found.distinct,
        seed=int(seed),
        microphones=check_microphones(microphones, len(mixture)),
        want_images=images,
    )
    return task, found.peak


def check_options(function: Method, options: dict[str, Any]) -> None:
    """Refuse options that a method does not take, naming those it does."""
    accepted = signature(function)
    try:
        accepted.bind(None, **options)
    except TypeError as error:
        known = ", ".join(list(accepted.parameters)[1:]) or "none"
        raise ValueError(f"the method {error}; its options are: {known}") from None


def _apply_checked(apply: Callable, n_channels: int, signals: np.ndarray) -> np.ndarray:
    signals = np.asarray(signals)
    if signals.ndim != 2 or len(signals) != n_channels:
        raise ValueError(f"apply needs ({n_channels} channels, samples), not {signals.shape}")
    return apply(signals)


def _check_result(result: Separation, task: Task, name: str) -> None:
    expected = (task.n_sources, task.mixture.shape[1])
    if result.sources.shape != expected:
        raise ValueError(
            f"method {name} returned shape {result.sources.shape}, not (sources, samples) ="
            f" {expected}"
        )
    if not np.isfinite(result.sources).all():
        raise ValueError(f"method {name} returned NaN or infinite values; try another method")
    if task.want_images and result.images is None:
        raise ValueError(f"method {name} gives no images; use {DEFAULT_METHOD}")
