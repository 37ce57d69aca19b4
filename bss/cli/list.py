"""`bss list`"""

import argparse
import inspect
import textwrap
from pathlib import Path

from ..experiments.sweep.configs import CONF
from ..experiments.sweep.study import Study
from ..experiments.trials import plugins
from ..experiments.trials.imports import isolated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--settings", action="store_true", help="show the settings of `bss sweep`")
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help="your own config groups")


def run(args: argparse.Namespace) -> None:
    if args.settings:
        for file in (
            CONF / "config.yaml",
            CONF / "corpus/bundled.yaml",
            *sorted(CONF.glob("room/*.yaml")),
        ):
            if file.parent != CONF:
                print(f"# {file.parent.name}={file.stem}")
            print(file.read_text("utf-8"))
        return
    with isolated():
        study = Study({}, config_dir=args.config_dir)
        for role in "method", "aligner", "classifier", "metric", "scene", "room", "experiment":
            print(f"{role}=")
            for name in dict.fromkeys([*plugins.names(role), *study.configs.options(role)]):
                lines = [
                    part
                    for text in _describe(study, role, name)
                    for part in textwrap.wrap(text, 82)
                ]
                print(f"  {name:15} " + f"\n{'':18}".join(lines))
    print("\nYour own: file.py:function or module:function")


def _describe(study: Study, role: str, name: str) -> list[str]:
    """What it is and its parameters; for one of our YAML files, its first comment."""
    file = CONF / role / f"{name}.yaml"
    if role in ("room", "experiment") or (role == "classifier" and file.is_file()):
        lines = file.read_text("utf-8").splitlines() if file.is_file() else []
        return [line[2:] for line in lines if line[:2] == "# "][:1]
    try:
        plugin = study.plugin(role, name)
        shown = [
            p.replace(annotation=p.empty)
            for k, p in plugin.accepted.items()
            if k not in plugins.ROLES[role].supplied
        ]
        return [(inspect.getdoc(plugin.code) or "").partition("\n\n")[0], " ".join(map(str, shown))]
    except ValueError as error:
        return [f"(broken: {error})"]
