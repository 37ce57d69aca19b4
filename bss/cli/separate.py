"""`bss separate`: one file per talker from a multichannel recording."""

import argparse
import json
import logging
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..checks import SOURCES, check_memory, check_microphones, check_sizes
from ..separation import DEFAULT_METHOD, METHODS, check_options, find_method, separate
from .outputs import staged, write_tracks
from .recording import Decoded, decode, inspect

PICTURE = "separation.png"
BAR = "separating {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="one multichannel file, or one mono file per microphone",
    )
    add("-n", "--sources", type=int, required=True, metavar="N", help="how many talkers there are")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="for source_1.wav ...")
    add("--method", default=DEFAULT_METHOD, help=f"{', '.join(METHODS)} (default: %(default)s)")
    add("--plot", action="store_true", help=f"add {PICTURE}, with spectrograms and masks")
    add("--force", action="store_true", help="replace files that exist")
    add(
        "--reference",
        type=int,
        metavar="CHANNEL",
        help="the microphone that the outputs sound like (default: 0, or the first live one)",
    )
    add("--seed", type=int, default=0, help="of the random start (default: 0)")
    add(
        "--option",
        type=_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an option of the method, such as iterations=20; may be repeated",
    )
    add(
        "--microphones",
        type=_positions,
        metavar="X,Y[,Z];...",
        help="positions in metres, for beamformers, as in --microphones='-0.05,0;0.05,0'",
    )
    add(
        "--directions",
        type=_numbers,
        metavar="DEGREES,...",
        help="the talkers' azimuths, for beamformers, as in --directions=30,120",
    )


def run(args: argparse.Namespace) -> None:
    options = dict(args.option)
    if own := sorted(options.keys() & {"seed", "reference", "microphones", "method"}):
        raise ValueError(f"give {own[0]} as --{own[0]}, not with --option")
    if args.directions:
        options["directions"] = args.directions
    check_options(find_method(args.method), options)
    files = inspect(args.files)
    rate, n_channels = files[0].sample_rate, sum(file.channels for file in files)
    check_sizes((n_channels, rate), rate, args.sources)  # the length is known only once decoded
    check_microphones(args.microphones, n_channels)
    tracks = [f"source_{k + 1}.wav" for k in range(args.sources)]
    names = [*tracks, PICTURE] if args.plot else tracks
    if {path.resolve() for path in args.files} & {(args.output / n).resolve() for n in names}:
        raise ValueError(
            "an output would replace the recording itself; give another folder with -o"
        )

    with (
        staged(args.output, names, args.force) as stage,
        tempfile.TemporaryFile(dir=stage) as scratch,
        tqdm(total=1.001, bar_format=BAR, leave=False, disable=None) as bar,
    ):
        mixture = decode(files, scratch)
        blocks = _separate(mixture, rate, args, options, bar.update)
        paths = [stage / name for name in tracks]
        write_tracks(paths, blocks, rate, mixture.shape[1])
        if args.plot:
            from .picture import draw

            draw(paths, stage / PICTURE)
    for name in names:
        print(args.output / name)
    for k in range(args.sources, SOURCES[-1]):
        if (old := args.output / f"source_{k + 1}.wav").exists():
            logging.getLogger("bss").warning("%s is from an earlier run", old)


def _separate(
    mixture: Decoded,
    sample_rate: int,
    args: argparse.Namespace,
    options: dict[str, Any],
    progress: Callable[[float], object],
) -> Iterator[np.ndarray]:
    """The default method streams; the others need the whole recording at once."""
    options = {"reference": args.reference, "seed": args.seed, **options}
    if args.method == DEFAULT_METHOD:
        from ..streaming import separate_stream

        return separate_stream(mixture, sample_rate, args.sources, progress=progress, **options)
    check_memory(mixture.shape, args.sources)
    options |= {"method": args.method, "microphones": args.microphones}
    return iter([separate(mixture[:, :], sample_rate, args.sources, **options).sources])


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    try:
        return key, json.loads(value.lower())
    except ValueError:
        return key, value


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not numbers between commas") from None


def _positions(text: str) -> list[list[float]]:
    rows = [_numbers(part) for part in text.strip("; ").split(";")]
    if {len(row) for row in rows} not in ({2}, {3}):
        raise argparse.ArgumentTypeError(f"{text!r} is not X,Y or X,Y,Z between semicolons")
    return rows
