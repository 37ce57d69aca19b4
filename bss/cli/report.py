"""`bss report DIR`"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the output of `bss sweep`")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the page (default: DIR/report.html)"
    )


def run(args: argparse.Namespace) -> None:
    from ..experiments.presentation.report import write_report
    from ..experiments.results import Results

    path = args.output or args.folder / "report.html"
    write_report(Results(args.folder), path)
    print(f"The report is {path}")
