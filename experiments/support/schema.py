"""The type of every setting. Defaults and their meanings are in conf/.

A setting of type `Any` may be a number, a list or a draw; the code that reads it checks it.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, lru_cache
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

LIST, MATRIX = {"depth": 1}, {"depth": 2}  # of settings of which one value is a list


@dataclass
class Room:
    model: str
    rt60: Any
    distance: Any
    path: str | None
    pattern: str | None
    size: Any = field(metadata=LIST)
    centre: Any = field(metadata=LIST)
    channels: list[int] | None = field(metadata=LIST)
    positions: list[int] | None = field(metadata=LIST)
    attenuations: Any = field(metadata=LIST)
    delays: Any = field(metadata=LIST)
    gains: Any = field(metadata=MATRIX)


@dataclass
class Corpus:
    path: str | None


@dataclass
class Talkers:
    count: int
    overlap: int | float | None
    sway: Any
    angles: Any = field(metadata=LIST)
    levels: Any = field(metadata=LIST)
    walk: Any = field(metadata=LIST)


@dataclass
class Array:
    shape: str
    microphones: int
    spacing: float
    positions: Any = field(metadata=MATRIX)


@dataclass
class Noise:
    snr: Any
    kind: str


@dataclass
class Recorders:
    offset: float
    drift: float
    gain_step: float


@dataclass
class Scene:
    """All that a scene is made from, but for its combination of talkers."""

    room: Room
    corpus: Corpus
    talkers: Talkers
    array: Array
    noise: Noise
    recorders: Recorders
    scene: str | None
    sample_rate: int | None
    duration: float | None
    seed: int
    reference: int | None


@dataclass
class Run:
    """None of these changes a score."""

    output: str | None
    overwrite: bool
    resume: bool
    workers: int | None
    listen: int
    baseline: str | None


@dataclass
class Experiment:
    name: str | None
    title: str | None
    compute: str
    example: str | None
    present: str
    score: str


@dataclass
class Sweep(Scene, Run):
    experiment: Experiment
    combinations: int | None
    reuse_talkers: bool
    method: str | None
    aligner: str | None
    classifier: str | None
    withhold_count: bool
    start: int
    metrics: list[str] = field(metadata=LIST)


def _fields(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for member in fields(group):
        if is_dataclass(member.type):
            yield from _fields(member.type, f"{prefix}{member.name}.")
        else:
            yield prefix + member.name, member


FIELDS = dict(_fields(Sweep))
SCENE_KEYS = (*(member.name for member in fields(Scene)), "combination")
RUN_KEYS = tuple(member.name for member in fields(Run))
_node: Any = cache(OmegaConf.structured)
WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "one text"}


def convert(key: str, value: Any, default: Any = None) -> Any:
    """The value as its setting's type. Where the default is 6.0, so are 6 and "6"."""
    kind = FIELDS[key].type if key in FIELDS else type(default)
    if isinstance(value, str) and kind not in (str, str | None, type(None)):
        value = _as_number(value)
    if type(default) is float and type(value) is int:
        value = float(value)
    if key not in FIELDS or kind is Any or "${" in repr(value):
        return value
    try:
        return _typed(key, json.dumps(value))
    except OmegaConfBaseException, TypeError:
        hint = "; an experiment sweeps it under `grid`" if isinstance(value, list) else ""
        raise ValueError(f"{key} must be {_wanted(key)}, not {value!r}{hint}") from None


def _as_number(text: str) -> Any:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return text


def _wanted(key: str) -> str:
    if "depth" in FIELDS[key].metadata:
        return "a list, as [a,b]"
    kinds = getattr(FIELDS[key].type, "__args__", [FIELDS[key].type])
    return WANTED[float if float in kinds else kinds[0]]


@lru_cache(1000)
def _typed(key: str, value: str) -> Any:
    """`value` is JSON, so that a grid's repeats are converted once."""
    group, _, name = key.rpartition(".")
    node = _node(Sweep.__dataclass_fields__[group].type if group else Sweep)
    node[name] = json.loads(value)
    typed = node[name]
    return list(typed) if OmegaConf.is_list(typed) else typed
