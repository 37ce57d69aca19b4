"""The fitted model, as plain arrays. It filters any stretch, and can go on learning from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from . import multiframe
from .covariances import shortened
from .gaps import Gaps
from .noise import sounding_frames
from .presence import leads, presence, usual_leads
from .ranges import RANGES
from .subspace import Subspace

# A new stretch gets rough iterations, with at most so many frames times dimensions in the lowest
# range, and then whole ones: in a conversation, just where talkers overlap.
ROUGH_ITERATIONS, ROUGH_SIZE, ROUGH_TOP = 2, 9, 4000
ITERATIONS_IN_TURNS, ITERATIONS_AT_ONCE = 2, 5
CONTEXT = 6  # frames around an overlap that its echoes reach
NOISE_MARGIN = 2.0  # the filter takes noise to be this much stronger: its bursts pass for speech
MAX_EXCESS = 4.0  # an output's norm over the mixture's, in a bin that rounding has not ruined


@dataclass(frozen=True)
class Model:
    """Where the talkers are, which lasts; and how loud they are in one stretch, which does not."""

    frequencies: np.ndarray
    subspace: Subspace
    covariances: list[np.ndarray]
    """R, as (bins, classes, L M, L M) for each range of frequencies. Noise comes last."""
    n_talkers: int
    variances: np.ndarray
    """v, as (frames, classes, bins)."""
    frames: np.ndarray | slice
    """The frames that `variances` describe; the others are digital silence."""
    log_likelihood: float = np.nan
    """Nats per slot, of the whitened stretch before the last update."""
    gaps: Gaps | None = None
    usual_leads: np.ndarray | None = None
    """(talkers,): see presence.py. Given only if they take turns."""
    owned: np.ndarray | None = None
    """(outputs, talkers) booleans, since one person may have several classes. `fit` sets it."""

    def adapted(self, spectrogram: np.ndarray) -> Model:
        """The same talkers in another stretch."""
        frames = sounding_frames(spectrogram)
        x = spectrogram[..., frames]
        gaps = Gaps.of(x.swapaxes(0, 1), self.subspace.whitening)
        z = gaps.bridged(self.subspace.whiten(x))
        model = replace(self.restarted(z, frames), gaps=gaps)
        if len(gaps.when):
            model = model._with(*gaps.classes(slot_powers(z)))
        model = model.roughly_fitted(z)
        if model.usual_leads is None:
            return model.updated(z, ITERATIONS_AT_ONCE, learn=False)
        return model.in_turns().refined_in_overlaps(z)

    def refined_in_overlaps(self, z: np.ndarray) -> Model:
        """Where one talks alone, only noise is to be removed, and rough variances will do."""
        overlaps = (self.variances[:, : self.n_talkers, 0] > 0).sum(axis=1) > 1
        if not overlaps.any():
            return self
        read, variances = maximum_filter1d(overlaps, 2 * CONTEXT + 1), self.variances.copy()
        part = replace(self, variances=variances[read])
        part = part.updated(z[..., read], ITERATIONS_IN_TURNS, learn=False)
        kept = maximum_filter1d(overlaps, CONTEXT + 1)
        variances[kept] = part.variances[kept[read]]
        return replace(self, variances=variances)

    def roughly_fitted(self, z: np.ndarray) -> Model:
        """Variances from a model with little reverberation, at a small part of the cost."""
        size = z.shape[1]
        sizes = [max(1, ROUGH_SIZE // size * (each.top <= ROUGH_TOP)) * size for each in RANGES]
        pairs = zip(self.covariances, sizes, strict=False)
        short = [shortened(*pair, self.n_talkers) for pair in pairs]
        rough = replace(self, covariances=short).updated(z, ROUGH_ITERATIONS, learn=False)
        return replace(self, variances=rough.variances)

    def in_turns(self) -> Model:
        """With each talker silent wherever they seem to be."""
        lead = leads(self.variances, self.traces(), self.frequencies, self.n_talkers)
        usual = usual_leads(lead) if self.usual_leads is None else self.usual_leads
        variances = self.variances.copy()
        variances[:, : self.n_talkers][~presence(lead, usual)] = 0
        return replace(self, variances=variances, usual_leads=usual)

    def traces(self) -> np.ndarray:
        """(classes, bins)."""
        return np.hstack([np.einsum("fnii->nf", each).real for each in self.covariances])

    def filter(self, spectrogram: np.ndarray, reference: int | None) -> np.ndarray:
        """(sources, channels, bins, frames): at the `reference` channel alone, or else at all."""
        colouring = self.subspace.colouring
        if reference is not None:
            colouring = colouring[:, reference : reference + 1, :1]
        n_bins, n_outputs, size = colouring.shape
        x = spectrogram[:, :n_bins, self.frames]
        z = self.subspace.whiten(x)
        z = self.gaps.bridged(z) if self.gaps else z
        variances = self.variances.copy()
        variances[:, self.n_talkers :] *= NOISE_MARGIN
        parts = multiframe.wiener_filter(z, variances, self.covariances, self.n_talkers, size)
        excess = np.linalg.norm(parts[:, 0], axis=-1) / (np.linalg.norm(z[:, 0], axis=-1) + 1e-20)
        ruined = ~(excess.max(axis=0) < MAX_EXCESS)
        parts[:, :, ruined] = z[ruined, :size].swapaxes(0, 1) / self.n_talkers
        found = np.einsum("fmi,nift->nmft", colouring, parts)
        if n_outputs > size:  # what lies outside the subspace is shared out by power
            power, noise = np.abs(parts[:, :1]) ** 2, np.abs(z[:, 0] - parts[:, 0].sum(0)) ** 2
            found += (
                power / (power.sum(axis=0) + noise + 1e-20) * (x - (colouring @ z).swapaxes(0, 1))
            )
        assert self.owned is not None
        images = np.zeros((len(self.owned), n_outputs, *spectrogram.shape[1:]), x.dtype)
        for output, talker in np.argwhere(self.owned):
            images[output][:, :n_bins, self.frames] += found[talker]
        return images

    def regrouped(self, outputs: Sequence[int] | np.ndarray) -> Model:
        """With output `k` added to output `outputs[k]`. One that gets none is silent."""
        assert self.owned is not None
        return replace(self, owned=(np.arange(len(outputs))[:, None] == outputs) @ self.owned)

    def restarted(self, z: np.ndarray, frames: np.ndarray | slice) -> Model:
        """For other frames: the talkers share each slot equally, and the noise keeps its level."""
        variances = slot_powers(z) / (
            self.n_talkers * self.traces() + np.float32(1e-12)
        ) + np.float32(1e-9)
        variances[:, self.n_talkers :] = self.variances[0, self.n_talkers :]
        return replace(self, variances=variances, frames=frames)

    def updated(self, z: np.ndarray, iterations: int, learn: bool = True) -> Model:
        """After iterations on z. Without `learn`, only the talkers' variances change."""
        if not iterations:
            return self
        variances, covariances, likelihood = multiframe.fit(
            z, self.frequencies, self.variances, self.covariances, self.n_talkers, iterations, learn
        )
        return replace(
            self, variances=variances, covariances=covariances, log_likelihood=likelihood
        )

    def _with(self, covariances: np.ndarray, variances: np.ndarray) -> Model:
        """With more classes, which do not reverberate."""
        parts = np.split(covariances, np.cumsum([len(each) for each in self.covariances[:-1]]))
        joined = [
            np.hstack([own, np.pad(more, [(0, 0)] * 2 + [(0, own.shape[-1] - more.shape[-1])] * 2)])
            for own, more in zip(self.covariances, parts, strict=True)
        ]
        return replace(self, covariances=joined, variances=np.hstack([self.variances, variances]))


def slot_powers(z: np.ndarray) -> np.ndarray:
    """(frames, 1, bins): the squared norm of each observation."""
    return np.ascontiguousarray((z.real**2 + z.imag**2).sum(axis=1).T[:, None])
