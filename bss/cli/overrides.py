"""Read the command line's `key=value,value` overrides, in Hydra's syntax."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import islice
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Transformer
from hydra.errors import HydraException

from ..experiments.sweep.study import Swept

MAX_VALUES = 10_000
WRITTEN_OUT = re.compile(r"""['"[{]|null$""")  # the elements of a sweep that Hydra gives as text
PATHS = re.compile(
    r"\+*(aligner|method|classifier|scene|experiment|case|variant|.*\.path|.*\.pattern)"
)  # keys whose values need no inner quotes


def parse(arguments: Sequence[str]) -> dict[str, Swept]:
    """The values of each key, as `run_sweep` takes them. More than one is a sweep."""
    overrides: dict[str, list[Any]] = {}
    for argument in arguments:
        key, _, text = argument.partition("=")
        if not text or key.startswith("~"):
            raise ValueError(
                f"{argument!r} is not of the form key=value, as room.rt60=0.13,0.45 is. Put no"
                ' space after a comma, and quote a path with spaces: "corpus.path=my speech"'
            )
        is_plain = text[0] not in "'\"" and not re.match(r"null$|(glob|choice)\(", text)
        if text.startswith("interval(") or (key.lstrip("+").startswith("hydra") and _is_text(text)):
            overrides[key] = [text]
        elif is_plain and (key in ("output", "baseline") or PATHS.fullmatch(key)):
            names = _split(text) if PATHS.fullmatch(key) else [text]
            overrides[key] = [None if name == "null" else name for name in names]
        elif key == "metrics" and re.fullmatch(r"\[[^][\'\"]+]", text):
            overrides[key] = [_split(text[1:-1])]
        else:
            overrides[key] = _values(key, text)
    return {key: Swept(values) for key, values in overrides.items()}


def _is_text(text: str) -> bool:
    return text[0] not in "[{'\"" and text != "null" and not re.fullmatch(r"-?\d+", text)


def _split(text: str) -> list[str]:
    """At each comma, unless it is part of the name of something that exists."""
    parts, values = text.split(","), []
    while parts:
        runs = (re.sub(r"(?<=\.py):\w+$", "", ",".join(parts[:n])) for n in range(1, 10))
        found = [n for n, run in enumerate(runs, 1) if os.path.exists(os.path.expanduser(run))]  # noqa: PTH110, PTH111 (Path raises on a long name)
        values.append(",".join(parts[: max(found, default=1)]).strip())
        del parts[: max(found, default=1)]
    return [value for value in values if value] or [text]


def _values(key: str, text: str) -> list[Any]:
    try:
        override = OverridesParser.create().parse_override(f"key={text}")
        if isinstance(override.value(), Glob) or not override.is_sweep_override():
            return [override.value()]
        elements = list(islice(override.sweep_iterator(Transformer.encode), MAX_VALUES + 1))
    except HydraException:
        quoted = shlex.quote(f'{key}="{text}"')
        raise ValueError(
            f"cannot read {key}={text}: write a sweep as a,b,c and a list as [a,b,c], or if it is"
            f" one text, quote it twice: {quoted}"
        ) from None
    if not 0 < len(elements) <= MAX_VALUES:
        raise ValueError(f"{key}={text} must give from 1 to {MAX_VALUES} values")
    return [
        _values(key, str(each))[0] if WRITTEN_OUT.match(str(each)) else each for each in elements
    ]
