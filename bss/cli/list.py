"""`bss list`"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--settings", action="store_true", help="show the settings of `bss sweep`")
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help="your own config groups")


def run(args: argparse.Namespace) -> None:
    from ..experiments.sweep import catalogue

    print(catalogue.settings() if args.settings else catalogue.names(args.config_dir))
