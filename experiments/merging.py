"""Several results folders as one, in which the scenes that they share are paired."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .cell import FORMAT_VERSION, OK
from .format_1 import OWN_COMPUTE
from .presentation.statistics import scene_columns
from .results import CONFIG, SHORT_NAMES, TABLE, TOLERANCE, Results, stored_files
from .support import owned
from .support.places import relative
from .support.schema import FIELDS, SCENE_KEYS
from .support.settings import Settings, lookup
from .system import System

PLAIN = "presentation.comparison"
PATHS = ("corpus.path", "room.path")
NOT_OF_SCENES = ("withhold_count", "start")
SETTINGS = [  # those that become conditions where folders differ in them
    key
    for key in FIELDS
    if (key.partition(".")[0] in SCENE_KEYS or key in NOT_OF_SCENES)
    and key not in (*PATHS, "room.pattern")
]
COLUMNS = SHORT_NAMES | {"room.model": "room"}


def merge(folders: Sequence[Path | str], output: Path | str, force: bool = False) -> Results:
    """Write the rows of all folders to `output`. Of a row that several have, the first is kept."""
    parts, output = [Results(folder) for folder in folders], Path(output)
    if any(part.folder.resolve() == output.resolve() for part in parts):
        raise ValueError(f"{output} is one of the folders to merge: give another output")
    check_target(output, [part.folder for part in parts], force)
    _check_kinds(parts)
    table, conditions = _with_conditions(parts)
    trial = [*scene_columns(table, conditions), *table.columns.intersection(["start"])]
    table["trial"] = table.groupby(trial, dropna=False).ngroup()
    systems = _name_systems(parts, table)
    rank = table.folder + len(parts) * (table.status != OK)
    copies = [table[column] for column in ("trial", "system") if column in table]
    scores = list(dict.fromkeys(score for part in parts for score in part.all_scores))
    table[scores] = table[scores].fillna(
        table.groupby(copies, dropna=False)[scores].transform("first")
    )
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
    if (output / TABLE).exists() and (output / CONFIG).exists() and not (shown and folders[1:]):
        raise ValueError(f"{output} holds the results of a sweep: give a folder of its own with -o")
    others = [s for s in shown if (output / s).resolve() not in map(Path.resolve, folders)]
    if others and not force:
        name = relative((output / others[0]).resolve(), Path.cwd())
        raise ValueError(
            f"{output} has the figures and tables of {name}: give another folder, or add --force"
            " to replace them"
        )


def _check_kinds(parts: list[Results]) -> None:
    def kind(part: Results) -> str | bool:
        compute = part.config["experiment"]["compute"]
        is_special = compute.startswith("studies.") and compute not in OWN_COMPUTE
        return compute if is_special else "system" in part.table

    for part in parts:
        if kind(part) != kind(parts[0]):
            raise ValueError(
                f"{parts[0].folder} and {part.folder} cannot be merged: their experiments compute"
                " different kinds of rows"
            )
        if "scene_id" not in part.table:
            logging.getLogger("bss").warning(
                "%s has no fingerprints of its scenes, so all are paired by their settings and"
                " talkers: if its audio may have differed, run it again first",
                part.folder,
            )


def _with_conditions(parts: list[Results]) -> tuple[pd.DataFrame, list[str]]:
    """All rows, with a column for each setting in which their scenes differ."""
    tables = [part.table.assign(folder=number) for number, part in enumerate(parts)]
    cases: dict[str, Settings] = {}
    for part, each in zip(parts, tables, strict=True):
        for label, preset in _cases(part).items():
            if cases.setdefault(label, preset) != preset:
                each["case"] = each.case.replace(label, f"{label} ({part.folder.resolve().name})")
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
    for key in PATHS:
        values = _places(key, parts)
        if len(set(values)) > 1 and key not in labels:
            labels.append(key)
        for each, value in zip(tables, values, strict=True):
            if key in labels and key not in each:
                each[key] = value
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


def _places(key: str, parts: list[Results]) -> list[str | None]:
    """What to call each folder's corpus or room. Folders that share a scene have the same.

    Fingerprints keep different scenes apart, so with them a name will do, on whichever machine.
    """
    has_fingerprints = all("scene_id" in part.table for part in parts)
    names: dict[Results, str | None] = {}
    for part in sorted(parts, key=lambda part: part.settings["room"]["model"] == "recorded"):
        typed = lookup(part.settings, key)
        path = part.places.find(typed).resolve() if typed else None
        if not has_fingerprints:
            names[part] = str(path) if path else None
            continue
        shared = (
            n for other, n in names.items() if part.table.scene_id.isin(other.table.scene_id).any()
        )
        names[part] = next(shared, path.name if path else None)
    return [names[part] for part in parts]


def _is_fixed(key: str, part: Results, parts: list[Results]) -> bool:
    """Whether the settings of a folder's first cell hold for all its scenes, in this key."""
    if key in NOT_OF_SCENES:
        return True
    is_given = [key in each.config["overrides"] for each in (part, *parts)]
    if part.settings["room"]["model"] == "recorded":
        return is_given[0] and key != "seed"
    if _cases(part):
        return is_given[0] or not any({key, "room"} & set(c) for c in _cases(part).values())
    return "case" not in part.table or any(is_given)


def _cases(part: Results) -> dict[str, Settings]:
    """What each sets. Format 1 does not say."""
    return part.config.get("declaration", {}).get("cases", {})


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
