"""The `bss` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "separate": "write one file per talker from a recording with two or more microphones",
    "sync": "put the files of several recorders on one clock, as one multichannel file",
    "demo": "write a simulated recording and its separation, to listen to",
    "evaluate": "score separated files against references",
    "sweep": "run an experiment (by default, the paper's) and draw its figures",
    "figures": "redraw the figures and tables of a sweep, or compare several sweeps as one",
    "inspect": "rebuild one row of a sweep as audio and a picture, or export all its scenes",
    "report": "write a sweep's results as one offline HTML page",
    "list": "show the available methods, aligners and experiments",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand; a user's mistake ends in a short message and a non-zero status."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="bss", description="Blind separation of speech.")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparsers.add_parser(name, help=summary, description=summary)
    if not argv or argv[0] not in COMMANDS:
        parser.parse_args(argv)  # prints the help or the mistake, and exits
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal without ± or é still shows the rest
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="bss: %(message)s")
    if argv[0] in ("separate", "sync"):  # they run threads of their own, which BLAS's would fight
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        command = import_module(f".{argv[0]}", __name__)  # only this one pays for its imports
        command.add_arguments(subparsers.choices[argv[0]])
        args = subparsers.choices[argv[0]].parse_intermixed_args(argv[1:])
        return command.run(args) or 0
    except (ValueError, OSError) as error:
        print(f"bss: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("bss: out of memory; try a shorter input or fewer workers", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("bss: interrupted", file=sys.stderr)
        return 130
