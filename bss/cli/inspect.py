"""`bss inspect DIR`: the audio, masks and permutation errors behind one row; or all scenes."""

import argparse
from pathlib import Path

import numpy as np

from ..experiments import Results, export, rebuild
from ..experiments.presentation.row_picture import draw_row
from .outputs import staged, write_tracks

HEADROOM = 0.7  # an output may peak above the mixture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the output of `bss sweep`")
    add("--row", type=int, help="of results.csv, counted from 0 (default: the worst)")
    add("--system", metavar="NAME", help="take the worst row of this system")
    add("--score", metavar="COLUMN", help="take the worst row by this score")
    add("--all", action="store_true", help="export every scene, as room=recorded reads them")
    add("-o", "--output", type=Path, metavar="DIR", help="default: DIR/row_NUMBER or DIR/scenes")
    add("--force", action="store_true", help="replace the files of a row")


def run(args: argparse.Namespace) -> None:
    results = Results(args.folder)
    if args.all:
        if args.row is not None or args.system or args.score:
            raise ValueError("--all exports every scene: leave out --row, --system and --score")
        count = export(results, folder := args.output or args.folder / "scenes")
        return print(f"{count} scenes are in {folder}, and {folder / 'scenes.csv'} lists them")
    row = results.showing(score=args.score).worst(args.system) if args.row is None else args.row
    rebuilt, folder = rebuild(results, row), args.output or args.folder / f"row_{row}"
    scene = rebuilt.scene
    counts = {"reference": scene.n_sources, "output": len(rebuilt.outputs)}
    tracks = [f"{kind}_{k + 1}.wav" for kind, count in counts.items() for k in range(count)]
    arrays = {"masks": rebuilt.separation.masks, "permutation_errors": rebuilt.permutation_errors}
    arrays |= {name: getattr(scene, name) for name in ("images", "microphones", "directions")}
    with staged(folder, ["mixture.wav", *tracks, "arrays.npz", "row.png"], args.force) as stage:
        mixture, signals = scene.mixture.T, np.vstack([scene.references, rebuilt.outputs])
        write_tracks(
            [stage / "mixture.wav"], [HEADROOM * mixture[None]], scene.sample_rate, *mixture.shape
        )
        write_tracks(
            [stage / name for name in tracks], [HEADROOM * signals], scene.sample_rate, len(mixture)
        )
        known: dict = {name: array for name, array in arrays.items() if array is not None}
        np.savez_compressed(stage / "arrays.npz", **known)
        draw_row(rebuilt).savefig(stage / "row.png", dpi=110)
    print(rebuilt.row.dropna().to_string())
    print(
        f"Row {row} is in {folder}: listen to output_1.wav beside reference_1.wav, and see row.png"
    )
