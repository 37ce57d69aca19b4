"""What figures share: sizes, names, and a look for each system."""

import math
import re
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...align import ALIGNERS

PAGE = 7.0  # inches
MARKERS = "os^Dv<>Ph*"
PAPER_ALIGNERS = ("posterior", "envelope", "tdoa")
ALIGNER_TITLES = {name: name.capitalize() for name in ALIGNERS} | {"tdoa": "TDOA"}
ORACLES = ("optimal", "ideal")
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
    """A page-wide figure with rows of this height, and its axes as a flat array."""
    columns = min(n_panels, 2 if n_panels == 4 else columns)
    rows = math.ceil(n_panels / columns)
    figure = Figure(figsize=(PAGE if n_panels > 1 else 0.7 * PAGE, rows * height + 0.3))
    axes = figure.subplots(rows, columns, squeeze=False, **shared).ravel()
    for spare in axes[n_panels:]:
        spare.remove()
    return figure, axes[:n_panels]


def plain(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return str(text).replace("$", r"\$")


def title(system: str) -> str:
    """A system's name in a legend."""
    parts = re.split(r"( \+ | \()", system)  # method + aligner (parameters)
    return plain("".join(ALIGNER_TITLES.get(part, part) for part in parts))


def shown(value: Any) -> str:
    """A setting's value."""
    return "none" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else str(value)


def condition_title(values: dict[str, Any]) -> str:
    """Such as `60 cm, noise.snr = 20`."""
    parts = []
    for key, value in values.items():
        if key not in UNITS:
            parts.append(shown(value) if key in ("case", "room") else f"{key} = {shown(value)}")
        elif not pd.isna(value):
            parts.append(f"{value * UNITS[key][0]:g} {UNITS[key][1]}")
    return plain(", ".join(parts))


def styles(systems: list[str]) -> dict[str, dict[str, Any]]:
    """Line properties by system. The paper's aligners look the same in every figure."""
    fixed = {name: n for n, name in enumerate(PAPER_ALIGNERS) if name in systems}
    free = (n for n in count() if n not in fixed.values())
    looks = {}
    for system in systems:
        if system in ORACLES:
            looks[system] = {"color": "black", "marker": "+", "linestyle": "--"}
        else:
            n = fixed[system] if system in fixed else next(free)
            looks[system] = {
                "color": f"C{n}",
                "marker": MARKERS[n % len(MARKERS)],
                "linestyle": "-",
            }
    return looks


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Above the panels, in as many columns as fit."""
    widths = [0.62 + 0.06 * len(label) for label in handles]  # inches
    room = figure.get_figwidth()
    rows = 1 if sum(widths) < room else math.ceil(len(widths) / max(1, room // max(widths)))
    columns = math.ceil(len(widths) / rows)
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows - 1))
    figure.legend(handles.values(), handles.keys(), loc="outside upper center", ncols=columns)
