"""A cell is the unit of a sweep: one scene, and one thing done to it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .support.settings import Settings

Row = dict[str, Any]
"""Column -> a number or text. An array is kept beside the table, and `audio` as sound files."""

OK, FAILED, NOT_APPLICABLE = "ok", "failed", "not applicable"
FORMAT_VERSION = 1
"""Of a results folder."""


class NotApplicable(ValueError):
    """The method does not suit the scene, as ICA does not with too few microphones. No failure."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """What to compute."""

    settings: Settings
    """conf/config.yaml for this cell, with its `combination`. `method` and `aligner` are None, or
    have a `name`, a `target` and `parameters`."""
    compute: str
    """`module:function` under bss.experiments."""
    scene: str
    """Equal for cells of one scene. It changes with the input files and the code."""
    identity: str
    """Equal for cells with equal settings."""
    key: str
    """Equal only if the scene and the plug-ins are equal too."""
    fingerprints: dict[str, str]
    """Of the user's plug-ins, by kind."""
    labels: Row
    """The columns that tell it from other cells."""
    listen: bool = False
    """Whether its audio is kept."""

    def __str__(self) -> str:
        labels = self.labels.items()
        return " ".join(f"{k}={v}" for k, v in labels if v is not None and k != "system")


@dataclass(frozen=True)
class Outcome:
    """What was computed. Arrays are named `<row number>/<column>`."""

    status: str
    message: str = ""
    rows: list[Row] = field(default_factory=lambda: [{}])
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
