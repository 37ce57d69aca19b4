"""Several results folders as one, in which the scenes that they share are paired."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cell import FORMAT_VERSION, OK
from .presentation.statistics import scene_columns
from .results import CONFIG, SHORT_NAMES, TABLE, TOLERANCE, Results, stored_files
from .support import owned
from .support.places import relative
from .support.schema import FIELDS, SCENE_KEYS
from .support.settings import Settings, lookup
from .system import System

PLAIN = "presentation.comparison"
NOT_OF_SCENES = ("withhold_count", "start")
SETTINGS = [  # those that become conditions where folders differ in them
    key
    for key in FIELDS
    if (key.partition(".")[0] in SCENE_KEYS or key in NOT_OF_SCENES)
    and not key.endswith((".path", ".pattern"))
]
COLUMNS = SHORT_NAMES | {"room.model": "room"}


def merge(folders: Sequence[Path | str], output: Path | str, force: bool = False) -> Results:
    """Write the rows of all folders to `output`. Of a row that several have, the first is kept."""
    parts, output = [Results(folder) for folder in folders], Path(output)
    if any(part.folder.resolve() == output.resolve() for part in parts):
        raise ValueError(f"{output} is one of the folders to merge: give another output")
    check_target(output, [part.folder for part in parts], force)
    table, conditions = _with_conditions(parts)
    trial = [*scene_columns(table, conditions), *table.columns.intersection(["start"])]
    table["trial"] = table.groupby(trial, dropna=False).ngroup()
    systems = _name_systems(parts, table)
    rank = table.folder + len(parts) * (table.status != OK)
    copies = [table[column] for column in ("trial", "system") if column in table]
    table = table[rank == rank.groupby(copies, dropna=False).transform("min")]

    arrays = {k: array for k, array in parts[0].arrays.items() if k.startswith("example/")}
    for number, part in enumerate(parts):
        arrays |= {f"{number}-{k}": array for k, array in part.arrays.items() if k not in arrays}
    table = table.assign(cell=table.folder.astype(str) + "-" + table.cell)
    sources = [relative(part.folder.resolve(), output.resolve()) for part in parts]
    config = _config(parts) | {"merged": sources, "conditions": conditions}
    config["systems"] = {name: asdict(system) for name, system in systems.items()}
    files = stored_files(config, table.drop(columns=["folder", "trial"]), arrays)
    owned.replace(output, files, sources=sources)
    return Results(output)


def check_target(output: Path, folders: list[Path], force: bool) -> None:
    """A folder shows one study, or one set of them."""
    shown = owned.sources(output)
    if not shown and (output / TABLE).exists() and (output / CONFIG).exists():
        raise ValueError(f"{output} holds the results of a sweep: give a folder of its own with -o")
    others = [s for s in shown if (output / s).resolve() not in map(Path.resolve, folders)]
    if others and not force:
        name = relative((output / others[0]).resolve(), Path.cwd())
        raise ValueError(
            f"{output} has the figures and tables of {name}: give another folder, or add --force"
            " to replace them"
        )


def _with_conditions(parts: list[Results]) -> tuple[pd.DataFrame, list[str]]:
    """All rows, with a column for each setting in which their scenes differ."""
    tables = [part.table.assign(folder=number) for number, part in enumerate(parts)]
    labels = list(dict.fromkeys(name for part in parts for name in part.conditions))
    labels += [name for name in ("seed", "start") if any(name in each for each in tables)]
    for key in SETTINGS:
        column = COLUMNS.get(key, key)
        fixed = [number for number, part in enumerate(parts) if _is_fixed(key, part, parts)]
        values = [_shown(lookup(parts[number].settings, key)) for number in fixed]
        if len(set(values)) > 1 and column not in labels:
            labels.append(column)
        for number, value in zip(fixed, values, strict=True):
            if column in labels and column not in tables[number]:
                tables[number][column] = value
    table = pd.concat([each.dropna(axis=1, how="all") for each in tables], ignore_index=True)
    table = table.reindex(columns=dict.fromkeys(name for each in tables for name in each))
    if all("scene_id" in each for each in tables):  # one folder may know what another does not
        for name in labels:
            if name not in NOT_OF_SCENES:
                table[name] = table[name].fillna(table.groupby("scene_id")[name].transform("first"))
    else:
        table = table.drop(columns="scene_id", errors="ignore")
    if "start" in table:
        table["start"] = table.start.fillna(0)
    varying = (name for name in labels if name == "case" or table[name].nunique(dropna=False) > 1)
    return table, [name for name in varying if name not in ("seed", "start")]


def _is_fixed(key: str, part: Results, parts: list[Results]) -> bool:
    """Whether the settings of a folder's first cell hold for all its scenes, in this key."""
    if key in NOT_OF_SCENES:
        return True
    is_given = [key in each.config["overrides"] for each in (part, *parts)]
    if part.settings["room"]["model"] == "recorded":
        return is_given[0] and key != "seed"
    return "case" not in part.table or any(is_given)


def _shown(value: Any) -> Any:
    """As in a column."""
    if isinstance(value, dict):
        return value["name"] + (json.dumps(value["parameters"]) if value["parameters"] else "")
    return json.dumps(value) if isinstance(value, list) else value


def _name_systems(parts: list[Results], table: pd.DataFrame) -> dict[str, System]:
    """Rename them in the table: one system has one name, and two never share one."""
    systems: dict[str, System] = {}
    for number, part in enumerate(parts):
        before, renamed = table[table.folder < number], {}
        earlier, own = dict(systems), table.folder == number
        for name in part.systems:
            system, rows = part.system(name), table[own & (table.system == name)]
            for known, other in earlier.items():
                if _is_same(system, other, rows, before[before.system == known], part.score):
                    renamed[name] = known
                    break
            else:
                marks = (f"{part.folder.resolve().name} {n or ''}".strip() for n in count())
                while system.name in systems:
                    system = replace(system, details=system.details | {"folder": next(marks)})
                renamed[name], systems[system.name] = system.name, system
        if renamed:
            table.loc[own, "system"] = table.system[own].map(renamed)
    return systems


def _is_same(
    system: System, other: System, rows: pd.DataFrame, others: pd.DataFrame, score: str | None
) -> bool:
    """A user's code may depend on anything, so it must also have scored alike on shared scenes."""
    if (system.plugins, system.code) != (other.plugins, other.code) or not system.plugins:
        return not system.plugins and system == other
    if not system.code or not score:
        return True
    gaps = rows.groupby("trial")[score].mean() - others.groupby("trial")[score].mean()
    return not np.abs(gaps).mean() > TOLERANCE


def _config(parts: list[Results]) -> Settings:
    """The first folder's, with what the others add. A user's own presentation stays behind."""
    first = parts[0].config
    presents = {part.config["experiment"]["present"] for part in parts}
    is_kept = len(presents) == 1 and min(presents).startswith("studies.")
    titles = dict.fromkeys(part.title for part in parts)
    changes = {"title": "; ".join(titles)} | ({} if is_kept else {"present": PLAIN})
    return {
        "format_version": FORMAT_VERSION,
        "experiment": first["experiment"] | changes,
        "overrides": first["overrides"],
        "baseline": first["baseline"],
        "settings": first["settings"],
        "metrics": {k: v for part in parts for k, v in part.config.get("metrics", {}).items()},
        "audio": [],
    }
