"""Separate a recording stretch by stretch, so that memory does not grow with its length.

The talkers' places are learnt once. Each therefore keeps its output through any silence.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..checks import Signal
from ..compiled.threads import map_ahead
from ..stft import Stft
from ..turns import Diary
from .census import Census
from .fitting import HOP, WINDOW, fit
from .gaps import intact_frames
from .model import Model
from .options import Options
from .twins import owners_of_twins

HIGHEST = 24_000  # hertz. No speech lies above, so what does is left in the residual.
STRETCH_HOPS = 480
MAX_TOGETHER = 4  # stretches that are filtered at once, each on its own threads and memory
FILTERING_COST = 5  # in iterations of learning, for the progress bar
MARGIN_HOPS = 16  # filtered on each side of a stretch and thrown away, so that no seam is heard


@dataclass(frozen=True)
class Stretch:
    """The Wiener filter for the samples in `kept`, which works on those in `read`."""

    stft: Stft
    read: slice
    kept: slice
    model: Model

    @property
    def n_bins(self) -> int:
        return len(self.model.frequencies) + 1

    def waveforms(self, spectrograms: np.ndarray) -> np.ndarray:
        """From (..., bins, frames) over `read` to (..., samples) over `kept`."""
        signals = self.stft.inverse(spectrograms, self.read.stop - self.read.start)
        return signals[..., self.kept.start - self.read.start : self.kept.stop - self.read.start]

    def spectrograms(self, signals: Signal, reference: int | None) -> np.ndarray:
        """(sources, channels, bins, frames) over `read`: all channels, or the reference alone."""
        return self.model.filter(self.stft.forward(signals[:, self.read], self.n_bins), reference)

    def kept_frames(self) -> slice:
        """The frames that, stretch after stretch, make up those of the whole recording."""
        first = (self.kept.start - self.read.start) // self.stft.hop
        is_last = self.kept.stop == self.read.stop
        return slice(first, None if is_last else first + STRETCH_HOPS)


def stretches(
    mixture: Signal,
    sample_rate: float,
    distinct: Sequence[int],
    census: Census,
    options: Options,
    seed: int,
    diary: Diary,
    progress: Callable[[float], object] = lambda share: None,
) -> Iterator[tuple[Stretch, np.ndarray, np.ndarray]]:
    """Each filter, with the sources' spectrograms and waveforms at the reference, `distinct[0]`.

    The mixture is float32 with no offset. `diary` is told who speaks, and numbers the talkers as
    they first do. `progress` gets shares that sum to 1.
    """
    n_samples, n_learnt = mixture.shape[1], census.excerpts.shape[1]
    stft = Stft.from_seconds(sample_rate, WINDOW, HOP)
    hertz = stft.frequencies(sample_rate)
    hertz = hertz[hertz <= HIGHEST]
    spectrogram = stft.forward(census.excerpts, len(hertz))
    census = replace(census, excerpts=np.empty((0, 0)))  # at a high rate, they are large
    intact = intact_frames(spectrogram.swapaxes(0, 1), distinct)
    is_whole = n_learnt == n_samples and intact.all()
    alone = census.alone
    if alone is not None:
        centres = stft.times(len(intact), 1) // census.segment_length
        alone = alone[:, centres.astype(int).clip(0, alone.shape[1] - 1)[intact]]
    spectrogram = spectrogram if intact.all() else spectrogram[..., intact]
    model = fit(spectrogram, hertz, distinct, census, alone, options, seed)
    learnt = model.filter(spectrogram, distinct[0])[:, 0]
    owners = owners_of_twins(learnt, hertz) if census.seems_high else np.arange(len(learnt))
    if n_silent := len(owners) - owners.max() - 1:
        logging.getLogger("bss").warning(
            "fewer seem to talk: %d of the outputs stay silent", n_silent
        )
        model = model.regrouped(owners)
        learnt = model.filter(spectrogram, distinct[0])[:, 0]
    n_heard = n_learnt if intact.all() else intact.sum() * stft.hop - stft.length + stft.hop
    diary.calibrate(heard := stft.inverse(learnt, n_heard), model.usual_leads is not None)
    del spectrogram
    learning = 2 * options.iterations * n_learnt
    filtering = 0 if is_whole else FILTERING_COST * n_samples
    left = filtering / (learning + filtering) if filtering else 0.0
    progress(1 - left)

    length, margin = n_samples if is_whole else STRETCH_HOPS * stft.hop, MARGIN_HOPS * stft.hop

    def separated(first: int) -> tuple[Stretch, np.ndarray, np.ndarray]:
        kept = slice(first, min(first + length, n_samples))
        read = slice(max(first - margin, 0), min(kept.stop + margin, n_samples))
        if is_whole:
            return Stretch(stft, read, kept, model), learnt, heard
        spectrogram = stft.forward(mixture[:, read], len(hertz))
        stretch = Stretch(stft, read, kept, model.adapted(spectrogram))
        spectra = stretch.model.filter(spectrogram, distinct[0])[:, 0]
        return stretch, spectra, stretch.waveforms(spectra)

    firsts = range(0, n_samples, length)
    for stretch, spectra, sources in map_ahead(separated, firsts, MAX_TOGETHER):
        order = diary.add(sources)
        yield (
            replace(stretch, model=stretch.model.regrouped(np.argsort(order))),
            spectra[order],
            sources[order],
        )
        progress(left * sources.shape[1] / n_samples)
