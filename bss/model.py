"""`fit`, and the `Model` that it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .checks import Signal, check_memory, check_real, check_sizes
from .fullrank.calibration import mean_phases
from .fullrank.parameters import NOBODY, Talkers
from .fullrank.stream import Stream, stretches
from .methods.registry import DEFAULT_METHOD, METHODS
from .recording import Recording, prepare
from .results import finish
from .spatial import noise_floor, peak_delays
from .streaming import separate_stream
from .sync import Synchronised, synchronise
from .sync.tracks import Curve
from .task import Separation
from .turns import Turn
from .vectors import adjoint


def fit(
    mixture: Signal,
    sample_rate: float,
    n_sources: int | None = None,
    *,
    reference: int | None = None,
    channels: Sequence[int] | None = None,
    turns: Iterable[Turn] | None = None,
    sync: bool = True,
    seed: int = 0,
    **options: Any,
) -> Model:
    """Learn the default method's model of a recording. The arguments are `separate_stream`'s.

    The talkers have the rows that `separate` gives them.
    """
    mixture = mixture if hasattr(mixture, "shape") else np.asarray(mixture)
    known: dict[str, Any] = {"reference": reference, "channels": channels, "turns": turns}
    stream = separate_stream(
        mixture, sample_rate, n_sources, sync=sync, seed=seed, **known | options
    )
    return Model(stream.settled_talkers(), _Microphones.of(stream.recording))


@dataclass(frozen=True, eq=False)
class Model:
    """Where the talkers are, and how the room rings for each. It holds no audio."""

    _talkers: Talkers = field(repr=False)
    _microphones: _Microphones = field(repr=False)

    def __repr__(self) -> str:
        sizes = f"{self.n_sources} sources, channels {self.channels}, {self.sample_rate:g} Hz"
        return f"<bss.Model: {sizes}>"

    def separate(self, mixture: np.ndarray, *, images: bool = False) -> Separation:
        """Any (channels, samples) from the same microphones. The talkers keep their rows."""
        check_real(mixture := np.asarray(mixture))
        recording = self._microphones.prepare(mixture, self.references)
        stream = Stream(recording, self._talkers, stretches(recording, self._talkers), False)
        return finish(stream.concatenated(images), recording, METHODS[DEFAULT_METHOD])

    def log_likelihood(self, mixture: np.ndarray) -> float:
        """Nats per time-frequency bin, with the talkers' variances fitted to this mixture."""
        check_real(mixture := np.asarray(mixture))
        recording = self._microphones.prepare(mixture, self.references)
        filters = (stretch.filter for stretch in stretches(recording, self._talkers))
        means, counts = zip(*(each.log_likelihood(recording) for each in filters), strict=True)
        if not recording.scan.live(recording.channels):
            raise ValueError("the mixture is silent, so it has no likelihood")
        dimensions = self._talkers.parameters.subspace.whitening.shape[1]
        return float(np.average(means, weights=counts) + 2 * dimensions * np.log(recording.scale))

    @property
    def n_sources(self) -> int:
        return self._talkers.count

    @property
    def sample_rate(self) -> float:
        return self._microphones.sample_rate

    @property
    def channels(self) -> list[int]:
        """Those that it uses. The first is the reference."""
        return list(self._microphones.channels)

    @property
    def references(self) -> np.ndarray:
        """(sources,): the channel at which each is given."""
        return self._talkers.references.copy()

    @property
    def doubt(self) -> str | None:
        return self._talkers.doubt

    @property
    def frequencies(self) -> np.ndarray:
        """(bins,) in hertz."""
        return self._talkers.parameters.frequencies.copy()

    @property
    def owners(self) -> np.ndarray:
        """(classes,): the row of each class's talker, or -1 for nobody, as for the noise."""
        return np.append(
            self._talkers.owners, [NOBODY] * len(self._talkers.parameters.noise_variances)
        ).astype(int)

    @property
    def covariances(self) -> np.ndarray:
        """(classes, channels, channels, bins): the spatial covariances, each at unit trace."""
        dewhitening = self._talkers.parameters.subspace.dewhitening
        whitened = np.einsum("nliljf->nfij", self.multiframe_covariances)
        matrices = dewhitening @ whitened @ adjoint(dewhitening)
        matrices /= np.einsum("nfii->nf", matrices).real[..., None, None] + np.float32(1e-30)
        return matrices.transpose(0, 2, 3, 1)

    @property
    def whitening(self) -> np.ndarray:
        """(dimensions, channels, bins): takes the mixture's STFT to z, up to its level."""
        return self._talkers.parameters.subspace.whitening.transpose(1, 2, 0).copy()

    @property
    def multiframe_covariances(self) -> np.ndarray:
        """R, as (classes, lags, dimensions, lags, dimensions, bins). Unmodelled lags are zero."""
        parts, size = self._talkers.parameters.covariances, len(self.whitening)
        largest = max(part.shape[-1] for part in parts)
        padded = np.vstack(
            [np.pad(p, [(0, 0)] * 2 + [(0, largest - p.shape[-1])] * 2) for p in parts]
        )
        return np.moveaxis(padded.reshape(*padded.shape[:2], *[largest // size, size] * 2), 0, -1)


@dataclass(frozen=True)
class _Microphones:
    """How they recorded what was fitted, so that other audio can be read in the same way."""

    sample_rate: float
    channels: list[int]
    levels: np.ndarray
    """The peak, and the amplitude of the reference channel's noise floor."""
    lags: list[Curve | None]
    """By which each channel was moved at the start, if it was."""
    phases: np.ndarray | None
    """See `mean_phases`. None unless a clock or a gain changed in time, as it then will again."""

    @classmethod
    def of(cls, recording: Recording) -> _Microphones:
        tracks = recording.synchronised.tracks
        lags = [track.lag and Curve.constant(track.lag.values[0]) for track in tracks]
        changes = any(track.gain or (track.lag and len(track.lag.times) > 1) for track in tracks)
        phases = mean_phases(recording)[0] if changes else None
        return cls(recording.sample_rate, recording.channels, _levels(recording), lags, phases)

    def prepare(self, mixture: np.ndarray, references: np.ndarray) -> Recording:
        check_sizes(mixture.shape, self.sample_rate, None)
        if len(mixture) != len(self.lags):
            raise ValueError(
                f"the model was fitted on {len(self.lags)} channels, and this mixture has shape"
                f" {mixture.shape}; give (channels, samples) from the same microphones"
            )
        check_memory(mixture.shape, len(references))
        recording, reference = self._on_the_same_clock(mixture), references[0]
        if (live := recording.scan.live(self.channels)) and not set(references) & set(live):
            raise ValueError(f"channel {reference} is dead, and the model gives the talkers there")
        # The noise was learnt at one level, which has changed as far as peak and floor agree.
        # A floor much nearer the peak is speech, and to take that for noise would silence talkers.
        peak, floor = _levels(recording) / self.levels
        change = (peak if floor > 2 * peak else np.median([1, peak, floor])) or 1
        return replace(recording, scale=float(1 / (self.levels[0] * change)))

    def _on_the_same_clock(self, mixture: np.ndarray) -> Recording:
        """Steady lags are the fit's. What changes in time is found anew, and matched to the fit."""
        known: dict[str, Any] = {"reference": self.channels[0], "channels": self.channels}
        synchronised = synchronise(
            mixture, self.sample_rate, correct=self.phases is not None, **known
        )
        is_retimed = any(track.lag for track in synchronised.tracks)
        recording = self._moved(synchronised, [None] * len(mixture) if is_retimed else self.lags)
        if self.phases is None or not any(self.lags):
            return recording
        phases, spacing = mean_phases(recording)
        delays = enumerate(peak_delays(phases * self.phases.conj(), spacing)[0])
        lags = [Curve.constant(delay) if c in self.channels[1:] else None for c, delay in delays]
        return self._moved(recording.synchronised, lags)

    def _moved(self, synchronised: Synchronised, lags: list[Curve | None]) -> Recording:
        """With these lags undone as well."""
        tracks = [t.corrected(lag) for t, lag in zip(synchronised.tracks, lags, strict=True)]
        if any(track.lag for track in tracks):
            synchronised = replace(synchronised, tracks=tracks, untouched=None, scan=None)
        reference = self.channels[0]
        return prepare(synchronised, reference, store=lambda x: x[:, :], channels=self.channels)


def _levels(recording: Recording) -> np.ndarray:
    scan = recording.scan
    powers = scan.powers[recording.reference, scan.sounding(recording.channels)]
    return scan.peak * np.array([1, np.sqrt(noise_floor(powers[None])[0]) + 1e-30])
