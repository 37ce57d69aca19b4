"""`bss evaluate`: score any tool's audio files against references."""

import argparse
import csv
import logging
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..audio import open_audio
from ..experiments.scenes.audio import audio_files, header
from ..experiments.support.memory import forget
from ..metrics import ImageScorer, ImageScores, si_sdr
from ..metrics.common import MAX_CHANNELS, MAX_SOURCES

MIXTURE_NAMES = ("mix", "mixture")
MAX_SAMPLES = 1 << 32  # on each side, over all sources and channels: 16 GB
MANY_SIGNALS = 48  # sources x channels
HEADINGS = {
    "image_sdr": "SDR",
    "image_isr": "ISR",
    "image_sir": "SIR",
    "image_sar": "SAR",
    "si_sdr": "SI-SDR",
    "source_sdr": "src SDR",
}
DRY_GAP = 6.0  # dB that forgiving a filter gains, above which references are probably not images
DRY_ISR = 3.0  # dB: below it, an estimate's own part hardly resembles its reference

warn = logging.getLogger("bss").warning


@dataclass(frozen=True)
class Track:
    """One source: some channels of a file."""

    name: str
    path: Path
    channels: range


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Name one file per source, or folders of them, or a single file with one source per"
        " channel. The order does not matter. Example: bss evaluate -r truth/ -e separated/"
    )
    files = {"nargs": "+", "action": "extend", "type": Path, "required": True, "metavar": "PATH"}
    parser.add_argument("-r", "--references", help="the true sources", **files)  # type: ignore[arg-type]
    parser.add_argument("-e", "--estimates", help="the separated sources", **files)  # type: ignore[arg-type]
    parser.add_argument(
        "--channel",
        type=int,
        help="score this channel of multichannel files, counting from 0"
        " (default: all of them, or channel 0 if some files are mono)",
    )
    parser.add_argument("--csv", action="store_true", help="print CSV in place of the table")


def run(args: argparse.Namespace) -> None:
    forget()  # headers of files that may have changed since
    references, estimates = _find_tracks(args.references), _find_tracks(args.estimates)
    if len(estimates) < len(references):
        raise ValueError(
            f"{len(references)} references ({', '.join(track.name for track in references)})"
            f" but {len(estimates)} estimates: give an estimate for each reference"
        )
    _check_rates(references + estimates)
    channels = _choose_channels(references + estimates, args.channel)
    length = max(header(track.path).frames for track in references)
    truth, guesses = _read(references, channels, length), _read(estimates, channels, length)
    for track, image in zip(references, truth, strict=True):
        if not image.any():
            raise ValueError(f"the reference {track.name} is silent and has no score: leave it out")

    scores = _image_scores(truth, guesses)
    for index, track in enumerate(estimates):
        if index not in scores.matching:
            warn("%s matches no reference and is not scored", track.name)
        elif not guesses[index].any():
            warn("%s is silent, so its SIR, SAR and SI-SDR are undefined", track.name)
    invariant = si_sdr(truth, guesses[scores.matching], match=False).si_sdr
    images = [scores.sdr, scores.isr, scores.sir, scores.sar]
    values = np.column_stack([*images, invariant, scores.source_sdr])
    _warn_if_dry(scores)
    names = [[r.name, estimates[e].name] for r, e in zip(references, scores.matching, strict=True)]
    (_print_csv if args.csv else _print_table)(names, values)


def _warn_if_dry(scores: ImageScores) -> None:
    if ((scores.source_sdr - scores.sdr > DRY_GAP) & (scores.isr < DRY_ISR)).mean() >= 0.5:
        warn(
            "the references look dry, or differ from the estimates by a delay or gain: compare by"
            " the source SDR, or give the talkers as the microphone heard them"
        )


def _image_scores(truth: np.ndarray, guesses: np.ndarray) -> ImageScores:
    """With many channels this takes minutes, half of them on either side."""
    if (count := len(truth) * truth.shape[1]) > MANY_SIGNALS:
        warn("scoring %d signals together is slow; --channel scores one channel quickly", count)
    look = "scoring {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=200, bar_format=look, delay=2, leave=False) as bar:

        def show(passes: float) -> None:
            bar.update(int(100 * passes) - bar.n)

        scorer = ImageScorer(truth, progress=show)
        return scorer(guesses, progress=lambda share: show(1 + share))


