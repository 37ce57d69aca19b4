"""Separate a recording stretch by stretch, so that memory does not grow with its length.

The talkers' places are learnt once. Each therefore keeps its output through any silence.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..checks import Signal
from ..stft import Stft
from .excerpts import choose_excerpts, intact_frames
from .learning import HOP, WINDOW, Settings, learn
from .separator import INFERENCE_ITERATIONS, Separator

STRETCH_HOPS = 320
MARGIN_HOPS = 16  # filtered on each side of a stretch and thrown away, so that no seam is heard


@dataclass(frozen=True)
class Stretch:
    """The Wiener filter for the samples in `kept`, which works on those in `read`."""

    stft: Stft
    read: slice
    kept: slice
    separator: Separator

    def sources(self, signals: Signal, reference: int) -> np.ndarray:
        """(sources, samples) over `kept`."""
        return self.waveforms(self.spectrograms(signals, reference)[:, 0])

    def spectrograms(self, signals: Signal, reference: int | None) -> np.ndarray:
        """(sources, channels, bins, frames) over `read`: all channels, or the reference alone."""
        return self.separator.filter(self.stft.forward(signals[:, self.read]), reference)

    def waveforms(self, spectrograms: np.ndarray) -> np.ndarray:
        """(..., samples) over `kept`."""
        signals = self.stft.inverse(spectrograms, self.read.stop - self.read.start)
        return signals[..., self.kept.start - self.read.start : self.kept.stop - self.read.start]

    def kept_frames(self) -> slice:
        """The frames that, stretch after stretch, make up those of the whole recording."""
        first = (self.kept.start - self.read.start) // self.stft.hop
        is_last = self.kept.stop == self.read.stop
        return slice(first, None if is_last else first + STRETCH_HOPS)


def stretches(
    mixture: Signal,
    sample_rate: float,
    n_sources: int,
    distinct: Sequence[int],
    settings: Settings,
    seed: int,
    progress: Callable[[float], object] = lambda share: None,
) -> Iterator[Stretch]:
    """Filters that cover a float32 mixture with no offset. `progress` gets shares that sum to 1."""
    n_samples = mixture.shape[1]
    stft = Stft.from_seconds(sample_rate, WINDOW, HOP)
    excerpts = choose_excerpts(mixture, sample_rate, n_sources, distinct)
    spectrogram = stft.forward(excerpts)
    intact = intact_frames(spectrogram, distinct)
    is_whole = excerpts.shape[1] == n_samples and intact.all()
    learning = settings.iterations * excerpts.shape[1]
    filtering = 0 if is_whole else INFERENCE_ITERATIONS * n_samples
    learning_share = learning / (learning + filtering) if filtering else 1.0

    separator = learn(
        spectrogram if intact.all() else spectrogram[..., intact],
        n_sources,
        distinct,
        settings,
        seed,
        lambda share: progress(share * learning_share),
    )
    del excerpts, spectrogram
    if is_whole:
        yield Stretch(stft, slice(0, n_samples), slice(0, n_samples), separator)
        return
    length, margin = STRETCH_HOPS * stft.hop, MARGIN_HOPS * stft.hop
    for start in range(0, n_samples, length):
        kept = slice(start, min(start + length, n_samples))
        read = slice(max(start - margin, 0), min(kept.stop + margin, n_samples))
        yield Stretch(stft, read, kept, separator.adapted(stft.forward(mixture[:, read])))
        progress((1 - learning_share) * (kept.stop - start) / n_samples)
