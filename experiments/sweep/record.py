"""What a sweep computed, as the files that `Results` reads."""

import json

import pandas as pd
import yaml

from ..cell import FORMAT_VERSION, Cell, Outcome
from ..results import ARRAYS, CONFIG, TABLE
from ..support.files import pack_arrays
from ..support.settings import without
from ..support.tables import as_csv
from ..support.versions import versions
from .grid import Grid
from .plan import Plan

ROLES = ("method", "aligner")


def record(
    grid: Grid, plan: Plan, outcomes: dict[str, Outcome], config_dir: object
) -> dict[str, bytes]:
    """The table comes last, so a folder that has one has all the rest."""
    rows, files, scenes = [], {}, []
    arrays: dict = {}
    for cell in plan.cells + plan.examples[:1]:
        outcome = outcomes[cell.key]
        prefix = "example" if "example" in cell.labels else cell.identity
        closing = {"status": outcome.status, "message": outcome.message, "cell": cell.identity}
        rows += [cell.labels | row | closing for row in outcome.rows if prefix != "example"]
        arrays |= {f"{prefix}/{k}": a for k, a in outcome.arrays.items() if "/audio/" not in k}
    if any(name.startswith("example/") for name in arrays):  # its numbers, for every combination
        numbers = pd.DataFrame(cell.labels | outcomes[cell.key].rows[0] for cell in plan.examples)
        arrays |= {
            f"example/all/{k}": v.to_numpy() for k, v in numbers.select_dtypes("number").items()
        }

    def keep_audio(cell: Cell, stem: str) -> list[str]:
        """Files are numbered, as names of systems may hold any character."""
        clips = [a for name, a in outcomes[cell.key].arrays.items() if "/audio/" in name]
        named = {f"audio/{stem}_{index}.ogg": clip.tobytes() for index, clip in enumerate(clips)}
        files.update(named)
        return list(named)

    systems = [cell for cell in plan.cells if "system" in cell.labels]
    for number, original in enumerate(plan.originals, 1):
        if truth := keep_audio(original, f"scene_{number}_original"):
            outputs = {
                cell.labels["system"]: paths
                for index, cell in enumerate((c for c in systems if c.scene == original.scene), 1)
                if (paths := keep_audio(cell, f"scene_{number}_system_{index}"))
            }
            heard = {"mixture": truth[0], "references": truth[1:], "outputs": outputs}
            scenes.append({"labels": original.labels} | heard)
    config = {
        "format_version": FORMAT_VERSION,
        "experiment": grid.experiment,
        "source": grid.name,
        "config_dir": config_dir and str(config_dir),
        "overrides": {"+" * (key in grid.added) + key: v for key, v in grid.overrides.items()},
        "axes": grid.axes,
        "conditions": plan.conditions,
        "baseline": plan.baseline,
        "settings": without(plan.cells[0].settings, "combination"),
        "systems": {c.labels["system"]: {r: c.settings[r] for r in ROLES} for c in systems},
        "metrics": {
            plugin.short_name: {"lower_is_better": getattr(plugin.code, "lower_is_better", False)}
            for cell in plan.cells
            for plugin in cell.plugins.values()
            if plugin.role == "metric"
        },
        "audio": scenes,
        "versions": versions(),
    }
    plain = json.loads(json.dumps(config))  # with nothing shared, YAML needs no aliases
    table, last = pd.DataFrame(rows), ["status", "message", "cell"]
    return files | {
        ARRAYS: pack_arrays(arrays, compressed=True),
        CONFIG: yaml.safe_dump(plain, sort_keys=False, allow_unicode=True).encode(),
        TABLE: as_csv(table[[*table.columns.drop(last), *last]]).encode(),
    }