def _find_tracks(paths: list[Path]) -> list[Track]:
    files = [file for path in paths for file in _list_files(path)]
    tracks = [Track(str(file), file, range(header(file).channels)) for file in files]
    if len(tracks) == 1 and len(tracks[0].channels) > 1:
        (whole,) = tracks
        tracks = [Track(f"{whole.name}[{c}]", whole.path, range(c, c + 1)) for c in whole.channels]
    if len(tracks) > MAX_SOURCES:
        raise ValueError(
            f"{paths[0]} gives {len(tracks)} sources, more than {MAX_SOURCES}:"
            " name the files of one separation"
        )
    if len({file.resolve() for file in files}) < len(files):
        raise ValueError(f"a file is named twice in {', '.join(map(str, paths))}: name each once")
    return tracks


def _list_files(path: Path) -> list[Path]:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    files = audio_files(path, by_content=True)
    files = [file for file in files if file.stem.lower() not in MIXTURE_NAMES]
    if not files:
        raise ValueError(f"{path} holds no audio files of sources")
    return files


def _check_rates(tracks: list[Track]) -> None:
    rates = {header(track.path).samplerate: track.path for track in tracks}
    if len(rates) > 1:
        found = " and ".join(f"{path} has {rate} Hz" for rate, path in rates.items())
        raise ValueError(f"the sample rates differ ({found}): resample the files to one rate")


def _choose_channels(tracks: list[Track], channel: int | None) -> slice:
    """The channels to take from every track that has several."""
    counts = {len(track.channels): track.name for track in tracks}
    if channel is None and len(counts) == 1 and max(counts) <= MAX_CHANNELS:
        return slice(None)
    if channel is None and 1 not in counts:
        found = " and ".join(f"{name} has {count}" for count, name in counts.items())
        raise ValueError(f"cannot score all channels ({found}): choose one with --channel")
    if channel is None:
        warn("some files are mono, so channel 0 of the others is scored; --channel picks another")
        channel = 0
    fewest = min(set(counts) - {1}, default=1)
    if not 0 <= channel < fewest:
        raise ValueError(f"--channel must be from 0 to {fewest - 1} for {counts[fewest]}")
    return slice(channel, channel + 1)


def _read(tracks: list[Track], channels: slice, length: int) -> np.ndarray:
    """(sources, channels, samples), cut or padded with silence to this length."""
    chosen = [track.channels[channels] or track.channels for track in tracks]
    if len(tracks) * len(chosen[0]) * length > MAX_SAMPLES:
        raise ValueError("the files are too large to score: cut them, or choose one --channel")
    images = np.zeros((len(tracks), len(chosen[0]), length), np.float32)
    for track, columns, image in zip(tracks, chosen, images, strict=True):
        samples = open_audio(track.path).read(stop=length)
        image[:, : samples.shape[1]] = samples[columns]
        if not np.isfinite(image).all():
            raise ValueError(f"{track.name} holds NaN or infinite samples, which cannot be scored")
        if (frames := header(track.path).frames) != length:
            change = "cut" if frames > length else "padded with silence"
            warn("%s is %s from %d to %d samples", track.name, change, frames, length)
    return images


def _print_table(names: list[list[str]], values: np.ndarray) -> None:
    names = [["reference", "estimate"], *names, ["mean", ""]]
    values = np.vstack([values, values.mean(axis=0)])
    numbers = [["-" if np.isnan(value) else f"{value:.2f}" for value in row] for row in values]
    widths = [max(map(len, column)) + 2 for column in zip(*names, strict=True)]
    for pair, row in zip(names, [list(HEADINGS.values()), *numbers], strict=True):
        print(
            "".join([*map(str.ljust, pair, widths, strict=True), *(cell.rjust(9) for cell in row)])
        )
    print("In dB. SDR, ISR, SIR and SAR are BSS Eval's image criteria.")
    print("src SDR is its source criterion, which forgives a filter; most papers report that.")


def _print_csv(names: list[list[str]], values: np.ndarray) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["reference", "estimate", *HEADINGS])
    for pair, row in zip(names, values, strict=True):
        # "./" keeps the path right, and keeps a spreadsheet from taking it for a formula.
        paths = [f"./{name}" if name[0] in "=+-@\t\r" else name for name in pair]
        writer.writerow([*paths, *("" if np.isnan(value) else f"{value:.4f}" for value in row)])
