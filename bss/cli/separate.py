"""`bss separate`: one file per talker from a multichannel recording, and who spoke when."""

import argparse
import json
import logging
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..checks import SOURCES, check_memory, check_microphones, check_seed, check_sizes
from ..methods.registry import DEFAULT_METHOD, METHODS, check_options, find_method
from ..recording import Recording, prepare
from ..separation import separate
from ..sync import Synchronised
from ..turns import Turn, check_turns
from . import rttm
from .outputs import check_free, staged, write_tracks
from .recording import Headers, add_input_arguments, blocks_of, inspect, opened, store
lazy from ..fullrank import driver
lazy from ..fullrank.options import Options
lazy from .picture import draw

PICTURE, TURNS, RESIDUAL = "separation.png", "turns.rttm", "residual.wav"
BAR = "separating {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"

type Outputs = tuple[int, Iterable[np.ndarray], Any]
"""The count; blocks of the sources and the residual; and the result, once those are read."""

warn = logging.getLogger("bss").warning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_input_arguments(parser)
    add("-n", "--sources", type=int, metavar="N", help="how many talk (default: count them)")
    add("-o", "--output", type=Path, metavar="DIR", help="default: the recording's name")
    add("--turns", type=Path, metavar="FILE.rttm", help="who spoke when, from any diariser")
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
    if own := sorted(
        options.keys() & {"seed", "reference", "microphones", "method", "channels", "turns"}
    ):
        raise ValueError(f"give {own[0]} as --{own[0]}, not with --option")
    if args.directions:
        options["directions"] = args.directions
    method = find_method(args.method)
    check_options(method.load(), options)
    check_seed(args.seed)
    if args.turns:
        method.check_follows_turns()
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
    headers, method, name = inspect(args), find_method(args.method), args.files[0].stem
    rate, n_channels = headers.sample_rate, len(headers.channels)
    check_sizes((n_channels, rate), rate, args.sources)  # the length is known only once decoded
    check_microphones(args.microphones, n_channels)
    # Methods that use the positions need the delays as they are.
    sync = not args.no_sync and (method.synchronised or args.microphones is None)
    folder = args.output or _folder_for(args.files[0])
    extras = [TURNS, *[RESIDUAL] * args.residual, *[PICTURE] * args.plot]
    lines = rttm.read(args.turns, name, must_match=args.each) if args.turns else []
    files = rttm.name_files(lines, [RESIDUAL]) or {
        f"source_{k}": f"source_{k}.wav" for k in SOURCES
    }
    speakers, tracks = list(files), list(files.values())
    if lines and args.sources not in (None, len(files)):
        raise ValueError(
            f"{args.turns} has {len(files)} speakers, not {args.sources}; leave out -n"
        )
    _check_inputs_stay(args, [folder / each for each in tracks + extras])

    names = tracks[: len(files) if lines else args.sources or 1] + extras
    with (
        staged(folder, names, args.force) as stage,
        opened(headers, args, stage, sync) as mixture,
        tempfile.TemporaryFile(dir=stage) as scratch,
        tqdm(total=1.001, bar_format=BAR, leave=False, disable=None) as bar,
    ):
        turns = rttm.to_turns(lines, speakers, mixture.shape[1] / rate)
        if method.finds_talkers:
            recording = prepare(
                mixture, args.reference, method.bridges_gaps, partial(store, scratch)
            )
            count, blocks, result = _stream(recording, turns, args, options, bar.update)
        else:
            count, blocks, result = _at_once(mixture, args, options)
        names[:] = tracks[:count] + extras
        check_free(folder, names, args.force)
        paths = [stage / each for each in names if each.endswith(".wav")]
        write_tracks(paths, (block[: len(paths)] for block in blocks), rate, mixture.shape[1])
        (stage / TURNS).write_text(rttm.write(result.turns, name, speakers), encoding="utf-8")
        if args.plot:
            draw(paths, count, result.turns, stage / PICTURE)
    if not args.sources and not lines:
        warn("found %d talker%s", count, "s" if count > 1 else "")
    _say_references(tracks[:count], result.references, headers)
    if result.doubt:
        warn("%s", result.doubt)
    _list_outputs(folder, names)


def _check_inputs_stay(args: argparse.Namespace, outputs: list[Path]) -> None:
    places = {path.resolve() for path in outputs}
    if any(path.resolve() in places for path in args.files):
        raise ValueError(
            "an output would replace the recording itself; give another folder with -o"
        )
    if args.turns and args.turns.resolve() in places:
        raise ValueError(f"an output would replace {args.turns}; give another folder with -o")


def _say_references(names: list[str], references: np.ndarray, headers: Headers) -> None:
    """Unless all have the first channel."""
    paths = [file.path for file in headers.files for _ in range(file.channels)]
    for name, channel in zip(names, references, strict=True) if references.any() else ():
        warn("%s is as heard on channel %d, in %s", name, channel, paths[channel])


def _list_outputs(folder: Path, names: list[str]) -> None:
    for name in names:
        print(folder / name)
    for name in {*(f"source_{k}.wav" for k in SOURCES), RESIDUAL, PICTURE} - set(names):
        if (folder / name).exists():
            warn("%s is from an earlier run", folder / name)


def _folder_for(recording: Path) -> Path:
    """In the working directory, unless a file such as the recording itself has that name."""
    folder = Path(recording.stem)
    return folder.with_name(f"{folder.name}-talkers") if folder.is_file() else folder


def _stream(
    recording: Recording,
    turns: list[Turn],
    args: argparse.Namespace,
    options: dict[str, Any],
    progress: Callable[[float], object],
) -> Outputs:
    seconds, count = recording.shape[1] / recording.sample_rate, args.sources
    if turns:
        turns, count = check_turns(turns, seconds, count)
    stream = driver.stream(recording, count, turns or None, args.seed, Options(**options), progress)
    return stream.n_sources, stream.with_residual(), stream


def _at_once(mixture: Synchronised, args: argparse.Namespace, options: dict[str, Any]) -> Outputs:
    """Other methods than the default need the whole recording in memory."""
    check_memory(mixture.shape, args.sources or SOURCES[0])
    reference = None if args.reference is None else mixture.usable.index(args.reference)
    known = {"method": args.method, "microphones": args.microphones, "seed": args.seed}
    samples = np.hstack([block[mixture.usable].astype(np.float32) for block in blocks_of(mixture)])
    result: Any = separate(
        samples, mixture.sample_rate, args.sources, reference=reference, **known | options
    )
    result = replace(result, references=np.take(mixture.usable, result.references))
    return len(result.sources), [np.vstack([result.sources, result.residual])], result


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
