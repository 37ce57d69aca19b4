"""`bss sync`: one multichannel file on one clock, from whatever recorded it."""

import argparse
from pathlib import Path

from .outputs import staged, write_tracks
from .recording import add_input_arguments, blocks_of, inspect, opened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a WAV")
    parser.add_argument("--force", action="store_true", help="replace it if it exists")


def run(args: argparse.Namespace) -> None:
    output, headers = args.output, inspect(args)
    if output.suffix.lower() != ".wav":
        raise ValueError(f"the output is a WAV file, so its name must end in .wav, unlike {output}")
    if output.resolve() in {path.resolve() for path in args.files}:
        raise ValueError("the output would replace the recording itself; give another name with -o")
    with (
        staged(output.parent, [output.name], args.force) as stage,
        opened(headers, args, stage) as mixture,
    ):
        blocks = (block[mixture.usable].T[None] for block in blocks_of(mixture))
        size = mixture.shape[1], len(mixture.usable)
        write_tracks([stage / output.name], blocks, headers.sample_rate, *size)
    print(output)
