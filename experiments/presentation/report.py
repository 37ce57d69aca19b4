"""A sweep's results as one HTML page that needs no other file and no network."""

import base64
import io
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import soundfile
import yaml
from matplotlib.image import imsave
from pandas.api.types import is_numeric_dtype

from ...metrics import si_sdr
from ...stft import Stft
from ..results import SCORES, Audio, Results
from ..support.files import write_bytes
from ..support.tables import BOLD, formatted, numeric_columns
from ..trials.imports import isolated
from . import publish

GENERATOR = '<meta name="generator" content="bss report">'
MAX_FAILURES = 50
WIDTH, HEIGHT = 400, 128  # of a spectrogram, in pixels at most
DYNAMIC_RANGE = 60  # dB
TOP_FREQUENCY = 8000


@dataclass(frozen=True)
class Clip:
    """A player and its spectrogram, as data URIs."""

    sound: str
    picture: str


def write_report(results: Results, path: Path) -> None:
    """Write the page. Only an earlier report is replaced."""
    if path.is_dir():
        raise ValueError(
            f"{path} is a folder: name the page itself, such as {path / 'report.html'}"
        )
    if path.exists() and not _is_report(path):
        raise ValueError(f"{path} exists and is not a report: choose another name with -o")
    write_bytes(path, render(results).encode())


@isolated()
def render(results: Results) -> str:
    """The page. Figures missing from the folder are drawn there first."""
    plots = publish.plots(results)
    pictures = [results.folder / "figures" / f"{plot.name}.png" for plot in plots]
    if not all(picture.is_file() for picture in pictures):
        publish.draw(results)
    labels = [c for c in ("system", *results.conditions, "combination") if c in results.table]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["cells"] = _cells
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        results=results,
        failures=results.failed.reindex(columns=[*labels, "message"]).head(MAX_FAILURES),
        verdicts=publish.verdicts(results),
        figures=[
            (plot, _data_uri("image/png", picture.read_bytes()))
            for plot, picture in zip(plots, pictures, strict=True)
        ],
        tables=publish.tables(results),
        scenes=[_scene(results, audio) for audio in results.audio if _is_complete(audio)],
        credits=_credits(results),
        dynamic_range=DYNAMIC_RANGE,
        config=yaml.safe_dump(
            {key: value for key, value in results.config.items() if key != "audio"},
            sort_keys=False,
            allow_unicode=True,
        ),
    )


def _credits(results: Results) -> list[str]:
    """Who made the bundled voices in the page, and their licences, from the table in data/."""
    if results.settings.get("corpus", {"path": ""})["path"] is not None:
        return []
    page = resources.files("bss.data").joinpath("README.md").read_text(encoding="utf-8")
    rows = [line.split(" | ") for line in page.splitlines() if line.startswith("| `")]
    heard = " ".join(results.ok.talkers[results.ok.combination == 0].unique()).split()
    return [
        f"{name.strip('|` ')}: {credit.replace('*', '')}. {licence}."
        for name, _, _, credit, licence, _ in rows
        if name.strip("|` ") in heard
    ]


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return GENERATOR.encode() in file.read(1000)


def _cells(records: Any) -> list[list[tuple[str, bool, bool]]]:
    """The header and rows of a frame or of records; a cell is (text, is a number, is bold)."""
    frame = pd.DataFrame(records)
    numeric = numeric_columns(frame)
    return [
        [(text.strip(BOLD), right, BOLD in text) for text, right in zip(row, numeric, strict=True)]
        for row in formatted(frame)
    ]


def _is_complete(audio: Audio) -> bool:
    outputs = [path for paths in audio.outputs.values() for path in paths]
    return all(path.is_file() for path in (audio.mixture, *audio.references, *outputs))


def _scene(results: Results, audio: Audio) -> dict[str, Any]:
    """A scene's players. Each system's outputs are put in the order of the true sources."""
    (mixture,), rate = _decode([audio.mixture])
    loudest = _powers(mixture, rate).max()

    def clip(path: Path, signal: np.ndarray) -> Clip:
        picture = _picture(_powers(signal, rate) / loudest)
        return Clip(_data_uri("audio/ogg", path.read_bytes()), _data_uri("image/webp", picture))

    references, _ = _decode(audio.references)
    rows = [("True sources", "", list(map(clip, audio.references, references, strict=True)))]
    for system, paths in audio.outputs.items():
        outputs, _ = _decode(paths)
        clips = [clip(paths[k], outputs[k]) for k in si_sdr(references, outputs).matching]
        rows.append((system, _score(results, audio.labels | {"system": system}), clips))
    return {
        "labels": {key: value for key, value in audio.labels.items() if value is not None},
        "seconds": len(mixture) / rate,
        "top": min(rate / 2, TOP_FREQUENCY),
        "n_sources": len(references),
        "rows": [("Mixture", "", [clip(audio.mixture, mixture)]), *rows],
    }


def _score(results: Results, labels: dict[str, Any]) -> str:
    """The main score of the row with these labels, if there is just one."""
    rows = results.ok
    for column in set(results.conditions) | {"seed", "combination", "system"}:
        if column in rows and labels.get(column) is not None:
            value = labels[column]
            near = is_numeric_dtype(rows[column]) and not isinstance(value, str)
            rows = rows[np.isclose(rows[column], value) if near else rows[column] == str(value)]
    if not results.score or len(rows) != 1 or rows[results.score].isna().all():
        return ""
    return f"{SCORES.get(results.score, results.score)}: {rows[results.score].item():.1f}"


def _decode(paths: list[Path]) -> tuple[np.ndarray, int]:
    try:
        decoded = [soundfile.read(path, dtype="float32") for path in paths]
    except soundfile.LibsndfileError as error:
        raise ValueError(f"{error} Run the sweep again to restore it.") from None
    return np.array([signal for signal, _ in decoded]), decoded[0][1]


def _powers(signal: np.ndarray, rate: int) -> np.ndarray:
    """A (bins, frames) power spectrogram, averaged down to the size of a picture."""
    stft = Stft.from_seconds(rate, 0.032, 0.016)
    powers = np.abs(stft.forward(signal)[stft.frequencies(rate) < TOP_FREQUENCY]) ** 2
    for axis, size in enumerate((HEIGHT, WIDTH)):
        edges = np.unique(np.linspace(0, powers.shape[axis], size + 1).astype(int))
        powers = np.add.reduceat(powers, edges[:-1], axis) / np.expand_dims(
            np.diff(edges), 1 - axis
        )
    return powers


def _picture(powers: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    levels = 10 * np.log10(powers + 1e-12)
    imsave(buffer, levels, -DYNAMIC_RANGE, 0, "magma", format="webp", origin="lower")
    return buffer.getvalue()


def _data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
