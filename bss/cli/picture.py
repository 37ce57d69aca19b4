"""The picture that `bss separate --plot` adds: who spoke when, and each output's spectrogram."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from matplotlib.figure import Figure

from ..stft import Stft
from ..turns import Turn
from .outputs import system_name

COLUMNS = 1000  # frames are averaged down to about this many
TOP_HERTZ = 8000
RANGE_DB = 70


def draw(tracks: Sequence[Path], n_talkers: int, turns: Sequence[Turn], path: Path) -> None:
    """A timeline, over a row for all the tracks together and a row for each. Talkers first."""
    powers = np.array([_pooled_powers(track) for track in tracks])
    total = powers.sum(axis=0) + 1e-300
    header = soundfile.info(system_name(tracks[0]))
    look: dict = {
        "origin": "lower",
        "aspect": "auto",
        "cmap": "magma",
        "vmin": -RANGE_DB,
        "vmax": 0,
    }
    extent = (0, header.duration, 0, min(header.samplerate / 2, TOP_HERTZ) / 1000)
    talkers = [track.stem for track in tracks[:n_talkers]]
    heights = [0.2 * len(talkers) + 0.1, *[1.3] * (len(tracks) + 1)]
    figure = Figure(figsize=(11, sum(heights) + 0.4 * len(heights) + 0.4), layout="constrained")
    timeline, *axes = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    for k in range(len(talkers)):
        spans = [(start, end - start) for talker, start, end in turns if talker == k]
        timeline.broken_barh(spans, (k - 0.4, 0.8), color=f"C{k}")
    timeline.set_yticks(range(len(talkers)), talkers, parse_math=False)
    timeline.set(title="who spoke when", ylim=(len(talkers) - 0.5, -0.5))
    names = ["all together", *(track.stem for track in tracks)]
    for axis, name, power in zip(axes, names, [total, *powers], strict=True):
        levels = axis.imshow(10 * np.log10(power / total.max() + 1e-30), extent=extent, **look)
        axis.set_title(name, parse_math=False)
        axis.set_ylabel("kHz")
    axes[-1].set_xlabel("seconds")
    figure.colorbar(levels, ax=axes, label="dB", aspect=50, pad=0.01)
    figure.savefig(path, dpi=110)


def _pooled_powers(track: Path) -> np.ndarray:
    """(bins, columns), read in blocks."""
    header = soundfile.info(name := system_name(track))
    stft = Stft.from_seconds(header.samplerate, 0.048, 0.016)
    shown = stft.frequencies(header.samplerate) <= TOP_HERTZ
    pooled = math.ceil(header.frames / stft.hop / COLUMNS)
    columns = []
    for block in soundfile.blocks(name, stft.hop * pooled * math.ceil(COLUMNS / pooled)):
        power = np.abs(stft.forward(block)[shown, 1:-1]) ** 2
        columns.append(np.add.reduceat(power, np.arange(0, power.shape[1], pooled), axis=1))
    return np.hstack(columns)
