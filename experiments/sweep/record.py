"""What a sweep computed, as the files that `Results` reads."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from ..cell import FORMAT_VERSION, OK, Cell, Outcome
from ..results import stored_files
from ..support.settings import replaced, without
from ..support.versions import versions
from .code import Code
from .grid import Grid
from .plan import Plan

PER_RUN = ("output", "overwrite", "resume", "workers")  # overrides that a rerun does not repeat


def record(
    grid: Grid, plan: Plan, outcomes: dict[str, Outcome], code: Code, folder: Path
) -> dict[str, bytes]:
    """By name in the folder. config.yaml holds all that is needed to run the study again."""
    rows, files, scenes = [], {}, []
    arrays: dict = {}
    for cell in plan.cells + plan.examples[:1]:
        outcome = outcomes[cell.key]
        prefix = "example" if "example" in cell.labels else cell.identity
        closing = {"status": outcome.status, "message": outcome.message, "cell": cell.identity}
        closing["scene_id"] = cell.scene_id
        rows += [cell.labels | row | closing for row in outcome.rows if prefix != "example"]
        arrays |= {f"{prefix}/{k}": a for k, a in outcome.arrays.items() if "/audio/" not in k}
    if (
        plan.examples and outcomes[plan.examples[0].key].status == OK
    ):  # numbers of every combination
        numbers = pd.DataFrame(cell.labels | outcomes[cell.key].rows[0] for cell in plan.examples)
        arrays |= {
            f"example/all/{k}": v.to_numpy() for k, v in numbers.select_dtypes("number").items()
        }
        if "talkers" in numbers:
            arrays["example/all/talkers"] = numbers.talkers.to_numpy(str)

    def keep_audio(cell: Cell, stem: str) -> list[str]:
        """Files are numbered, as names of systems may hold any character."""
        clips = [a for name, a in outcomes[cell.key].arrays.items() if "/audio/" in name]
        named = {f"audio/{stem}_{index}.ogg": clip.tobytes() for index, clip in enumerate(clips)}
        files.update(named)
        return list(named)

    heard_cells = [cell for cell in plan.cells if cell.listen]
    for number, original in enumerate(plan.originals, 1):
        if truth := keep_audio(original, f"scene_{number}_original"):
            outputs = {
                cell.labels.get("system", grid.experiment["name"]): paths
                for index, cell in enumerate(
                    (c for c in heard_cells if c.scene == original.scene), 1
                )
                if (paths := keep_audio(cell, f"scene_{number}_system_{index}"))
            }
            heard = {"mixture": truth[0], "references": truth[1:], "outputs": outputs}
            scenes.append({"labels": original.labels} | heard)
    settings, study = without(plan.cells[0].settings, "combination"), grid.study
    for key, typed in plan.cells[0].paths.items():
        settings = replaced(settings, key, typed)
    overrides = {key: values for key, values in grid.given.items() if key not in PER_RUN}
    config = {
        "format_version": FORMAT_VERSION,
        "experiment": grid.experiment,
        "source": study.name,
        "declaration": asdict(study.declared),
        "overrides": {"+" * (key in grid.added) + key: v for key, v in overrides.items()},
        "config_dir": study.configs.folder,
        "functions": code.functions,
        "places": study.places.record(folder, code.paths),
        "conditions": plan.conditions,
        "baseline": plan.baseline,
        "settings": settings,
        "systems": {name: asdict(system) for name, system in plan.systems.items()},
        "metrics": {
            plugin.short_name: {"lower_is_better": getattr(plugin.code, "lower_is_better", False)}
            for cell in plan.cells
            for plugin in cell.plugins.values()
            if plugin.role == "metric"
        },
        "audio": scenes,
        "versions": versions() | code.versions,
    }
    return files | code.copies | stored_files(config, pd.DataFrame(rows), arrays)
