"""Write the figures, tables and verdicts of saved results."""

import io
import json
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from importlib import import_module, resources
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from ...compiled.threads import thread_count
from ..cell import NOT_APPLICABLE
from ..results import Results
from ..support.files import load_arrays, save_arrays, write_bytes, write_text
from ..support.processes import follow_parent
from ..support.settings import digest
from ..support.tables import as_csv, as_latex, as_markdown, as_text, markdown_text
from ..support.versions import code_digest
from .exhibits import Plot, Table, Verdict

INDEX = "index.md"
DRAWING = ("matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf", "fontTools.subset")


def plots(results: Results) -> list[Plot]:
    """The experiment's figures, not yet drawn."""
    return _exhibits(results, "plots")


def tables(results: Results) -> list[Table]:
    """The experiment's tables. The first is its summary."""
    return _exhibits(results, "tables")


def verdicts(results: Results) -> list[Verdict]:
    """The experiment's claims, if it makes any."""
    return _exhibits(results, "verdicts")


def prepare(present: str) -> ModuleType:
    """Import an experiment's `present` module, and all else that drawing needs."""
    for name in DRAWING:
        import_module(name)
    try:
        return import_module(f"..{present}", __package__)
    except ModuleNotFoundError:
        raise ValueError(f"this bss has no experiment module {present!r}") from None


def publish(results: Results, cache: Path | None = None, workers: int | None = None) -> None:
    """Replace figures/, tables/, the verdicts and the index that lists them all."""
    figures = plots(results)
    save, numbers = partial(_save, results, cache), range(len(figures))
    count = min(workers or thread_count(), len(figures))
    with ExitStack() as stack:
        if count > 1:
            pool = stack.enter_context(ProcessPoolExecutor(count, initializer=follow_parent))
        saved = pool.map(save, numbers) if count > 1 else map(save, numbers)
        _write_texts(results, figures)
        list(saved)


def summary(results: Results) -> str:
    """What a sweep prints at its end."""
    lines = [f"\n{table.caption}\n\n{as_text(table.frame)}\n" for table in tables(results)[:1]]
    lines += [
        f"{claim.word.capitalize()}: {claim.claim} {claim.evidence}" for claim in verdicts(results)
    ]
    if skipped := (results.table.status == NOT_APPLICABLE).sum():
        lines.append(f"Not applicable: {skipped} of {len(results.table)} rows.")
    return "\n".join(lines)


def _write_texts(results: Results, figures: list[Plot]) -> None:
    folder = results.folder
    frames, claims = tables(results), verdicts(results)
    texts = {}
    for table in frames:
        texts[f"tables/{table.name}.csv"] = as_csv(table.frame)
        texts[f"tables/{table.name}.md"] = as_markdown(table.frame, table.caption)
        texts[f"tables/{table.name}.tex"] = as_latex(table.frame, table.caption)
    if claims:
        texts["verdicts.json"] = json.dumps([asdict(claim) for claim in claims], indent=1) + "\n"
        texts["verdicts.md"] = "\n".join(map(_verdict_page, claims))
    images = [f"figures/{plot.name}.{kind}" for plot in figures for kind in ("png", "pdf")]
    _remove_stale(folder, [*texts, *images])
    write_text(folder / INDEX, _index(results, figures, frames, claims))
    for name, text in texts.items():
        write_text(folder / name, text)


def _exhibits(results: Results, kind: str) -> list[Any]:
    module = prepare(results.config["experiment"]["present"])
    if results.ok.empty or not hasattr(module, kind):
        return []
    return list(getattr(module, kind)(results))


def _save(results: Results, cache: Path | None, number: int) -> None:
    plot = plots(results)[number]
    kept = None
    if cache and plot.source is not None:
        kept = cache / "figures" / f"{digest([plot.name, plot.source, code_digest()])}.npz"
    files = load_arrays(kept) if kept else None
    if files is None:
        files = _render(plot, results)
        if kept:
            save_arrays(kept, files)
    for kind, data in files.items():
        write_bytes(results.folder / "figures" / f"{plot.name}.{kind}", data.tobytes())


def _render(plot: Plot, results: Results) -> dict[str, np.ndarray]:
    """The bytes of each format. Without dates and versions, equal figures are equal files."""
    from matplotlib import rc_context

    png, pdf = io.BytesIO(), io.BytesIO()
    with rc_context(fname=str(resources.files(__package__) / "figures.mplstyle")):
        figure = plot.draw(results)
        figure.savefig(png, format="png", metadata={"Software": None})
        figure.set_layout_engine("none")  # the layout is found once
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": np.asarray(png.getbuffer()), "pdf": np.asarray(pdf.getbuffer())}


def _remove_stale(folder: Path, current: list[str]) -> None:
    """Only files that the previous index links to: others in these folders are the user's."""
    index = (folder / INDEX).read_text(encoding="utf-8") if (folder / INDEX).exists() else ""
    for path in [*folder.glob("figures/*"), *folder.glob("tables/*"), *folder.glob("verdicts.*")]:
        name = path.relative_to(folder).as_posix()
        if f"]({name})" in index and name not in current:
            path.unlink()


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
