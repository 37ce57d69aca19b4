"""`bss sweep [OVERRIDE ...]`"""

import argparse
import atexit
import gc
import json
import logging
import sys
from pathlib import Path

EXAMPLES = """examples:
  bss sweep                                      the 2007 paper's experiment
  bss sweep room.rt60=0.13,0.45 room.distance=0.6 combinations=2
  bss sweep aligner=posterior,mine.py:align aligner.width=1,3
  bss sweep experiment=methods corpus.path=DIR output=DIR
  bss sweep room=measured room.path=DIR 'room.channels=[0,2,4]'
  bss sweep experiment=DIR/config.yaml           that folder's study, again
  bss sweep room=recorded room.path=DIR method=files method.path=OUTPUTS
  bss sweep hydra/launcher=submitit_slurm hydra.launcher.partition=cpu

`bss list` shows the names, and `bss list --settings` every setting."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, EXAMPLES
    parser.add_argument(
        "overrides", nargs="*", metavar="OVERRIDE", help="key=value, or key=a,b,c to sweep it"
    )
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help="your own config groups")
    parser.add_argument("-m", "--multirun", action="store_true", help="Hydra's flag; always on")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the settings, and run nothing")


def run(args: argparse.Namespace) -> None:
    gc.set_threshold(100_000)  # at the usual pace, collecting slows imports and drawing by a fifth
    atexit.register(gc.freeze)  # nor is there any point in it on the way out
    from tqdm.contrib.logging import tqdm_logging_redirect
    from tqdm.std import tqdm

    from ..experiments.presentation.publish import summary
    from ..experiments.sweep.run import sweep
    from .overrides import parse

    if args.cfg:
        return _print_settings(parse(args.overrides), args.config_dir)
    logging.getLogger("bss").setLevel(logging.INFO)
    tqdm.monitor_interval = 0  # workers start sooner if no thread runs
    try:
        with tqdm_logging_redirect(unit="cell", disable=None, leave=False) as bar:

            def progress(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            results = sweep(parse(args.overrides), {}, args.config_dir, True, progress)
    except KeyboardInterrupt:
        print("bss: finished cells are kept; the same command goes on from there", file=sys.stderr)
        raise
    print(summary(results))
    print(f"Results are in {results.folder}")
    if len(results.failed):
        raise ValueError(
            f"{len(results.failed)} of {len(results.table)} cells failed, the first with:"
            f" {results.failed.message.iloc[0]}\nThe same command tries them again."
        )
    if results.ok.empty:
        raise ValueError(f"no method applies to these scenes: {results.table.message.iloc[0]}")


def _print_settings(overrides: dict, config_dir: Path | None) -> None:
    """Those of the first cell, and then what is swept."""
    import yaml

    from ..experiments.sweep.grid import Grid
    from ..experiments.sweep.study import Study
    from ..experiments.trials.imports import isolated

    with isolated():
        grid = Grid(Study(overrides, config_dir=config_dir))
        swept = {key: values for key, values in grid.axes.items() if len(values) > 1}
        shown = (
            grid.points()[0].settings | grid.run | {"experiment": grid.experiment, "grid": swept}
        )
    is_unicode = "utf" in (sys.stdout.encoding or "").lower()  # or else YAML's own escapes
    print(
        yaml.safe_dump(json.loads(json.dumps(shown)), sort_keys=False, allow_unicode=is_unicode),
        end="",
    )
