"""`bss figures DIR...`"""

import argparse
import tempfile
from pathlib import Path

from ..experiments.merging import merge
from ..experiments.presentation.publish import draw, summary
from ..experiments.results import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", type=Path, nargs="+", metavar="DIR", help="the output of `bss sweep`")
    add(
        "--system",
        action="append",
        metavar="NAME[=TITLE]",
        help="show this system, under this title; repeat it for each, in order (default: all)",
    )
    add("--score", metavar="COLUMN", help="the score to compare by")
    add("--baseline", metavar="NAME", help="the system to compare with")
    add("--width", choices=["column", "full"], help="3.4 or 7 inches")
    add("-o", "--output", type=Path, metavar="DIR", help="for figures/ and tables/ (default: DIR)")
    add("--force", action="store_true", help="replace the figures and tables of other results")


def run(args: argparse.Namespace) -> None:
    if len(args.folders) == 1:
        results = Results(args.folders[0])
    elif args.output:
        with tempfile.TemporaryDirectory() as trial:  # so that a mistake costs the output nothing
            _as_asked(merge(args.folders, trial), args)
        results = merge(args.folders, args.output, args.force)
    else:
        raise ValueError("several folders are compared in a new one: name it with -o")
    results = _as_asked(results, args)
    draw(results, args.output, args.force)
    print(summary(results))
    print(f"Figures are in {(args.output or results.folder) / 'figures'}")


def _as_asked(results: Results, args: argparse.Namespace) -> Results:
    systems = args.system and dict(_titled(text, results.systems) for text in args.system)
    return results.showing(systems, args.score, args.baseline, args.width)


def _titled(text: str, systems: list[str]) -> tuple[str, str]:
    """Names hold equals signs too, as in `posterior (adjacent=0)`."""
    name = max((s for s in systems if f"{text}=".startswith(f"{s}=")), key=len, default=text)
    return name, text[len(name) + 1 :]
