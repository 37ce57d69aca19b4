"""What an experiment shows of its results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
lazy from matplotlib.figure import Figure

from ..results import Results


@dataclass(frozen=True)
class Plot:
    """Saved as figures/<name>.pdf and .png."""

    name: str
    caption: str
    draw: Callable[[Results], Figure]


@dataclass(frozen=True)
class Table:
    """Saved as tables/<name>.csv, .md and .tex, without the frame's index."""

    name: str
    caption: str
    frame: pd.DataFrame
    readable: pd.DataFrame | None = None
    """The same for people, in all formats but CSV."""

    @property
    def shown(self) -> pd.DataFrame:
        return self.frame if self.readable is None else self.readable


@dataclass(frozen=True)
class Verdict:
    """A claim, checked against the results. Saved in verdicts.json and verdicts.md."""

    claim: str
    test: str
    """What the claim is taken to mean, in numbers."""
    holds: bool | None
    """None if the results cannot tell."""
    evidence: str
    numbers: list[dict[str, Any]] = field(default_factory=list)
    """The rows of a table, such as one per condition."""
    inconclusive: bool = False
    """It was tested, but the intervals allow either answer."""

    @property
    def is_tested(self) -> bool:
        return self.holds is not None or self.inconclusive

    @property
    def word(self) -> str:
        """The verdict, for a reader."""
        undecided = "inconclusive" if self.inconclusive else "not tested"
        return {True: "supported", False: "contradicted", None: undecided}[self.holds]
