"""A sweep's folder, read back. Figures, tables and the report need nothing else."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from .cell import FAILED, FORMAT_VERSION, OK
from .support.files import load_arrays
from .support.settings import Settings
from .support.tables import read_csv

TABLE, CONFIG, ARRAYS, INDEX = "results.csv", "config.yaml", "arrays.npz", "index.md"
SCORES = {
    "sir_improvement": "SIR improvement (dB)",
    "image_sdr": "Image SDR (dB)",
    "image_isr": "Image ISR (dB)",
    "image_sir": "Image SIR (dB)",
    "image_sar": "Image SAR (dB)",
    "si_sdr": "SI-SDR (dB)",
}
MEASURES = (*SCORES, "rt60_measured", "weighted_error_rate", "aligner_seconds", "seconds", "wdo")


@dataclass(frozen=True, kw_only=True)
class Audio:
    """One scene as Ogg Vorbis files, all mono, at the reference microphone and on one scale."""

    labels: dict[str, Any]
    """Its columns in the table, such as rt60, distance and combination."""
    mixture: Path
    references: list[Path]
    outputs: dict[str, list[Path]]
    """By system, in the order in which the method returned them."""


class Results:
    """What `bss sweep` saved in a folder."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if not all((self.folder / name).is_file() for name in (TABLE, CONFIG)):
            raise ValueError(
                f"{folder} has no {TABLE} and {CONFIG}: name the output of `bss sweep`, or if that"
                " was interrupted, run it again"
            )
        try:
            self.config: Settings = yaml.safe_load((self.folder / CONFIG).read_bytes())
            newer = self.config["format_version"] > FORMAT_VERSION
            self.table = read_csv(self.folder / TABLE)
            """Every row, whatever its `status`."""
        except (yaml.YAMLError, TypeError, KeyError, ValueError):
            raise ValueError(
                f"{folder} is damaged, or not from `bss sweep`: run it again"
            ) from None
        if newer:
            raise ValueError(f"{folder} was written by a newer bss: upgrade to read it")
        if missing := {"status", "cell", "combination", *self.conditions} - set(self.table):
            raise ValueError(
                f"{self.folder / TABLE} lacks the column {min(missing)}: it must stay"
                " comma-separated, under the header that `bss sweep` wrote"
            )
        for column in self.table.columns.intersection([*MEASURES, "combination"]):
            values = self.table[column]
            if len(wrong := values[pd.to_numeric(values, errors="coerce").isna()].dropna()):
                raise ValueError(
                    f"{self.folder / TABLE}, line {wrong.index[0] + 2}: {column} is"
                    f" {wrong.iloc[0]!r}; it must be a number with a decimal point, or empty"
                )
        if self.table.combination.notna().all():  # blank rows make it fractional
            self.table["combination"] = self.table.combination.astype(int)

    @property
    def title(self) -> str:
        """The experiment's."""
        return self.config["experiment"]["title"]

    @property
    def settings(self) -> Settings:
        """The resolved settings of the first cell."""
        return self.config["settings"]

    @property
    def conditions(self) -> list[str]:
        """The columns in which scenes differ, other than by their talkers."""
        return self.config["conditions"]

    @cached_property
    def ok(self) -> pd.DataFrame:
        """The rows that neither failed nor were inapplicable."""
        return self.table[self.table.status == OK]

    @property
    def failed(self) -> pd.DataFrame:
        """The rows that failed, with their `message`."""
        return self.table[self.table.status == FAILED]

    @cached_property
    def systems(self) -> list[str]:
        """The methods and aligners compared: the values of the `system` column, in order."""
        found = list(self.table.system.dropna().unique()) if "system" in self.table else []
        return list(dict.fromkeys([s for s in self.config["systems"] if s in found] + found))

    @property
    def baseline(self) -> str | None:
        """The system that the others are compared with, unless none would be a fair one."""
        chosen, present = self.config["baseline"], set(self.ok.get("system", []))
        choices = ["posterior", *self.systems] if chosen is None else [chosen]  # None in 0.1.0
        return next((system for system in choices if system in present), None)

    @property
    def scores(self) -> list[str]:
        """Those of SCORES that the table has."""
        return [score for score in SCORES if score in self.ok and self.ok[score].notna().any()]

    @cached_property
    def score(self) -> str | None:
        """The column to compare systems by: the experiment's choice, if all of them have it."""
        choices = [self.config["experiment"]["score"], *self.scores]
        present = [score for score in choices if score in self.ok and self.systems]
        complete = [s for s in present if self.ok.groupby("system")[s].count().all()]
        return next(iter(complete + present), None)

    def array(self, row: Any, column: str) -> np.ndarray:
        """An array that `compute` returned. `row` is a label in the index of `table`."""
        return self._arrays[f"{self.table.cell[row]}/{self._row_numbers[row]}/{column}"]

    @cached_property
    def example(self) -> dict[str, np.ndarray]:
        """The arrays of the experiment's example; none if it has none, or if that failed."""
        names = [name for name in self._arrays if name.startswith("example/")]
        return {name.rpartition("/")[2]: self._arrays[name] for name in names}

    @property
    def audio(self) -> list[Audio]:
        """The few scenes whose audio was kept."""

        def paths(names: list[str]) -> list[Path]:
            return [self.folder / "audio" / Path(name).name for name in names]

        return [
            Audio(
                labels=scene["labels"],
                mixture=paths([scene["mixture"]])[0],
                references=paths(scene["references"]),
                outputs={system: paths(names) for system, names in scene["outputs"].items()},
            )
            for scene in self.config["audio"]
        ]

    @cached_property
    def _row_numbers(self) -> pd.Series:
        labels = [column for column in ("case", "variant") if column in self.table]
        return self.table.groupby(["cell", *labels], dropna=False).cumcount()

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        if (arrays := load_arrays(self.folder / ARRAYS)) is None:
            raise ValueError(f"{self.folder / ARRAYS} is missing or damaged: run the sweep again")
        return arrays


def agreement(new: Results, old: Results) -> str:
    """How closely two runs match, over the cells that they share."""

    def numbers(results: Results) -> pd.DataFrame:
        rows = results.ok.set_index(["cell", results.ok.groupby("cell").cumcount()])
        return rows.select_dtypes("number").filter(regex="^(?!.*seconds$)")

    ours, theirs = numbers(new).align(numbers(old), join="inner")
    where = "the earlier results" if new.folder == old.folder else str(old.folder)
    if ours.empty:
        return f"No row has the settings of a row in {where}."
    differences = (ours - theirs).abs()
    column = new.score if new.score in differences else differences.max().idxmax()
    return (
        f"Compared with {where}, over {len(ours)} rows: {column} differs by"
        f" {differences[column].mean():.2g} on average and {differences[column].max():.2g} at most,"
        f" and its mean by {abs((ours - theirs)[column].mean()):.2g}."
    )
