"""What `bss list` shows."""

import inspect
import textwrap
from importlib import resources
from pathlib import Path

from ..trials import plugins
from . import configs
from .grid import SUPPLIED

CONF = resources.files("bss.conf")


def names(config_dir: Path | None) -> str:
    """Every method, aligner, classifier, room and experiment, with a line on each."""
    with configs.searching(config_dir):
        sections = {kind: _plugins(kind) for kind in ("method", "aligner")}
        for group in ("classifier", "room"):
            sections[group] = {name: _comment(group, name) for name in configs.options(group)}
        sections["experiment"] = {
            name: configs.composed(("experiment", name))["experiment"]["title"]
            for name in configs.options("experiment")
        }
    lines = []
    for group, entries in sections.items():
        lines.append(f"{group}=")
        for name, text in entries.items():
            for number, paragraph in enumerate(text.splitlines() or [""]):
                first = f"  {'' if number else name:15} "
                lines.append(
                    textwrap.fill(paragraph, 100, initial_indent=first, subsequent_indent=" " * 18)
                    or first.rstrip()
                )
        lines.append("")
    return "\n".join([*lines, "Your own method or aligner: file.py:function or module:function"])


def settings() -> str:
    """The config files themselves, with their comments."""
    files = [CONF / "config.yaml", *sorted((CONF / "room").iterdir(), key=str)]
    texts = [file.read_text(encoding="utf-8") for file in files if file.name.endswith(".yaml")]
    rooms = [f"# room={file.name.removesuffix('.yaml')}\n" for file in files[1:]]
    return "\n".join(head + text for head, text in zip(["", *rooms], texts, strict=True))


def _plugins(kind: str) -> dict[str, str]:
    entries = {}
    for name in [*plugins.BUILT_IN[kind][0], *configs.options(kind), *plugins.entry_points(kind)]:
        target = (
            configs.option(kind, name).get("_target_", name)
            if name in configs.options(kind)
            else name
        )
        try:
            plugin = plugins.load(kind, target)
        except ValueError as error:
            entries[name] = f"(broken: {error})"
            continue
        summary = (inspect.getdoc(plugin.code) or target).partition("\n\n")[0].replace("\n", " ")
        options = [
            key if parameter.default is parameter.empty else f"{key}={parameter.default}"
            for key, parameter in plugin.parameters.items()
            if key not in SUPPLIED
        ]
        entries[name] = f"{summary}\n{' '.join(options)}"
    return entries


def _comment(group: str, name: str) -> str:
    file = CONF / group / f"{name}.yaml"
    lines = file.read_text(encoding="utf-8").splitlines() if file.is_file() else []
    return next(
        (line[2:] for line in lines if line.startswith("# ") and "@package" not in line), ""
    )
