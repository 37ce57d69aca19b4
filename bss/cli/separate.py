"""`bss separate`: one file per talker from a multichannel recording, and who spoke when."""

import argparse
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..checks import SOURCES, Signal, check_memory, check_microphones, check_sizes
from ..separation import DEFAULT_METHOD, METHODS, check_options, find_method, separate
from ..turns import Turn
from .outputs import check_free, staged, write_tracks
from .recording import add_input_arguments, blocks_of, inspect, opened

PICTURE, TURNS, RESIDUAL = "separation.png", "turns.rttm", "residual.wav"
BAR = "separating {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"

warn = logging.getLogger("bss").warning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_input_arguments(parser)
    add("-n", "--sources", type=int, metavar="N", help="how many talk (default: count them)")
    add("-o", "--output", type=Path, metavar="DIR", help="default: the recording's name")
    add("--method", default=DEFAULT_METHOD, help=f"{', '.join(METHODS)} (default: %(default)s)")
    add("--plot", action="store_true", help=f"add {PICTURE}, with who spoke when, and spectrograms")
    add("--residual", action="store_true", help=f"add {RESIDUAL}: all that is no talker")
    add("--force", action="store_true", help="replace files that exist")
    add("--each", action="store_true", help="each file is a recording, and gets a folder in DIR")
    add("--no-sync", action="store_true", help="leave the channels' clocks and gains as they are")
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


def run(args: argparse.Namespace) -> int:
    options = dict(args.option)
    if own := sorted(options.keys() & {"seed", "reference", "microphones", "method", "channels"}):
        raise ValueError(f"give {own[0]} as --{own[0]}, not with --option")
    if args.directions:
        options["directions"] = args.directions
    check_options(find_method(args.method), options)
    if not args.each:
        _run_one(args, options)
        return 0
    folders = [args.output / path.stem if args.output else _folder_for(path) for path in args.files]
    if twice := [folder for folder in folders if folders.count(folder) > 1]:
        raise ValueError(f"two recordings would be written to {twice[0]}; rename one")
    failed = []
    for path, folder in zip(args.files, folders, strict=True):
        warn("separating %s", path)
        try:
            _run_one(
                argparse.Namespace(**vars(args) | {"files": [path], "output": folder}), options
            )
        except (ValueError, OSError) as error:
            warn("%s", error)
            failed.append(str(path))
    if failed:
        warn("%d of %d failed: %s", len(failed), len(folders), ", ".join(failed))
    return int(bool(failed))


def _run_one(args: argparse.Namespace, options: dict[str, Any]) -> None:
    recording = inspect(args)
    rate, n_channels = recording.sample_rate, len(recording.channels)
    check_sizes((n_channels, rate), rate, args.sources)  # the length is known only once decoded
    check_microphones(args.microphones, n_channels)
    sync = not args.no_sync and args.microphones is None  # positions need the delays as they are
    folder = args.output or _folder_for(args.files[0])
    extras = [TURNS, *[RESIDUAL] * args.residual, *[PICTURE] * args.plot]
    tracks = [f"source_{k}.wav" for k in SOURCES]
    if {path.resolve() for path in args.files} & {(folder / n).resolve() for n in tracks + extras}:
        raise ValueError(
            "an output would replace the recording itself; give another folder with -o"
        )

    names = tracks[: args.sources or 1] + extras
    with (
        staged(folder, names, args.force) as stage,
        opened(recording, args, stage, sync) as (mixture, channels),
        tqdm(total=1.001, bar_format=BAR, leave=False, disable=None) as bar,
    ):
        count, blocks, result = _separate(mixture, channels, rate, args, options, bar.update)
        names[:] = tracks[:count] + extras
        check_free(folder, names, args.force)
        paths = [stage / name for name in names if name.endswith(".wav")]
        write_tracks(paths, (block[: len(paths)] for block in blocks), rate, mixture.shape[1])
        (stage / TURNS).write_text(_rttm(result.turns, args.files[0].stem), encoding="utf-8")
        if args.plot:
            from .picture import draw

            draw(paths, result.turns, stage / PICTURE)
    if not args.sources:
        warn("found %d talker%s", count, "s" * (count > 1))
    if result.doubt:
        warn("%s", result.doubt)
    for name in names:
        print(folder / name)
    for name in {*tracks, RESIDUAL, PICTURE} - set(names):
        if (folder / name).exists():
            warn("%s is from an earlier run", folder / name)


def _folder_for(recording: Path) -> Path:
    """In the working directory, unless a file such as the recording itself has that name."""
    folder = Path(recording.stem)
    return folder.with_name(f"{folder.name}-talkers") if folder.is_file() else folder


def _separate(
    mixture: Signal,
    channels: list[int],
    sample_rate: int,
    args: argparse.Namespace,
    options: dict[str, Any],
    progress: Callable[[float], object],
) -> tuple[int, Iterable[np.ndarray], Any]:
    """The count; blocks of the sources and the residual; and what then has `turns` and `doubt`.

    The default method streams. The others need the whole recording at once.
    """
    options = {"reference": args.reference, "seed": args.seed, **options}
    if args.method == DEFAULT_METHOD:
        from ..streaming import separate_stream

        options |= {"channels": channels, "sync": False, "progress": progress}
        stream = separate_stream(mixture, sample_rate, args.sources, **options)
        return stream.n_sources, _with_residual(stream, mixture, stream.reference), stream
    check_memory(mixture.shape, args.sources or SOURCES[0])
    options |= {"method": args.method, "microphones": args.microphones}
    options["reference"] = None if args.reference is None else channels.index(args.reference)
    result: Any = separate(mixture[:, :][channels], sample_rate, args.sources, **options)
    return len(result.sources), [np.vstack([result.sources, result.residual])], result


def _with_residual(
    blocks: Iterable[np.ndarray], mixture: Signal, reference: int
) -> Iterator[np.ndarray]:
    at = 0
    for block in (part for whole in blocks for part in blocks_of(whole)):
        heard = mixture[:, at : at + block.shape[1]][reference]
        yield np.vstack([block, heard - block.sum(axis=0)])
        at += block.shape[1]


def _rttm(turns: list[Turn], recording: str) -> str:
    """NIST's format, whose fields are separated by spaces."""
    name = re.sub(r"\s", "_", recording)
    line = "SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> source_{} <NA> <NA>\n"
    return "".join(line.format(name, start, end - start, k + 1) for k, start, end in turns)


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
