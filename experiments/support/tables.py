"""Tables as CSV, Markdown and LaTeX, in each of which a user's text stays text."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")  # what a spreadsheet would evaluate
TEXT_COLUMNS = ("system", "variant", "case", "talkers", "message", "cell")
LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "°": r"$^\circ$",
} | {character: "\\" + character for character in "&%$#_{}"}


def as_csv(table: pd.DataFrame) -> str:
    """Six significant digits. Text that looks like a formula gets a leading apostrophe."""
    safe = _map_text(table, lambda text: FORMULA.sub("'", text))
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def read_csv(path: Path) -> pd.DataFrame:
    """The inverse of `as_csv`."""
    types = dict.fromkeys(TEXT_COLUMNS, str)
    table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""], low_memory=False)
    return _map_text(table, lambda text: text.removeprefix("'") if FORMULA.match(text) else text)


def as_text(table: pd.DataFrame) -> str:
    """For a terminal."""
    return "\n".join("  ".join(row).rstrip() for row in _aligned(table, str))


def as_markdown(table: pd.DataFrame, caption: str) -> str:
    """A pipe table under its caption."""
    header, *body = _aligned(table, markdown_text)
    rule = [
        "-" * max(1, len(name) - 1) + (":" if is_numeric_dtype(kind) else "-")
        for name, kind in zip(header, table.dtypes, strict=True)
    ]
    rows = [f"| {' | '.join(row)} |\n" for row in (header, rule, *body)]
    return f"{markdown_text(caption)}\n\n{''.join(rows)}"


def as_latex(table: pd.DataFrame, caption: str) -> str:
    """A `tabular` for the booktabs package, with its caption as a comment."""
    header, *body = (" & ".join(row) + r" \\" for row in _aligned(table, _latex_text))
    columns = "".join("r" if is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    lines = [f"% {' '.join(caption.split())}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    return "\n".join([*lines, header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def formatted(table: pd.DataFrame) -> list[list[str]]:
    """The header and the rows as text: two decimals, or more where a column's values need them."""
    columns = []
    for name, values in table.items():
        if values.dtype.kind == "f":
            exact = [n for n in range(5) if (values.round(n) == values)[values.notna()].all()]
            decimals = exact[0] if exact else 2 if values.abs().max() >= 1 else 3
            texts = [f"{value:z.{decimals}f}" for value in values]
        else:
            texts = [" ".join(str(value).split()) for value in values]
        missing = values.isna()
        columns.append([str(name), *("-" if m else t for m, t in zip(missing, texts, strict=True))])
    return [list(row) for row in zip(*columns, strict=True)]


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)


def _latex_text(text: str) -> str:
    if re.fullmatch(r"-[\d.]+", text):
        return f"$-${text[1:]}"
    return "".join(LATEX.get(character, character) for character in text)


def _aligned(table: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    rows = [[escape(text) for text in row] for row in formatted(table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if is_numeric_dtype(kind) else str.ljust for kind in table.dtypes]
    return [[pad(t, w) for pad, t, w in zip(pads, row, widths, strict=True)] for row in rows]


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, str) else value

    table = table.apply(lambda column: column if is_numeric_dtype(column) else column.map(changed))
    return table.rename(columns=changed)
