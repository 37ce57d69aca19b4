"""Finished cells, one file each, named by all that they depend on."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..cell import FAILED, Cell, Outcome
from ..support.files import load_arrays, save_arrays


@dataclass(frozen=True)
class Store:
    """The cells of a cache folder."""

    cache: Path

    def save(self, cell: Cell, outcome: Outcome) -> None:
        """Keep an outcome."""
        record = json.dumps([outcome.status, outcome.message, outcome.rows])
        save_arrays(self.path(cell), {"record": np.array(record.encode()), **outcome.arrays})

    def load(self, cell: Cell) -> Outcome | None:
        """The outcome that was kept, if any."""
        if (arrays := load_arrays(self.path(cell))) is None:
            return None
        status, message, rows = json.loads(arrays.pop("record").item())
        return Outcome(status, message, rows, arrays)

    def finished(self, cell: Cell) -> Outcome | None:
        """Like `load`, but a failure is forgotten, to be tried again."""
        outcome = self.load(cell)
        if outcome and outcome.status != FAILED:
            return outcome
        self.path(cell).unlink(missing_ok=True)
        return None

    def path(self, cell: Cell) -> Path:
        """The cell's file."""
        return self.cache / "cells" / f"{cell.key}.npz"
