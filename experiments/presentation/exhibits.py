"""What an experiment shows of its results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """Saved as figures/<name>.pdf and .png."""

    name: str
    caption: str
    draw: Callable[[Results], "Figure"]


@dataclass(frozen=True)
class Table:
    """Saved as tables/<name>.csv, .md and .tex, without the frame's index."""

    name: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class Verdict:
    """A claim, checked against the results. Saved in verdicts.json and verdicts.md."""

    claim: str
    test: str
    """What the claim is taken to mean, in numbers."""
    holds: bool | None
    """None if the results lack what the test needs."""
    evidence: str
    numbers: list[dict[str, Any]] = field(default_factory=list)
    """The rows of a table, such as one per condition."""

    @property
    def word(self) -> str:
        """The verdict, for a reader."""
        return {True: "reproduced", False: "not reproduced", None: "not tested"}[self.holds]
