"""Finished cells, one file each, named by all that they depend on."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..cell import FAILED, Cell, Outcome
from ..files import atomically

CACHE = ".cache"


@dataclass(frozen=True)
class Store:
    """The cache of one results folder."""

    folder: Path

    @property
    def rooms(self) -> Path:
        """Where simulated rooms are kept."""
        return self.folder / CACHE / "rooms"

    def save(self, cell: Cell, outcome: Outcome) -> None:
        """Keep an outcome."""
        record = json.dumps([outcome.status, outcome.message, outcome.rows])
        with atomically(self.path(cell)) as partial:
            np.savez(partial, record=np.bytes_(record), **outcome.arrays)  # type: ignore[arg-type]

    def load(self, cell: Cell) -> Outcome | None:
        """None if the cell's file is missing, or was damaged by a crash of the machine."""
        try:
            with self.path(cell).open("rb") as file:
                arrays = dict(np.load(file))
            status, message, rows = json.loads(arrays.pop("record").item())
        except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
            return None
        return Outcome(status, message, rows, arrays)

    def finished(self, cell: Cell, others: Sequence["Store"]) -> Outcome | None:
        """From here, or copied from another store. A failure is forgotten, to be tried again."""
        for store in (self, *others):
            outcome = store.load(cell)
            if outcome and outcome.status != FAILED:
                if store is not self:
                    self.save(cell, outcome)
                return outcome
        self.path(cell).unlink(missing_ok=True)
        return None

    def path(self, cell: Cell) -> Path:
        """The cell's file."""
        return self.folder / CACHE / "cells" / f"{cell.key}.npz"
