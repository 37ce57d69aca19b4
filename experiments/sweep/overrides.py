"""Read the command line's `key=value,value` overrides, in Hydra's syntax."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Transformer
from hydra.errors import HydraException

MAX_VALUES = 10_000
MAX_COMMAS = 8  # in one path


@dataclass
class Overrides:
    """What the user asked for."""

    values: dict[str, list[Any]] = field(default_factory=dict)
    """The values of each key; more than one is a sweep."""
    hydra: list[str] = field(default_factory=list)
    """Those for Hydra itself, which choose and set up a launcher."""


def parse(arguments: Sequence[str]) -> Overrides:
    """Paths and plug-in names need none of the inner quotes that Hydra would ask for."""
    overrides = Overrides()
    for argument in arguments:
        key, equals, text = argument.lstrip("+").partition("=")
        if not equals or not text or key.startswith("~"):
            raise ValueError(
                f"{argument!r} is not of the form key=value, as room.rt60=0.13,0.45 is. Put no"
                ' space after a comma, and quote a path with spaces: "corpus.path=my speech"'
            )
        if key.startswith(("hydra/launcher", "hydra.launcher.")):
            overrides.hydra.append(argument)
        elif key.startswith(("hydra/", "hydra.")):
            raise ValueError(f"{key}: only Hydra's launcher can be set; the folder is output=DIR")
        elif _is_path(key) and text[0] not in "'\"" and text != "null":
            overrides.values[key] = [text] if key == "output" else _split(text)
        else:
            overrides.values[key] = _values(key, text)
    return overrides


def _is_path(key: str) -> bool:
    return key in ("output", "aligner", "method", "case", "variant") or key.endswith(".path")


def _split(text: str) -> list[str]:
    """At each comma, unless it is part of the name of something that exists."""
    parts, values = text.split(","), []
    while parts:
        runs = (n for n in range(min(len(parts), MAX_COMMAS + 1), 1, -1) if _exists(parts[:n]))
        count = next(runs, 1)
        values.append(",".join(parts[:count]).strip())
        del parts[:count]
    return [value for value in values if value] or [text]


def _exists(parts: list[str]) -> bool:
    path = re.sub(r"(?<=\.py):\w+$", "", ",".join(parts))
    return os.path.exists(Path(path).expanduser())  # noqa: PTH110 (Path raises on a long name)


def _values(key: str, text: str) -> list[Any]:
    try:
        override = OverridesParser.create().parse_override(f"{key}={text}")
        if not override.is_sweep_override():
            return [override.value()]
        elements = list(islice(override.sweep_iterator(Transformer.identity), MAX_VALUES + 1))
    except HydraException:
        quoted = shlex.quote(f'{key}="{text}"')
        raise ValueError(
            f"cannot read {key}={text}: write a sweep as a,b,c and a list as [a,b,c], or if it is"
            f" one text, quote it twice: {quoted}"
        ) from None
    if not 0 < len(elements) <= MAX_VALUES:
        raise ValueError(f"{key}={text} must give from 1 to {MAX_VALUES} values")
    return [Override._convert_value(element) for element in elements]
