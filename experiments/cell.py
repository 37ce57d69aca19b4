"""A cell is the unit of a sweep: one scene, and one thing done to it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..task import NotApplicable
from .support.settings import Settings, digest
from .trials.plugins import Plugin

__all__ = ["Cell", "NotApplicable", "Outcome", "Row"]

Row = dict[str, Any]
"""Column -> a number or text. An array is kept beside the table, and `audio` as sound files."""

OK, FAILED, NOT_APPLICABLE = "ok", "failed", "not applicable"
FORMAT_VERSION = 2
"""Of a results folder."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """What to compute."""

    settings: Settings
    """conf/config.yaml for this cell, with its `combination`. `method` and `aligner` are None, or
    have a `name`, a `target` and `parameters`."""
    paths: dict[str, str]
    """As they were typed, by key. In `settings` they are absolute."""
    directory: Path
    """The working directory of its code."""
    plugins: dict[str, Plugin]
    """The code that it runs, by role: `compute`, and any `method`, `aligner` and so on."""
    scene: str
    """Equal for cells of one scene. It changes with the input files and the code."""
    scene_id: str
    """Equal for cells of one scene, in any folder and on any machine."""
    fingerprint: str
    """Of its settings, but for its metrics and paths."""
    labels: Row
    """The columns that tell it from other cells."""
    listen: bool = False
    """Whether its audio is kept."""

    @property
    def identity(self) -> str:
        """Equal for cells with equal settings, whatever their metrics and wherever they lie."""
        return digest([self.fingerprint, self.paths])

    @property
    def key(self) -> str:
        """Its name in the cache."""
        return digest([self.settings, self.identity, self.scene, self.listen])

    @property
    def is_ours(self) -> bool:
        """What a user's code depends on cannot be known, so its rows are not reused."""
        return all(plugin.is_ours for plugin in self.plugins.values())

    @property
    def method_seed(self) -> int:
        """Another `start` changes this, and leaves the scene as it is."""
        return (self.settings["seed"] + self.settings["start"]) % 2**32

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
    traceback: str = ""
    """Of a failure."""

    @property
    def details(self) -> str:
        """The message, and where it came from if that was not our own check."""
        return f"{self.message}\n{self.traceback}".rstrip()
