"""Tables as CSV, Markdown and plain text, in each of which a user's text stays text."""

import re
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype
from tabulate import tabulate

from .files import read_merged

FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")  # what a spreadsheet would evaluate
TEXT_COLUMNS = ("system", "variant", "case", "talkers", "message", "cell", "scene_id", "recording")
P_VALUES = ("p", "p_holm", "p (Holm)")
BOLD = "\x02"  # on both sides of a cell's text
BLANK = ["", "#N/A"]


def as_csv(table: pd.DataFrame) -> str:
    """Six significant digits. Text that looks like a formula gets a leading apostrophe."""
    safe = _map_text(table, lambda text: FORMULA.sub("'", text))
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def read_csv(path: Path) -> pd.DataFrame:
    """The inverse of `as_csv`, also after a spreadsheet has added blank rows or error values."""
    text = dict.fromkeys(TEXT_COLUMNS, str)
    table = pd.read_csv(
        BytesIO(read_merged(path)),
        dtype=text,
        keep_default_na=False,
        na_values=BLANK,
        low_memory=False,
    )
    table = table.dropna(how="all").reset_index(drop=True)
    return _map_text(table, lambda text: text.removeprefix("'") if FORMULA.match(text) else text)


def as_text(table: pd.DataFrame) -> str:
    """For a terminal."""
    return _laid_out(table, "plain", lambda text: text.strip(BOLD))


def as_markdown(table: pd.DataFrame, caption: str) -> str:
    return f"{markdown_text(caption)}\n\n{_laid_out(table, 'pipe', _markdown_cell)}\n"


def formatted(table: pd.DataFrame) -> list[list[str]]:
    """The header and the rows as text: two decimals."""
    columns = []
    for name, values in table.items():
        if values.dtype.kind == "f" and name in P_VALUES:
            texts = ["< 0.001" if value < 0.001 else f"{value:.3f}" for value in values]
        elif values.dtype.kind == "f":
            decimals = _decimals(str(name), values.dropna())
            texts = [f"{value:z.{decimals}f}" for value in values]
        else:
            texts = [" ".join(str(value).split()) for value in values]
        missing = values.isna()
        columns.append([str(name), *("-" if m else t for m, t in zip(missing, texts, strict=True))])
    return [list(row) for row in zip(*columns, strict=True)]


def _decimals(name: str, values: pd.Series) -> int:
    """Settings and counts appear exactly. What was measured has one precision, however it ends."""
    if re.search(r"(?<!sample_)(?<![a-z])rate|correlation", name):
        return 3
    if (values % 1 == 0).all():
        return 0
    if "." in name or name.lower().startswith(("rt60", "distance")):
        return next((n for n in range(1, 6) if (values.round(n) == values).all()), 6)
    return 2


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    """Those whose cells all begin with a number, and so stand to the right."""
    columns = zip(*formatted(table), strict=True)
    return [
        all(re.match(rf"{BOLD}?(-?\d+\.|< |[-\d]+$)", c) for c in cells[1:]) for cells in columns
    ]


def _markdown_cell(text: str) -> str:
    return markdown_text(text).replace(BOLD, "**")


def _laid_out(table: pd.DataFrame, style: str, escape: Callable[[str], str]) -> str:
    header, *rows = ([escape(text) for text in row] for row in formatted(table))
    sides = ["right" if numeric else "left" for numeric in numeric_columns(table)]
    return tabulate(rows, header, style, disable_numparse=True, colalign=sides if rows else None)


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, str) else value

    table = table.apply(lambda column: column if is_numeric_dtype(column) else column.map(changed))
    return table.rename(columns=changed)
