"""`bss figures DIR`"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the output of `bss sweep`")


def run(args: argparse.Namespace) -> None:
    from ..experiments.presentation.publish import publish, summary
    from ..experiments.results import Results

    results = Results(args.folder)
    publish(results)
    print(summary(results))
    print(f"Figures are in {args.folder / 'figures'}")
