"""Separate a recording stretch by stretch, so that memory does not grow with its length."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..checks import Signal
from ..compiled.threads import map_ahead
from ..recording import Recording
from ..task import Separation
from ..turns import Diariser, Turn
from .inference import Activity, infer, log_likelihood, wiener_filter
from .labels import Labels
from .parameters import NOBODY, Talkers, by_owner

STRETCH_HOPS = 480
MARGIN_HOPS = 16  # filtered on each side of a stretch and thrown away, so that no seam is heard


@dataclass(frozen=True)
class Filter:
    """The Wiener filter for the samples in `kept`, which works on those in `read`."""

    talkers: Talkers
    activity: Activity
    read: slice
    kept: slice

    def images(self, spectrogram: np.ndarray, channels: list[int]) -> np.ndarray:
        """(sources, channels, bins, frames) over `read`."""
        classes = wiener_filter(self.talkers.parameters, self.activity, spectrogram, channels)
        return by_owner(classes, self.talkers.owners, self.talkers.count)

    def waveforms(self, spectrograms: np.ndarray) -> np.ndarray:
        """From (..., bins, frames) over `read` to (..., samples) over `kept`."""
        signals = self.talkers.stft.inverse(spectrograms, self.read.stop - self.read.start)
        return signals[..., self.kept.start - self.read.start : self.kept.stop - self.read.start]

    def apply(self, signals: Signal, channels: list[int]) -> np.ndarray:
        """(sources, channels, samples) over `kept`."""
        return self.waveforms(self.images(_transform(self.talkers, signals, self.read), channels))

    def log_likelihood(self, recording: Recording) -> tuple[float, int]:
        """Its mean over the frames that are not digital silence, and their number."""
        spectrogram = _transform(self.talkers, recording, self.read)
        centres = self.read.start + self.talkers.stft.centres(spectrogram.shape[-1])
        if not (frames := recording.sounding(centres)).any():
            return 0.0, 0
        return log_likelihood(
            self.talkers.parameters, self.activity, spectrogram, frames
        ), frames.sum()

    def kept_frames(self) -> slice:
        """The frames that, stretch after stretch, make up those of the whole recording."""
        first = (self.kept.start - self.read.start) // self.talkers.stft.hop
        is_last = self.kept.stop == self.read.stop
        return slice(first, None if is_last else first + STRETCH_HOPS)


class Stretch(NamedTuple):
    """A filter, and what it makes of the recording."""

    filter: Filter
    spectrograms: np.ndarray
    sources: np.ndarray
    """Each at their reference."""
    speech: np.ndarray
    """(samples,): all that the `output_channels` recorded of the talkers, bleed included."""

    @classmethod
    def of(cls, own: Filter, images: np.ndarray, channels: list[int]) -> Stretch:
        """From the (sources, channels, bins, frames) images at the `output_channels`."""
        is_own = own.talkers.references[:, None] == channels
        sources = own.waveforms(spectrograms := images[is_own])
        speech = sources.sum(axis=0, dtype=float)
        # The sum lacks the bleed, and has too much where a gap was filled in.
        excess = np.float32(own.activity.present[channels]) - is_own[..., None]
        if excess.any():
            speech += own.waveforms(np.einsum("ncft,nct->ft", images, excess))
        return cls(own, spectrograms, sources, speech)


def output_channels(references: np.ndarray, recording: Recording) -> list[int]:
    """The talkers' one reference; or else all channels, since any may hold someone's speech."""
    return [int(references[0])] if np.ptp(references) == 0 else recording.channels


def stretches(
    recording: Recording, talkers: Talkers, speakers: Labels | None = None
) -> Iterator[Stretch]:
    """The parameters are the same in all, so each talker keeps their row through any silence."""
    stft, n_samples = talkers.stft, recording.shape[1]
    length, margin = STRETCH_HOPS * stft.hop, MARGIN_HOPS * stft.hop
    channels = output_channels(talkers.references, recording)

    def separate(first: int) -> Stretch:
        kept = slice(first, min(first + length, n_samples))
        read = slice(max(first - margin, 0), min(kept.stop + margin, n_samples))
        spectrogram = _transform(talkers, recording, read)
        centres = read.start + stft.centres(spectrogram.shape[-1])
        known = (
            speakers.at(centres)[talkers.owners].T & (talkers.owners != NOBODY)
            if speakers
            else None
        )
        activity = infer(talkers.parameters, spectrogram, recording.present(centres), known)
        own = Filter(talkers, activity, read, kept)
        return Stretch.of(own, own.images(spectrogram, channels), channels)

    return map_ahead(separate, range(0, n_samples, length))


def _transform(talkers: Talkers, signals: Signal, read: slice) -> np.ndarray:
    return talkers.stft.forward(signals[:, read], len(talkers.parameters.frequencies))


class Stream(Iterator[np.ndarray]):
    """Yields `separate(...).sources` as consecutive (sources, samples) blocks.

    With `renumber`, the talkers get their rows in the order in which they first speak.
    """

    def __init__(
        self,
        recording: Recording,
        talkers: Talkers,
        stretches: Iterable[Stretch],
        renumber: bool,
        progress: Callable[[float], object] = lambda share: None,
    ) -> None:
        self.n_sources, self.doubt = talkers.count, talkers.doubt
        self.references = talkers.references
        """For the rows of the blocks so far."""
        self.corrections = recording.synchronised.corrections
        self.recording, self._progress = recording, progress
        self._diariser = Diariser(recording.sample_rate, talkers.levels, renumber)
        self._stretches = map(self._in_order, stretches)

    def __next__(self) -> np.ndarray:
        return next(self._stretches).sources / self.recording.scale

    def with_residual(self) -> Iterator[np.ndarray]:
        """The same blocks, with the residual as a last row."""
        for stretch in self._stretches:
            yield np.vstack([stretch.sources, self._residual(stretch)]) / self.recording.scale

    @property
    def turns(self) -> list[Turn]:
        """Who spoke when, in the blocks so far."""
        return self._diariser.turns()

    def settled_talkers(self) -> Talkers:
        """With their final rows, for which the stream is read until all have spoken."""
        stretch = next(self._stretches)
        while not self._diariser.is_settled and (later := next(self._stretches, None)):
            stretch = later
        return stretch.filter.talkers

    def concatenated(self, want_images: bool) -> Separation:
        """All of the stream, at the scale at which the recording reads."""
        filters, sources, residuals, masks, images = [], [], [], [], []
        for stretch in self._stretches:
            filters.append(own := stretch.filter)
            sources.append(stretch.sources)
            residuals.append(self._residual(stretch))
            powers = np.abs(stretch.spectrograms[..., own.kept_frames()]) ** 2 + np.float32(1e-30)
            masks.append(powers / powers.sum(axis=0))
            if want_images:
                images.append(own.apply(self.recording, list(range(self.recording.shape[0]))))
        stft = filters[0].talkers.stft
        unused = len(stft.frequencies(1)) - masks[0].shape[1]
        return Separation(
            sources=np.concatenate(sources, axis=-1),
            references=self.references,
            residual=np.concatenate(residuals),
            images=np.concatenate(images, axis=-1) if images else None,
            masks=np.pad(
                np.concatenate(masks, axis=-1),
                ((0, 0), (0, unused), (0, 0)),
                constant_values=1 / self.n_sources,
            ),
            stft=stft,
            apply=partial(_apply, filters),
            turns=self.turns,
            doubt=self.doubt,
        )

    def _residual(self, stretch: Stretch) -> np.ndarray:
        channels = output_channels(self.references, self.recording)
        scan, heard = self.recording.scan, self.recording[channels, stretch.filter.kept]
        offset = scan.means[channels].sum() * scan.peak * self.recording.scale
        return heard.sum(axis=0, dtype=float) + offset - stretch.speech

    def _in_order(self, stretch: Stretch) -> Stretch:
        own, spectrograms, sources, speech = stretch
        order, talkers = self._diariser.add(sources), own.talkers
        self.references = talkers.references[order]
        talkers = replace(
            talkers,
            owners=np.where(talkers.owners == NOBODY, NOBODY, np.argsort(order)[talkers.owners]),
            references=self.references,
            levels=talkers.levels._replace(loud=talkers.levels.loud[order]),
        )
        self._progress(sources.shape[1] / self.recording.shape[1])
        return Stretch(replace(own, talkers=talkers), spectrograms[order], sources[order], speech)


def _apply(filters: list[Filter], signals: np.ndarray) -> np.ndarray:
    signals, parts = signals - signals.mean(axis=1, keepdims=True), []
    for each in filters:
        channels, columns = np.unique(each.talkers.references, return_inverse=True)
        parts.append(each.apply(signals, channels.tolist())[range(len(columns)), columns])
    return np.hstack(parts)
