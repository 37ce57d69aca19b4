"""`bss demo`: four bundled talkers in a simulated room, three microphones, and the separation."""

import argparse
from pathlib import Path

from ..experiments import iter_scenes
from ..metrics import bss_eval_images
from ..separation import separate
from .outputs import staged, write_tracks

N_TALKERS = 4
HEADROOM = 0.8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("demo"), metavar="DIR")
    parser.add_argument("--conversation", action="store_true", help="the talkers take turns")
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def run(args: argparse.Namespace) -> None:
    tracks = [f"source_{k + 1}.wav" for k in range(N_TALKERS)]
    with staged(args.output, ["mixture.wav", *tracks], args.force) as stage:
        settings = {"sample_rate": 16000, "room.rt60": 0.3, "room.distance": 1, "combinations": 1}
        if args.conversation:
            settings |= {"talkers.overlap": 0.25, "duration": 24, "noise.snr": 30}
        (scene,) = iter_scenes(settings)
        mixture, rate = HEADROOM * scene.mixture, scene.sample_rate
        sources = separate(mixture, rate, N_TALKERS).sources
        write_tracks([stage / "mixture.wav"], [mixture.T[None]], rate, *mixture.T.shape)
        write_tracks([stage / name for name in tracks], [sources], rate, mixture.shape[1])
    gained = bss_eval_images(HEADROOM * scene.references[:, None], sources[:, None]).sdr.mean()
    print(f"Listen to {args.output / 'mixture.wav'}: four talkers on three microphones.")
    print(f"Then to {args.output / tracks[0]} ... {tracks[-1]}: one each, at {gained:.1f} dB SDR.")
