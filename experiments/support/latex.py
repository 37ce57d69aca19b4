"""A table as a LaTeX `tabular` for the booktabs package, if need be made to fit a width."""

import re

import pandas as pd

from .tables import BOLD, formatted, numeric_columns

POINTS = 72.27  # per inch
GAP = 6.0  # points between the columns of a fitted table
NARROWEST = 50.0  # points to which a column of text may be wrapped
# The most that a character takes at 8 pt, in Computer Modern, which is wider than Times.
WIDTHS = {
    r"[ .,:;il|']": 2.9,
    r"[()\[\]fjtr]": 3.4,
    r"[0-9]": 4.3,
    r"[a-ln-vx-z]": 4.8,
    r"[MW@]": 8.8,
}
OTHER_WIDTH, BOLD_FACTOR = 7.1, 1.16
ESCAPES = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: rf"\ensuremath{{{char}}}" for char in "<>"},
    **{char: f"{{{char}}}" for char in "[*"},
    "^": r"\^{}",
    "~": r"\textasciitilde{}",
    "\\": r"\textbackslash{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}


def as_latex(table: pd.DataFrame, caption: str, inches: float | None = None) -> str:
    """The caption is a comment.

    To fit `inches`, the type is 8 pt and text is wrapped. Columns that still do not fit go on in a
    further panel below, which repeats the columns that name the rows.
    """
    columns = [list(cells) for cells in zip(*formatted(table), strict=True)]
    sides = ["r" if is_numeric else "l" for is_numeric in numeric_columns(table)]
    comment = f"% {' '.join(caption.split())}\n"
    if inches is None:
        return comment + _tabular([list(map(_escaped, cells)) for cells in columns], "".join(sides))
    n_keys = next(
        (n for n in range(1, len(columns)) if not table.iloc[:, :n].duplicated().any()), 1
    )
    widths = _widths(columns, sides, POINTS * inches, n_keys)
    wrapped = [
        [_wrapped(cell, width, side, "t" if row else "b") for row, cell in enumerate(cells)]
        for cells, width, side in zip(columns, widths, sides, strict=True)
    ]
    panels = [
        _tabular([wrapped[k] for k in panel], "@{}" + "".join(sides[k] for k in panel) + "@{}")
        for panel in _panels(widths, POINTS * inches, n_keys)
    ]
    stacked = "\\\\ \\addlinespace\n".join(panels)
    start = f"{{\\fontsize{{8}}{{9.5}}\\selectfont\\setlength{{\\tabcolsep}}{{{GAP / 2:g}pt}}%\n"
    return f"{comment}{start}\\begin{{tabular}}{{@{{}}l@{{}}}}\n{stacked}\\end{{tabular}}}}\n"


def _widths(columns: list[list[str]], sides: list[str], room: float, n_keys: int) -> list[float]:
    """The least wrapping that needs the fewest panels. Numbers are wrapped as a last resort."""

    def at_most(text: float, number: float) -> list[float]:
        return [
            min(text if side == "l" else number, max(map(_width, [*head.split(), *cells, ""])))
            for (head, *cells), side in zip(columns, sides, strict=True)
        ]

    def cost(widths: list[float]) -> tuple[float, int]:
        panels = _panels(widths, room, n_keys)
        return max(room, *(_span([widths[k] for k in panel]) for panel in panels)), len(panels)

    limits = range(int(room), int(NARROWEST), -2)
    unwrapped = [max(map(_width, cells)) for cells in columns]
    choices = [unwrapped, *(at_most(limit, room) for limit in limits)]
    if cost(best := min(choices, key=cost))[0] <= room:
        return best
    last_resorts = (at_most(limit, limit) for limit in range(int(room), 10, -2))
    return min(last_resorts, key=lambda widths: cost(widths)[0])


def _panels(widths: list[float], room: float, n_keys: int) -> list[list[int]]:
    panels = [keys := list(range(n_keys))]
    for column in range(n_keys, len(widths)):
        if panels[-1] != keys and _span([widths[k] for k in (*panels[-1], column)]) > room:
            panels.append(keys)
        panels[-1] = [*panels[-1], column]
    return panels


def _span(widths: list[float]) -> float:
    return sum(widths) + GAP * (len(widths) - 1)


def _width(text: str) -> float:
    each = (
        next((width for chars, width in WIDTHS.items() if re.match(chars, char)), OTHER_WIDTH)
        for char in text.strip(BOLD)
    )
    return sum(each) * (BOLD_FACTOR if BOLD in text else 1)


def _wrapped(text: str, width: float, side: str, anchor: str) -> str:
    """Broken at spaces, and within a word only if that alone is too wide."""
    mark, lines = BOLD if BOLD in text else "", [""]
    for word in re.findall(r" ?[^ ]+", text.strip(BOLD)):
        for piece in [word] if _width(mark + word.strip()) <= width else word:
            if lines[-1] and _width(mark + lines[-1] + piece) > width:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip()
    body = r"\\".join(_escaped(mark + line + mark) for line in lines)
    if len(lines) == 1:
        return body
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def _escaped(text: str) -> str:
    text = "".join(ESCAPES.get(char, char) for char in text)
    text = re.sub(rf"(?<![^ {BOLD}(])-(?=\d)", "$-$", text)
    return re.sub(f"{BOLD}(.*?){BOLD}", r"\\textbf{\1}", text)


def _tabular(columns: list[list[str]], layout: str) -> str:
    padded = [[cell.ljust(min(40, max(map(len, cells)))) for cell in cells] for cells in columns]
    header, *rows = (f" {' & '.join(cells)} \\\\" for cells in zip(*padded, strict=True))
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"]) + (
        "%\n" if "@" in layout else "\n"
    )
