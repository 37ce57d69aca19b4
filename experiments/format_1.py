"""Read results of format 1, which releases up to 0.3.0 wrote. Their files are never changed.

That format held a system as its name alone, and gave a row an identity with absolute paths in it.
"""

import re
from dataclasses import asdict
from pathlib import Path

from .cell import Cell
from .support.settings import Settings, digest, leaves, lookup, replaced, without
from .system import System

ORACLES = ("optimal", "ideal")
METRICS = ["sir_improvement", "bss_eval", "si_sdr"]
OWN_COMPUTE = {"studies.conversations:compute": True, "studies.smswsj:compute": False}
"""Experiments that now use the usual trial, and whether they withheld the count."""
UNLESS_SET = {  # these counted in an identity only if they were otherwise
    **dict.fromkeys(["talkers.levels", "talkers.sway", "talkers.walk", "start"], 0),
    **dict.fromkeys(["recorders.offset", "recorders.drift", "recorders.gain_step"], 0),
    **dict.fromkeys(["talkers.overlap", "array.positions", "room.pattern"]),
    "noise.kind": "white",
}
MOTION = ("talkers.sway", "talkers.walk")  # only a simulated room has it
RECORDED = {"sample_rate": 16000, "reference": 0}  # the defaults of room=recorded


def upgraded(config: Settings, names: list[str]) -> Settings:
    """Its config.yaml, as format 2 holds it. `names` are the systems in its table."""
    systems = dict.fromkeys([*config["systems"], *names])
    overrides = dict(config["overrides"])
    if config["settings"]["room"]["model"] == "recorded":
        overrides.setdefault("sample_rate", [config["settings"]["sample_rate"]])
    if config["baseline"] not in (None, "", "posterior", *names[:1]):  # or it was the default
        overrides["baseline"] = [config["baseline"]]
    if (score := config["experiment"]["score"]) not in ("sir_improvement", "image_sdr"):
        overrides["experiment.score"] = [score]
    settings = config["settings"]
    is_shoebox = settings["room"]["model"] == "shoebox"
    withheld = OWN_COMPUTE.get(config["experiment"]["compute"], False)
    for key, value in (UNLESS_SET | {"withhold_count": withheld}).items():
        group = key.rpartition(".")[0]
        applies = group in (*settings, "", "recorders") and (is_shoebox or key not in MOTION)
        if applies and lookup(settings, key) is None:
            settings = replaced(settings, key, value)
    return config | {
        "source": config.get("source", config["experiment"]["name"]),
        "overrides": overrides,
        "settings": settings,
        "systems": {name: asdict(_system(name, config["systems"].get(name))) for name in systems},
    }


def identity(cell: Cell, config: Settings) -> str:
    """The one that this cell has in a folder of format 1 with this config."""
    settings, compute = cell.settings, cell.plugins["compute"].name
    if compute == "trials.trial:compute" and config["experiment"]["compute"] in OWN_COMPUTE:
        compute = config["experiment"]["compute"]
    usual = UNLESS_SET | {"withhold_count": OWN_COMPUTE.get(compute, False)}
    for key, typed in cell.paths.items():
        was_typed = [Path(str(path)) for path in config["overrides"].get(key, [typed])]
        stored = lookup(config["settings"], key)
        is_stored = stored and was_typed[0] == Path(typed)
        path = stored if is_stored else str(Path(lookup(settings, key)).resolve())
        settings = replaced(settings, key, path)
    unset = [key for key, value in leaves(settings) if key in usual and value == usual[key]]
    scored = [key for key in settings if key.startswith("metric ")]
    settings = without(settings, *unset, *scored) | {"metrics": METRICS}
    settings |= {key: value for key, value in RECORDED.items() if settings[key] is None}
    return digest([{k: v for k, v in settings.items() if v or k != "recorders"}, compute])


def _system(name: str, roles: Settings | None) -> System:
    plugins = {role: plugin for role, plugin in (roles or {}).items() if plugin}
    head, shown = re.fullmatch(r"(.*?)(?: \((.*)\))?", name, re.DOTALL).groups()  # type: ignore[union-attr]
    details: dict[str, str] = {}
    for text in shown.split(", ") if shown else []:
        key = text.partition("=")[0]
        owners = [role for role, plugin in plugins.items() if key in plugin["parameters"]]
        details[f"{owners[-1]}.{key}" if owners else f"{len(details)}"] = text
    return System(
        head.split(" + "),
        details,
        plugins,
        oracle=any(plugin["name"] in ORACLES for plugin in plugins.values()),
        at_defaults=set(details.values()) <= {"paper", "adjacent=3", "harmonic=True"},
    )
