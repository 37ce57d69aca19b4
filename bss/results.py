"""From what a method returns to what the caller gets: the recording's own level, clock and gain."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .methods.registry import Method
from .recording import Recording
from .sync.tracks import Track
from .task import Separation
from .turns import find_turns

BLOCK_SECONDS = 0.032  # in which a signal is compared with the mixture
SIGNIFICANT = 4.0  # standard deviations of their correlation: chance reaches it once in 30,000


def finish(result: Separation, recording: Recording, method: Method) -> Separation:
    """The method worked on the recording as it reads: at a peak near 1, and corrected."""
    heard, synchronised = recording.signal[:, :][recording.reference], recording.synchronised
    is_double = synchronised.tracks[0].signal[:, :1].dtype == np.float64
    level = (np.float64 if is_double else np.float32)(1 / recording.scale)
    turns = result.turns
    turns = find_turns(result.sources, recording.sample_rate) if turns is None else turns
    sources, images = result.sources * level, result.images
    if images is not None:
        images = images * level
        for image in images if synchronised.untouched is None else ():
            image[:] = synchronised.restore(image)
    references, residual = result.references, result.residual
    if references is None or residual is None:
        references = np.full(len(sources), recording.reference)
        residual = np.asarray(heard, sources.dtype) - sources.sum(axis=0)
    else:
        residual = (residual * level).astype(sources.dtype)
    tracks = [replace(track, signal=np.empty((0, 0)), offset=0.0) for track in synchronised.tracks]
    mixture = np.array(heard) if method.time_varying else None
    return replace(
        result,
        sources=sources,
        images=images,
        references=references,
        residual=residual,
        turns=turns,
        corrections=synchronised.corrections,
        apply=result.apply and _Apply(result.apply, tracks, recording.reference, mixture),
    )


@dataclass(frozen=True)
class _Apply:
    """A method's masks or filters, for (channels, samples) as they were recorded."""

    function: Callable[[np.ndarray], np.ndarray]
    tracks: list[Track]
    reference: int
    mixture: np.ndarray | None
    """Its reference channel, if they fit no other recording."""

    def __call__(self, signals: np.ndarray) -> np.ndarray:
        signals, count = np.asarray(signals), len(self.tracks)
        if signals.ndim != 2 or len(signals) != count:
            raise ValueError(f"apply needs ({count} channels, samples), not {signals.shape}")
        if any(track.is_corrected for track in self.tracks):
            tracks = [replace(track, signal=signals) for track in self.tracks]
            signals = np.array([track.read(0, signals.shape[1]) for track in tracks])
        if self.mixture is not None and signals.shape[1] != len(self.mixture):
            raise ValueError(
                f"apply needs the mixture's {len(self.mixture)} samples, not {signals.shape[1]};"
                " for other audio, use bss.fit(...).separate(audio)"
            )
        rate = self.tracks[0].sample_rate
        if self.mixture is not None and not _may_be_component(
            signals[self.reference], self.mixture, rate
        ):
            raise ValueError(
                "apply takes components of the separated mixture, such as one talker's"
                " image, and this is other audio; for that, use bss.fit(...).separate(audio)"
            )
        return self.function(signals)


def _may_be_component(signal: np.ndarray, mixture: np.ndarray, sample_rate: float) -> bool:
    """False if it is uncorrelated with the mixture, as no component so loud would be."""
    # Differences hold no offset, and weigh the frequencies of speech about equally.
    part, whole = np.diff(signal.astype(float)), np.diff(mixture.astype(float))
    starts = np.arange(0, len(part), round(BLOCK_SECONDS * sample_rate))
    pairs = (part, whole), (part, part), (whole, whole)
    cross, own, total = (np.add.reduceat(a * b, starts) for a, b in pairs)
    cosines = cross / (np.sqrt(own) * np.sqrt(total) + 1e-300)
    if_a_part = np.sqrt(own / np.maximum(own, total + 1e-300))
    chance = SIGNIFICANT * np.linalg.norm(cosines)
    return bool(abs(cosines.sum()) > chance or if_a_part.sum() <= 2 * chance)
