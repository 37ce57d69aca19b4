"""A sweep's folder, read back. Figures, tables and the report need nothing else."""

import copy
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from . import format_1
from .cell import FAILED, FORMAT_VERSION, OK, Cell
from .support.files import MergeConflict, load_arrays, pack_arrays, read_merged
from .support.places import Places
from .support.settings import Settings, lookup
from .support.tables import as_csv, read_csv
from .system import System

TABLE, CONFIG, ARRAYS, INDEX = "results.csv", "config.yaml", "arrays.npz", "index.md"
SCORES = {
    "sir_improvement": "SIR improvement (dB)",
    "image_sdr": "Image SDR (dB)",
    "image_isr": "Image ISR (dB)",
    "image_sir": "Image SIR (dB)",
    "image_sar": "Image SAR (dB)",
    "source_sdr": "Source SDR (dB)",
    "si_sdr": "SI-SDR (dB)",
    "stoi": "STOI",
    "estoi": "eSTOI",
    "pesq": "PESQ",
    "diarisation_error_rate": "DER",
}
NEED_GAIN = ("image_sdr", "image_isr")  # these count a wrong gain as an error
MAX_GAIN_LOSS = 1.0  # dB of SDR; outputs that are meant to be at the images' level lose less
TOLERANCE = 0.05  # of a score: more than another processor's rounding changes it
SHORT_NAMES = {"room.rt60": "rt60", "room.distance": "distance"}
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

    width: str | None = None
    """Of figures: `column`, `full`, or None to let each choose."""

    def __init__(self, folder: Path | str, functions: dict[str, Callable] | None = None) -> None:
        """`functions` are those that `run_sweep` was given, by name, for `rebuild`."""
        self.functions = functions or {}
        self._titles: dict[str, str] = {}
        self.folder = Path(folder)
        if not all((self.folder / name).is_file() for name in (TABLE, CONFIG)):
            raise ValueError(
                f"{folder} has no {TABLE} and {CONFIG}: name the output of `bss sweep`, or if that"
                " was interrupted, run it again"
            )
        try:
            self.config: Settings = yaml.safe_load(read_merged(self.folder / CONFIG))
            newer = self.config["format_version"] > FORMAT_VERSION
            self.table = read_csv(self.folder / TABLE)
            """Every row, whatever its `status`."""
            if self.config["format_version"] == 1:
                names = list(self.table.system.dropna().unique()) if "system" in self.table else []
                self.config = format_1.upgraded(self.config, names)
        except MergeConflict:
            raise
        except yaml.YAMLError, TypeError, KeyError, ValueError:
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
        for column in self.table.columns.intersection(
            [*MEASURES, *self.config.get("metrics", {}), "combination"]
        ):
            values = self.table[column]
            if len(wrong := values[pd.to_numeric(values, errors="coerce").isna()].dropna()):
                raise ValueError(
                    f"{self.folder / TABLE}, line {wrong.index[0] + 2}: {column} is"
                    f" {wrong.iloc[0]!r}; it must be a number with a decimal point, or empty"
                )
        if self.table.combination.notna().all():  # blank rows make it fractional
            self.table["combination"] = self.table.combination.astype(int)

    def showing(
        self,
        systems: Iterable[str] | None = None,
        score: str | None = None,
        baseline: str | None = None,
        width: str | None = None,
    ) -> Results:
        """These results as a paper is to show them. `systems` may map names to titles."""
        chosen = list(systems or self.systems)
        asked: list = [("system", name, self.systems) for name in chosen]
        asked += [("baseline", baseline, chosen), ("width", width, ["column", "full"])]
        measured = list(self.ok.select_dtypes("number").dropna(axis=1, how="all"))
        for what, name, known in [*asked, ("score", score, measured)]:
            if name is not None and name not in known:
                raise ValueError(f"the {what} must be one of {', '.join(known)}; not {name}")
        view = copy.copy(self)
        for cached in "ok", "systems", "score", "unknown_gains":
            vars(view).pop(cached, None)
        view._row_numbers, view.width = self._row_numbers, width or self.width
        view._titles = self._titles | (systems if isinstance(systems, dict) else {})
        view.table = self.table[self.table.system.isin(chosen)] if systems else self.table
        kept = self.baseline if self.baseline in chosen or not self.baseline else chosen[0]
        view.config = self.config | {
            "systems": {name: self.config["systems"].get(name) for name in chosen},
            "baseline": baseline or kept or "",
        }
        if score:
            view.config["experiment"] = self.config["experiment"] | {"score": score}
            view.config["overrides"] = self.config["overrides"] | {"experiment.score": [score]}
        return view

    def title_of(self, system: str) -> str:
        """A system's name in figures and tables."""
        return self._titles.get(system) or self.system(system).title

    def system(self, name: str) -> System:
        """What a value of the column `system` stands for."""
        return System(**self.config["systems"].get(name) or {"parts": [name]})

    @cached_property
    def places(self) -> Places:
        """Where the study's code and data are now."""
        return Places(self.folder, self.config.get("places"))

    def identity_of(self, cell: Cell) -> str:
        """The value that its rows have, or would have, in the column `cell`."""
        if self.config["format_version"] == 1:
            return format_1.identity(cell, self.config)
        spelt = {
            key: typed
            if typed in self._spellings.values()
            else self._spellings.get(Path(lookup(cell.settings, key)).resolve(), typed)
            for key, typed in cell.paths.items()
        }
        return replace(cell, paths=spelt).identity

    def sign(self, score: str) -> int:
        """1 if a higher score is better, and -1 if a lower one is."""
        declared = self.config.get("metrics", {}).get(score, {}).get("lower_is_better")
        return -1 if declared or score.endswith(("error_rate", "seconds")) else 1

    def worst(self, system: str | None = None) -> int:
        """The label of the row with the worst score: of one system, or of all."""
        rows = self.showing([system]).ok if system else self.ok
        if not self.score or rows[self.score].isna().all():
            raise ValueError(f"{self.folder} has no scores to compare: choose a row by its number")
        return int((self.sign(self.score) * rows[self.score]).idxmin())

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
    def all_scores(self) -> list[str]:
        """The columns that hold scores, built in or a user's own."""
        known = dict.fromkeys([*SCORES, *self.config.get("metrics", {})])
        return [score for score in known if score in self.ok and self.ok[score].notna().any()]

    @property
    def scores(self) -> list[str]:
        """Those that are fair to all systems, or were asked for by name."""
        unfair = list(NEED_GAIN) if self.unknown_gains else []
        if "counted_right" in self.ok and not self.ok.counted_right.all():
            unfair.append("sir_improvement")  # it exists only where the count is right
        return [s for s in self.all_scores if s not in unfair or s == self._asked_score]

    @cached_property
    def unknown_gains(self) -> list[str]:
        """The systems whose outputs may not be at the level of the references."""
        losses = self.ok.groupby("system").gain_loss.mean() if "gain_loss" in self.ok else {}
        return [
            name
            for name in self.systems
            if self.system(name).reads_files or losses.get(name, 0) > MAX_GAIN_LOSS
        ]

    @cached_property
    def score(self) -> str | None:
        """The column to compare systems by: the experiment's choice, if all of them have it."""
        if not self.systems:
            return None
        if self._asked_score in self.ok:
            return self._asked_score
        declared, fair = self.config["experiment"]["score"], self.scores
        is_own = declared in self.ok and declared not in SCORES  # as from a user's `compute`
        usual = declared, "sir_improvement", "image_sdr", "source_sdr", "si_sdr", *fair
        present = [score for score in usual if score in fair or (is_own and score == declared)]
        complete = [s for s in present if self.ok.groupby("system")[s].count().all()]
        return next(iter(complete + present), None)

    @property
    def _asked_score(self) -> str | None:
        return self.config["overrides"].get("experiment.score", [None])[0]

    def array(self, row: Any, column: str) -> np.ndarray:
        """An array that `compute` returned. `row` is a label in the index of `table`."""
        return self.arrays[f"{self.table.cell[row]}/{self.row_number(row)}/{column}"]

    def row_number(self, row: Any) -> int:
        """Which of its cell's rows this is."""
        return self._row_numbers[row]

    @cached_property
    def example(self) -> dict[str, np.ndarray]:
        """The arrays of the experiment's example; none if it has none, or if that failed."""
        names = [name for name in self.arrays if name.startswith("example/")]
        return {name.rpartition("/")[2]: self.arrays[name] for name in names}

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
    def _spellings(self) -> dict[Path, str]:
        """How the study's paths were typed."""
        places, paths = self.places, self.config.get("places", {}).get("paths", {})
        return {places.find(typed).resolve(): typed for typed in paths}

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        """All of arrays.npz, by name."""
        if (arrays := load_arrays(self.folder / ARRAYS)) is None:
            raise ValueError(f"{self.folder / ARRAYS} is missing or damaged: run the sweep again")
        return arrays


def stored_files(config: Settings, table: pd.DataFrame, arrays: dict) -> dict[str, bytes]:
    """What `Results` reads. The table comes last, so a folder that has one has all the rest."""
    plain = json.loads(json.dumps(config))  # with nothing shared, YAML needs no aliases
    last = [column for column in ("scene_id", "status", "message", "cell") if column in table]
    return {
        ARRAYS: pack_arrays(arrays, compressed=True),
        CONFIG: yaml.safe_dump(plain, sort_keys=False, allow_unicode=True).encode(),
        TABLE: as_csv(table[[*table.columns.drop(last), *last]]).encode(),
    }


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
    column = new.score if new.score in differences else differences.max()[::-1].idxmax()
    return (
        f"Compared with {where}, over {len(ours)} rows: {column} differs by"
        f" {differences[column].mean():.2g} on average and {differences[column].max():.2g} at most,"
        f" and its mean by {abs((ours - theirs)[column].mean()):.2g}."
    )
