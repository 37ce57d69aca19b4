"""Put the measurements into the docs page, between its `<!-- section -->` marks."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .cases import BLIND, PEER


def rewrite(results: Path, page: Path) -> None:
    table, text = pd.read_csv(results), page.read_text(encoding="utf-8")
    for section, rows in table.groupby("section"):
        body = markdown(TABLES[str(section)](rows))
        text = re.sub(
            f"(?s)(?<=<!-- {section} -->).*?(?=<!-- end -->)", f"\n{body}\n", text, count=1
        )
    page.write_text(text, encoding="utf-8")
    plot(table, results.with_name("quality_time.png"))


def markdown(rows: list[list[str]]) -> str:
    heading, *body = rows
    rule = ["---", *["---:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *body])


def duration(seconds: float) -> str:
    if pd.isna(seconds):
        return "refused"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(times: float) -> str:
    return f"{times:.0f}" if times >= 10 else f"{times:.1f}"


def means(rows: pd.DataFrame) -> pd.DataFrame:
    """Over the draws that ran on all cores."""
    rows = rows[rows.threads == rows.threads.max()]
    return rows.groupby("name", sort=False)[["sdr", "seconds", "megabytes"]].mean().dropna()


def methods(rows: pd.DataFrame) -> list[list[str]]:
    found, single = means(rows), rows[rows.threads < rows.threads.max()].set_index("name").seconds
    lines = [["method", "SDR (dB)", "time", "times faster than ssspy", "peak MB", "on one core"]]
    for name, (sdr, seconds, megabytes) in found.iterrows():
        faster, alone = ratio(found.seconds[PEER] / seconds), duration(single.get(name))
        lines.append([name, f"{sdr:.1f}", duration(seconds), faster, f"{megabytes:.0f}", alone])
    return lines if len(single) else [line[:-1] for line in lines]


def crossed(rows: pd.DataFrame, down: str, across: str, cells: Iterable[str]) -> list[list[str]]:
    grid = rows.assign(cell=list(cells)).set_index([down, across]).cell
    columns = list(rows[across].unique())
    body = [[row, *(grid.get((row, c), "") for c in columns)] for row in rows[down].unique()]
    return [["", *columns], *body]


def scale(rows: pd.DataFrame) -> list[list[str]]:
    def cell(row: Any) -> str:
        if pd.isna(row.sdr):
            return row.refused if row.refused.startswith("over") else "refused"
        return f"{duration(row.seconds)}, {row.sdr:.1f} dB, {row.megabytes:.0f} MB"

    return crossed(rows, "size", "name", map(cell, rows.itertuples()))


def parts(rows: pd.DataFrame) -> list[list[str]]:
    cells = (f"{duration(r.seconds)}, {r.megabytes:.0f} MB" for r in rows.itertuples())
    return crossed(rows, "name", "size", cells)


def kernels(rows: pd.DataFrame) -> list[list[str]]:
    top = rows.gflops.max()
    body = [[r.name, f"{r.gflops:.0f}", f"{r.gflops / top:.0%}"] for r in rows.itertuples()]
    return [["kernel", "GFLOP/s", "of the peak"], *body]


def commands(rows: pd.DataFrame) -> list[list[str]]:
    body = [
        [r.name, r.size, duration(r.seconds), f"{r.megabytes:.0f}"]
        for r in rows.fillna("").itertuples()
    ]
    return [["command", "input", "time", "peak MB"], *body]


TABLES = {
    "paper": methods,
    "meeting": methods,
    "avx2": methods,
    "scale": scale,
    "parts": parts,
    "kernels": kernels,
    "commands": commands,
}


def plot(table: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, section in zip(figure.subplots(1, 2), ("paper", "meeting"), strict=True):
        rows = table[table.section == section]
        for name, (sdr, seconds, _) in means(rows).iterrows():
            ours = name in [*BLIND, "fdica", "mvdr", "delay_and_sum"]
            axes.plot(seconds, sdr, "o" if ours else "s", color="#0072b2" if ours else "#999999")
            left = name in ("mvdr", "auxiva") or name.endswith("FastMNMF2")
            below = name in (PEER, "duet", "delay_and_sum")
            offset, side = ((-7, 0), "right") if left else ((0, -10 if below else 10), "center")
            place = {"textcoords": "offset points", "ha": side, "va": "center"}
            axes.annotate(name, (seconds, sdr), offset, **place)
        axes.set(xscale="log", xlabel="seconds", ylabel="SDR (dB)", title=rows["size"].max())
        axes.margins(0.25, 0.12)
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=120)
