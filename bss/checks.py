"""What a mixture must be for any method to work, and the limits on its size."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np

SOURCES = range(1, 9)
CHANNELS = range(2, 17)
RECORDER_CHANNELS = 64  # in one file, of which some are then chosen
MIN_RATE, MAX_RATE = 4_000, 192_000
MIN_SECONDS, MAX_SECONDS = 0.25, 12 * 3600
MAX_VALUES = 300_000_000  # in a mixture and its sources together, when all is held in memory
MONO = "the recording is mono; separation needs at least 2 microphones"


class Signal(Protocol):
    """(channels, samples) that can be read in stretches, as `signal[:, start:stop]`."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: Any, /) -> np.ndarray: ...


def check_real(samples: np.ndarray) -> None:
    if samples.dtype.kind not in "iuf":
        raise ValueError(f"the mixture must hold real numbers, not {samples.dtype}")


def check_sizes(shape: tuple[int, ...], sample_rate: float, n_sources: int | None) -> None:
    """Refuse what the sizes alone rule out, before any sample is read."""
    if n_sources is not None and not (isinstance(n_sources, Integral) and n_sources in SOURCES):
        raise ValueError(
            f"the number of sources must be a whole number from {SOURCES[0]} to {SOURCES[-1]},"
            f" not {n_sources!r}"
        )
    check_rate(sample_rate)
    if len(shape) == 1 or (len(shape) == 2 and 1 in shape and shape[0] not in CHANNELS):
        raise ValueError(MONO)
    if len(shape) != 2:
        raise ValueError(f"the mixture must be (channels, samples), not {shape}")
    n_channels, n_samples = shape
    if n_channels > CHANNELS[-1] and n_samples in CHANNELS:
        raise ValueError(
            f"the mixture has shape {shape}, which looks transposed; pass mixture.T, as"
            " (channels, samples)"
        )
    check_channel_count(n_channels)
    check_length(n_samples, sample_rate)


def check_channel_count(count: int) -> None:
    if count == 1:
        raise ValueError(MONO)
    if count not in CHANNELS:
        raise ValueError(
            f"the recording has {count} channels; use from {CHANNELS[0]} to {CHANNELS[-1]}"
        )


def check_recorder(signal: Any, sample_rate: float) -> None:
    """One of several may be mono, or have more channels than are used."""
    check_rate(sample_rate)
    shape: tuple[int, ...] = getattr(signal, "shape", ())
    if len(shape) != 2 or not 0 < shape[0] <= RECORDER_CHANNELS:
        raise ValueError(
            f"a recording must be an array of (channels, samples), with at most {RECORDER_CHANNELS}"
            f" channels, not {shape or type(signal).__name__}"
        )
    check_length(shape[1], sample_rate)


def check_rate(sample_rate: float) -> None:
    if not isinstance(sample_rate, Real) or not MIN_RATE <= sample_rate <= MAX_RATE:
        raise ValueError(
            f"the sample rate must be from {MIN_RATE} to {MAX_RATE} Hz, not {sample_rate!r}"
        )


def check_length(n_samples: int, sample_rate: float) -> None:
    seconds = n_samples / float(sample_rate)
    if seconds < MIN_SECONDS:
        raise ValueError(
            f"the recording is too short ({n_samples} samples, {seconds:.3g} s); it needs at least"
            f" {MIN_SECONDS} s, and several seconds to separate well"
        )
    check_duration(seconds)


def check_duration(seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise ValueError(
            f"the recording is too long ({seconds / 3600:.1f} h); cut it into parts of at most"
            f" {MAX_SECONDS // 3600} h"
        )


def check_memory(shape: tuple[int, ...], n_sources: int) -> None:
    """Refuse a recording that is too large to be separated in one piece."""
    if (values := (shape[0] + int(n_sources)) * shape[1]) > MAX_VALUES:
        raise ValueError(
            f"the recording is too long to hold in memory ((channels + sources) x samples ="
            f" {values:.2g}, over {MAX_VALUES:.0g}); use the default method through"
            " `bss separate` or `bss.separate_stream`, or cut it into parts"
        )


def check_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise ValueError(f"the seed must be a whole number from 0 to 2^32 - 1, not {seed!r}")


def check_microphones(microphones: Any, n_channels: int) -> np.ndarray | None:
    """Positions as (channels, 3). A missing height is taken as zero."""
    if microphones is None:
        return None
    positions = np.array(microphones, float)
    if positions.shape not in ((n_channels, 2), (n_channels, 3)):
        raise ValueError(
            f"microphones must hold (x, y, z) in metres for each of the {n_channels} channels,"
            f" not shape {positions.shape}"
        )
    if not np.isfinite(positions).all():
        raise ValueError("the microphone positions hold NaN or infinite values")
    return np.pad(positions, ((0, 0), (0, 3 - positions.shape[1])))


def signature(function: Callable) -> inspect.Signature:
    """A user's annotations are not evaluated: they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)
