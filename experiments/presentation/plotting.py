"""What figures share: sizes, names, and a look for each system."""

import math
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.figure import Figure

from ..results import Results

PAGE = 7.0  # inches
COLUMN = 3.4
MARKERS = "os^Dv<>Ph*X"  # 11 markers and 4 dashes: 44 looks that differ in grey too
ORACLE_MARKERS = "+1234"
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
PAPER_ALIGNERS = ("posterior", "envelope", "tdoa")
AXES = {
    "rt60": "Reverberation time (ms)",
    "distance": "Distance (cm)",
    "talkers.count": "Talkers",
    "array.microphones": "Microphones",
    "array.spacing": "Microphone spacing (m)",
    "noise.snr": "SNR (dB)",
    "duration": "Duration (s)",
    "sample_rate": "Sample rate (Hz)",
}
UNITS = {"rt60": (1000, "ms"), "distance": (100, "cm")}


def panels(
    n_panels: int, height: float = 2.6, columns: int = 3, **shared: Any
) -> tuple[Figure, np.ndarray]:
    """A figure as wide as was asked, with rows of this height, and its axes as a flat array."""
    asked = rcParams["figure.figsize"][0]
    width = asked if asked in (COLUMN, PAGE) else PAGE if n_panels > 1 else 0.7 * PAGE
    columns = 1 if width == COLUMN else min(n_panels, 2 if n_panels == 4 else columns)
    rows = math.ceil(n_panels / columns)
    figure = Figure(figsize=(width, rows * (min(height, 2.1) if width == COLUMN else height) + 0.3))
    axes = figure.subplots(rows, columns, squeeze=False, **shared).ravel()
    for spare in axes[n_panels:]:
        spare.remove()
    return figure, axes[:n_panels]


def plain(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")


def title(results: Results, system: str) -> str:
    """A system's name in a legend."""
    return plain(results.title_of(system))


def shown(value: Any) -> str:
    """A setting's value."""
    return "none" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else str(value)


def condition_title(values: dict[str, Any]) -> str:
    """Such as `60 cm, noise.snr = 20`."""
    parts = []
    for key, value in values.items():
        if key not in UNITS:
            parts.append(shown(value) if key in ("case", "room") else f"{key} = {shown(value)}")
        elif isinstance(value, str):
            parts.append(f"{key} = {value}")
        elif not pd.isna(value):
            parts.append(f"{value * UNITS[key][0]:g} {UNITS[key][1]}")
    return plain(", ".join(parts))


def styles(results: Results, systems: list[str]) -> dict[str, dict[str, Any]]:
    """Line properties by system. The paper's aligners look the same in every figure."""
    fixed = {name: n for n, name in enumerate(PAPER_ALIGNERS) if name in systems}
    free = (n for n in count() if n not in fixed.values())
    looks: dict[str, dict[str, Any]] = {}
    oracle_markers = iter(ORACLE_MARKERS)
    for system in systems:
        if results.system(system).oracle and (marker := next(oracle_markers, None)):
            looks[system] = {"color": "black", "marker": marker, "linestyle": (0, (8, 2))}
        else:
            n = fixed[system] if system in fixed else next(free)
            marker, dashes = MARKERS[n % len(MARKERS)], DASHES[n % len(DASHES)]
            looks[system] = {"color": f"C{n}", "marker": marker, "linestyle": dashes}
    return looks


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Above the panels, in as many columns as fit."""
    widths = [0.7 + 0.06 * len(label) for label in handles]  # inches
    room = figure.get_figwidth()
    rows = 1 if sum(widths) < room else math.ceil(len(widths) / max(1, room // max(widths)))
    columns = math.ceil(len(widths) / rows)
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows - 1))
    where: Any = {"loc": "outside upper center", "ncols": columns, "handlelength": 2.8}
    figure.legend(handles.values(), handles.keys(), **where)
