"""The picture that `bss separate --plot` adds: spectrograms and masks of a whole recording."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from matplotlib.figure import Figure

from ..stft import Stft

COLUMNS = 1000  # frames are averaged down to about this many
TOP_HERTZ = 8000
RANGE_DB = 70


def draw(tracks: Sequence[Path], path: Path) -> None:
    """A row for each track, with its share of every slot, under a row for all together."""
    powers = np.array([_pooled_powers(track) for track in tracks])
    total = powers.sum(axis=0) + 1e-300
    header = soundfile.info(tracks[0])
    look = {
        "origin": "lower",
        "aspect": "auto",
        "extent": (0, header.duration, 0, min(header.samplerate / 2, TOP_HERTZ) / 1000),
    }
    figure = Figure(figsize=(12, 1.9 * (len(tracks) + 1)), layout="constrained")
    axes = figure.subplots(len(tracks) + 1, 2, sharex=True, sharey=True)
    names = ["all talkers", *(track.stem for track in tracks)]
    for (left, right), name, power in zip(axes, names, [total, *powers], strict=True):
        decibels = 10 * np.log10(power / total.max() + 1e-30)
        levels = left.imshow(decibels, vmin=-RANGE_DB, vmax=0, cmap="magma", **look)
        shares = right.imshow(power / total, vmin=0, vmax=1, cmap="Greys", **look)
        left.set(title=name, ylabel="kHz")
        right.set(title=f"mask of {name}")
    axes[0, 1].set_visible(False)
    for axis in axes[-1]:
        axis.set_xlabel("seconds")
    figure.colorbar(levels, ax=axes[:, 0], label="dB", aspect=50)
    figure.colorbar(shares, ax=axes[:, 1], label="share of the power", aspect=50)
    figure.savefig(path, dpi=110)


def _pooled_powers(track: Path) -> np.ndarray:
    """(bins, columns), read in blocks."""
    header = soundfile.info(track)
    stft = Stft.from_seconds(header.samplerate, 0.048, 0.016)
    shown = stft.frequencies(header.samplerate) <= TOP_HERTZ
    pooled = math.ceil(header.frames / stft.hop / COLUMNS)
    columns = []
    for block in soundfile.blocks(track, stft.hop * pooled * math.ceil(COLUMNS / pooled)):
        power = np.abs(stft.forward(block)[shown, 1:-1]) ** 2
        columns.append(np.add.reduceat(power, np.arange(0, power.shape[1], pooled), axis=1))
    return np.hstack(columns)
