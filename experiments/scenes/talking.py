"""Who talks when, and how loudly."""

import numpy as np

from ..support.settings import Settings, integer, number
from . import corpus, draws

TURN = 3.0  # seconds, on average
FADE = 0.02  # seconds at each end of a turn, against clicks


class Talking:
    """All talk throughout; or in turns, with two at once for `talkers.overlap` of the time."""

    def __init__(self, settings: Settings) -> None:
        count = integer(settings, "talkers.count", 2, 8)
        self.sample_rate = settings["sample_rate"]
        self.duration = needed = number(settings, "duration", 0.5, 600, "seconds")
        self.levels = draws.values(settings, "talkers.levels", count, (-60, 60), (-5, 5))
        self.facts = {"levels": draws.shown(self.levels)} if self.levels.any() else {}
        self.turns: list[tuple[int, float, float]] = []
        if settings["talkers"]["overlap"] is not None:
            overlap = number(settings, "talkers.overlap", 0, 0.9)
            random = draws.generator(settings, "talkers.overlap")
            self.turns, needed = _plan_turns(count, self.duration, overlap, random)
        self._needed = needed
        self.speech = corpus.draw(settings, needed)
        self.unshared_combinations = corpus.size(settings, needed) // count
        """How many there are before a talker is heard again."""
        self.facts = {"talkers": " + ".join(part.talker for part in self.speech)} | self.facts

    def read(self) -> np.ndarray:
        """(sources, samples), as they leave the talkers' mouths."""
        rate = self.sample_rate
        dry = np.array([part.read(rate, round(self._needed * rate)) for part in self.speech])
        dry *= 10 ** (self.levels[:, None] / 20)
        if not self.turns:
            return dry
        placed, said = np.zeros((len(dry), round(self.duration * rate))), [0] * len(dry)
        for talker, start, end in self.turns:
            first, last = round(start * rate), round(end * rate)
            words = dry[talker, said[talker] :][: last - first]
            edge = np.minimum(np.arange(len(words)), np.arange(len(words))[::-1])
            placed[talker, first : first + len(words)] = words * np.minimum(1, edge / (FADE * rate))
            said[talker] += len(words)
        return placed


def _plan_turns(
    count: int, duration: float, overlap: float, random: np.random.Generator
) -> tuple[list[tuple[int, float, float]], float]:
    """(talker, start, end) turns, with all alone equally long; and the most that one says."""
    rounds = max(1, round(duration / (count * TURN)))
    order: list[int] = []
    for _ in range(rounds):
        talkers = random.permutation(count).tolist()
        order += talkers[::-1] if order[-1:] == talkers[:1] else talkers
    weights = random.uniform(0.5, 1.5, len(order))
    alone = weights / np.bincount(order, weights)[order] * (1 - overlap) * duration / count
    shared = overlap * duration / (len(order) - 1)  # at each change of talker
    ends = np.cumsum(alone + shared)
    starts = (ends - alone - 2 * shared).clip(0)
    turns = list(zip(order, starts.tolist(), ends.clip(0, duration).tolist(), strict=True))
    return turns, min(duration, (1 - overlap) * duration / count + 2 * rounds * shared)
