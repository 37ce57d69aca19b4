"""Draw combinations of different talkers from a folder of speech."""

import math
import os
import re
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path

import numpy as np

from ..support.memory import remembered
from ..support.settings import Settings
from .audio import audio_files, header, read
from .draws import generator

MAX_COMBINATIONS = 10_000
CROWD = 12  # voices in babble: enough that none can be followed
# File names that say who speaks: LibriSpeech's 19-198-0001 and VCTK's p225_001.
TALKER_IN_NAME = re.compile(r"(\d+)-\d+-\d+|(p\d{3})_\d{3}(?:_mic\d)?")


@dataclass(frozen=True)
class Excerpt:
    """A stretch of one talker's speech, as (file, first sample, end) pieces."""

    talker: str
    pieces: tuple[tuple[Path, int, int], ...]
    seconds: float

    @partial(remembered, count=8)
    def read(self, sample_rate: int, n_samples: int) -> np.ndarray:
        """(samples,) with no offset and unit power. Of several channels, the loudest is used."""
        parts = [read(path, sample_rate, start, stop) for path, start, stop in self.pieces]
        speech = np.concatenate([part[part.std(axis=1).argmax()] for part in parts])[:n_samples]
        if not speech.std() > 0:
            raise ValueError(f"{self.pieces[0][0]} is silent or damaged: take it out of the corpus")
        return np.pad((speech - speech.mean()) / speech.std(), (0, n_samples - len(speech)))


def draw(settings: Settings, seconds: float) -> list[Excerpt]:
    """The speech of one scene, which is the same in every room."""
    dealer = _dealer(_folder(settings), settings["talkers"]["count"], seconds, settings["seed"])
    return dealer.deal(settings["combination"])


def size(settings: Settings, seconds: float) -> int:
    """How many talkers have that much speech."""
    dealer = _dealer(_folder(settings), settings["talkers"]["count"], seconds, settings["seed"])
    return len(dealer.files)


def crowd(settings: Settings, talkers: list[Excerpt]) -> list[Excerpt]:
    """Other voices of the corpus than these, for babble."""
    if not talkers:
        raise ValueError("noise.kind=babble needs a corpus, which room=recorded has not")
    dealer = _dealer(_folder(settings), len(talkers), talkers[0].seconds, settings["seed"])
    others = [name for name in dealer.files if name not in [part.talker for part in talkers]]
    if not others:
        raise ValueError("noise.kind=babble needs more talkers in the corpus than in a mixture")
    random = generator(settings, "crowd")
    return [dealer.excerpt(name, random) for name in random.permutation(others)[:CROWD].tolist()]


def _folder(settings: Settings) -> Path:
    return Path(settings["corpus"]["path"] or str(resources.files("bss.data") / "speech"))


class Dealer:
    """Deals talkers like cards, so that all are heard equally often and sets repeat last."""

    def __init__(self, folder: Path, count: int, duration: float, seed: int) -> None:
        found = _talkers(folder)
        self.files = {name: files for name, files in found.items() if _lasts(files, duration)}
        if len(self.files) < count:
            raise ValueError(
                f"a mixture needs {count} talkers with {duration:g} s of speech each, and {folder}"
                f" has {len(self.files)} (of {len(found)} talkers): give corpus.path one file or"
                " folder per talker, or lower duration or talkers.count"
            )
        self._count, self._duration = count, duration
        self._random = np.random.default_rng(seed)
        self._deck: list[str] = []
        self._seen: set[frozenset[str]] = set()
        self._hands: list[list[Excerpt]] = []

    def deal(self, combination: int) -> list[Excerpt]:
        """Combination 0, 1, ...; each is the same however many follow it."""
        while len(self._hands) <= combination:
            self._hands.append(
                [self.excerpt(talker, self._random) for talker in self._next_talkers()]
            )
        return self._hands[combination]

    def _next_talkers(self) -> list[str]:
        if len(self._seen) == math.comb(len(self.files), self._count):
            self._seen.clear()
        while True:
            if len(self._deck) < self._count:
                self._deck = self._random.permutation(list(self.files)).tolist()
            talkers = [self._deck.pop() for _ in range(self._count)]
            if frozenset(talkers) not in self._seen:
                self._seen.add(frozenset(talkers))
                return talkers

    def excerpt(self, talker: str, random: np.random.Generator) -> Excerpt:
        """From a random place in one file, running on into the next files if it is too short."""
        files = self.files[talker]
        first = random.integers(len(files))
        share, missing = random.random(), self._duration
        pieces: list[tuple[Path, int, int]] = []
        for path in files[first:] + files[:first]:
            info = header(path)
            length = min(info.frames, math.ceil(missing * info.samplerate))
            start = 0 if pieces else int(share * (info.frames - length))
            if length:
                pieces.append((path, start, start + length))
            missing -= length / info.samplerate
            if missing < 1e-9:
                break
        return Excerpt(talker, tuple(pieces), self._duration)


_dealer = remembered(Dealer)


@remembered
def _talkers(folder: Path) -> dict[str, list[Path]]:
    """A talker is named by the file name, or else is a top folder, or else a single file."""
    files = audio_files(folder, "**/*")
    if not files:
        raise ValueError(f"corpus.path: {folder} holds no audio files")
    root = os.path.commonpath([path.parent for path in files])
    talkers: dict[str, list[Path]] = {}
    for path in files:
        named = TALKER_IN_NAME.fullmatch(path.stem)
        name = (named[1] or named[2]) if named else path.with_suffix("").relative_to(root).parts[0]
        talkers.setdefault(name, []).append(path)
    return talkers


def _lasts(files: list[Path], duration: float) -> bool:
    """Reads no more headers than it must, as a corpus may hold very many files."""
    for path in files:
        duration -= header(path).duration
        if duration < 1e-9:
            return True
    return False
