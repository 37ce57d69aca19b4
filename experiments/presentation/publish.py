"""Write the figures, tables and verdicts of saved results."""

import copy
import io
import json
from collections import deque
from collections.abc import Iterator
from contextlib import chdir, closing
from dataclasses import asdict
from functools import partial
from importlib import resources
from operator import call
from pathlib import Path
from typing import Any

import pandas as pd

from ...compiled.threads import thread_count
from ..cell import NOT_APPLICABLE
from ..merging import check_target
from ..results import INDEX, Results
from ..support import owned
from ..support.latex import as_latex
from ..support.places import Places, relative
from ..support.processes import run_apart
from ..support.tables import as_csv, as_markdown, as_text, markdown_text
from ..trials.imports import isolated
from ..trials.plugins import import_place
from .exhibits import Plot, Table, Verdict

WIDTHS = {"column": 3.4, "full": 7.0}  # inches
EXHIBITS = r"(figures/|tables/|verdicts\.|index\.md)"  # how the names of all that is drawn begin


def plots(results: Results) -> list[Plot]:
    """The experiment's figures, not yet drawn."""
    return list(_exhibits(results, "plots"))


def tables(results: Results) -> list[Table]:
    """The experiment's tables. The first is its summary."""
    return list(_exhibits(results, "tables"))


def verdicts(results: Results) -> list[Verdict]:
    """The experiment's claims, if it makes any."""
    return list(_exhibits(results, "verdicts"))


def draw(results: Results, output: Path | str | None = None, force: bool = False) -> None:
    """Write figures/, tables/, the verdicts and their index, by default in the results' folder.

    Those of other results are replaced only by `force`.
    """
    folder = Path(output or results.folder)
    if folder.resolve() == results.folder.resolve():
        sources, spare = owned.sources(folder), f"(?!{EXHIBITS})"
    else:
        check_target(folder, [results.folder], force)
        sources, spare = [relative(results.folder.resolve(), folder.resolve())], "$^"
    with isolated():
        files = exhibit_files(results, thread_count())
    owned.replace(folder, files, spare, sources)


def presenter(name: str, places: Places) -> Any:
    """The module that `experiment.present` names."""
    place = str(places.find(name)) if name.endswith(".py") else name
    with chdir(places.root):
        return import_place(place)


def exhibit_files(results: Results, workers: int) -> dict[str, bytes]:
    """Name -> contents. Figures are drawn in this many processes."""
    figures, results = plots(results), _without_functions(results)
    tasks = [
        *(partial(_render, results, plot) for plot in figures),
        partial(_texts, results, figures),
    ]
    here = ((task, task()) for task in tasks)
    files: dict[str, bytes] = {}
    with closing(
        run_apart(call, deque(tasks), workers) if workers > 1 and figures else here
    ) as done:
        for _, made in done:
            if isinstance(made, Exception):
                raise made
            files |= made
    return files


@isolated()
def summary(results: Results) -> str:
    """What a sweep prints at its end: its first table, the claims that it tested, and its pairs."""
    exhibits = _exhibits(results, "tables")
    first = next(exhibits, None)
    paired = next((table for table in exhibits if table.name == "paired"), None)
    lines = [f"\n{first.caption}\n\n{as_text(first.shown)}\n"] if first else []
    tested = (claim for claim in verdicts(results) if claim.is_tested)
    lines += [f"{claim.word.capitalize()}: {claim.claim} {claim.evidence}" for claim in tested]
    lines += [f"\n{paired.caption}\n\n{as_text(paired.shown)}\n"] if paired else []
    if skipped := (results.table.status == NOT_APPLICABLE).sum():
        lines.append(f"Not applicable: {skipped} of {len(results.table)} rows.")
    return "\n".join(lines)


def _texts(results: Results, figures: list[Plot]) -> dict[str, bytes]:
    frames, claims = tables(results), verdicts(results)
    texts = {}
    for table in frames:
        texts[f"tables/{table.name}.csv"] = as_csv(table.frame)
        texts[f"tables/{table.name}.md"] = as_markdown(table.shown, table.caption)
        texts[f"tables/{table.name}.tex"] = as_latex(
            table.shown, table.caption, WIDTHS.get(results.width or "")
        )
    if claims:
        texts["verdicts.json"] = (
            json.dumps([asdict(claim) | {"word": claim.word} for claim in claims], indent=1) + "\n"
        )
        texts["verdicts.md"] = "\n".join(map(_verdict_page, claims))
    texts[INDEX] = _index(results, figures, frames, claims)
    return {name: text.encode() for name, text in texts.items()}


def _exhibits(results: Results, kind: str) -> Iterator[Any]:
    module = presenter(results.config["experiment"]["present"], results.places)
    return iter(
        [] if results.ok.empty or not hasattr(module, kind) else getattr(module, kind)(results)
    )


def _without_functions(results: Results) -> Results:
    """Drawing needs none of them, and they may hold large models."""
    results = copy.copy(results)
    results.functions = {}
    return results


def _render(results: Results, plot: Plot) -> dict[str, bytes]:
    """The bytes of each format. Without dates and versions, equal figures are equal files."""
    from matplotlib import rc_context

    png, pdf = io.BytesIO(), io.BytesIO()
    size: Any = {"figure.figsize": (WIDTHS[results.width], 3)} if results.width else {}
    with rc_context(size, fname=str(resources.files(__package__) / "figures.mplstyle")):
        figure = plot.draw(results)
        figure.savefig(png, format="png", metadata={"Software": None})
        figure.set_layout_engine("none")  # the layout is found once
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {f"figures/{plot.name}.png": png.getvalue(), f"figures/{plot.name}.pdf": pdf.getvalue()}


def _index(
    results: Results, figures: list[Plot], frames: list[Table], claims: list[Verdict]
) -> str:
    parts = [f"# {markdown_text(results.title)}"]
    parts.append(
        "Rows are in [results.csv](results.csv), and settings in [config.yaml](config.yaml)."
    )
    if claims:
        parts.append("The verdicts are in [verdicts.md](verdicts.md) and [JSON](verdicts.json).")
    for plot in figures:
        stem = f"figures/{plot.name}"
        parts += [f"![{plot.name}]({stem}.png)", f"{markdown_text(plot.caption)} [PDF]({stem}.pdf)"]
    for table in frames:
        links = ", ".join(f"[{kind}](tables/{table.name}.{kind})" for kind in ("md", "csv", "tex"))
        parts.append(f"- {markdown_text(table.caption)} {links}")
    return "\n\n".join(parts) + "\n"


def _verdict_page(verdict: Verdict) -> str:
    heading = f"## {verdict.word.capitalize()}: {markdown_text(verdict.claim)}\n\n"
    text = f"Test: {verdict.test} {verdict.evidence}"
    if verdict.numbers:
        return heading + as_markdown(pd.DataFrame(verdict.numbers), text)
    return heading + markdown_text(text) + "\n"
