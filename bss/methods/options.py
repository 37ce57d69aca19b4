"""Checks on the options that several methods share."""

from numbers import Integral, Real
from typing import Any

from ..stft import Stft
from ..task import Task

MAX_GIGABYTES = 32
"""The most working memory that a method may plan to use, if it holds a whole recording at once."""


def check_number(name: str, value: Any, low: float, high: float) -> None:
    """Refuse anything but a number in this range."""
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")


def check_count(name: str, value: Any, high: int = 10_000) -> None:
    """Refuse anything but a whole number from 1 to `high`."""
    if not isinstance(value, Integral) or not 1 <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from 1 to {high}, not {value!r}")


def checked_stft(
    task: Task, window: float, hop: float, *, copies: int, taper: str = "hann"
) -> Stft:
    """The transform for a method that keeps about `copies` spectrograms of complex doubles."""
    check_number("window, in seconds,", window, 0.002, 4)
    check_number("hop, in seconds,", hop, window / 64, window / 2)
    stft = Stft.from_seconds(task.sample_rate, window, hop, taper)
    n_channels, n_samples = task.mixture.shape
    n_frames = stft.n_frames(n_samples)
    if n_frames < 2 * n_channels:
        raise ValueError(
            f"the recording is too short: {n_frames} frames for {n_channels} channels;"
            " use a longer one, or a shorter window and hop"
        )
    gigabytes = 16e-9 * copies * n_frames * (stft.length // 2 + 1)
    if gigabytes > MAX_GIGABYTES:
        raise ValueError(
            f"the recording is too long for this method, which would need about {gigabytes:.0f} GB"
            f" (the limit is {MAX_GIGABYTES}): cut it into parts, or use fullrank"
        )
    return stft
