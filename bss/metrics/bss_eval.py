"""BSS Eval's criteria for source images (Vincent, Sawada, Bofill, Makino and Rosca, 2007).

An estimate e of the image s is projected onto what 512-tap filters can make of the channels of s,
giving P_s e, and of the channels of all images, giving P e. Then, as ratios of energies,

    SDR = s / (e - s)              ISR = s / (P_s e - s)
    SIR = P_s e / (P e - P_s e)    SAR = P e / (e - P e)

The older criteria for sources (Vincent, Gribonval and Fevotte, 2006) forgive the filter. Their SIR
and SAR are the same, and their SDR, the one that most papers report, is P_s e / (e - P_s e).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .common import as_estimates, as_references, best_pairs, decibels, energies
from .projection import Progress, Span, correlations

TAPS = 512
MAX_SIGNALS = 256  # the factorisation takes time in proportion to the cube of this


@dataclass(frozen=True)
class ImageScores:
    """One value per reference, in dB. A silent estimate has SDR and ISR 0, and SIR and SAR NaN."""

    sdr: np.ndarray
    isr: np.ndarray
    sir: np.ndarray
    sar: np.ndarray
    source_sdr: np.ndarray
    """The SDR that forgives a filter: with one channel, that of `bss_eval_sources`."""
    matching: np.ndarray
    """`matching[k]` is the estimate that belongs to reference `k`."""


class ImageScorer:
    """Scores any number of separations against the same references, which it factorises once.

    Signals are (sources, channels, samples), or (sources, samples) for one channel.
    """

    def __init__(self, references: ArrayLike, *, progress: Progress | None = None) -> None:
        self._references = as_references(references)
        n_sources, n_channels, _ = self._references.shape
        if n_sources * n_channels > MAX_SIGNALS:
            raise ValueError(
                f"{n_sources} references of {n_channels} channels are more than {MAX_SIGNALS}"
                " signals: score fewer channels"
            )
        self._channels = [slice(k * n_channels, (k + 1) * n_channels) for k in range(n_sources)]
        lags = correlations(self._references, self._references, TAPS)
        self._each = [Span.of(lags[:, own, own]) for own in self._channels]
        self._all = Span.of(lags, progress)

    def __call__(
        self, estimates: ArrayLike, *, match: bool = True, progress: Progress | None = None
    ) -> ImageScores:
        """Score under the matching with the highest mean SIR or, with `match=False`, in order."""
        estimates = as_estimates(estimates, self._references)
        n_estimates, n_channels, _ = estimates.shape
        cross = correlations(self._references, estimates, TAPS)

        def explained(span: Span, rows: slice, progress: Progress | None = None) -> np.ndarray:
            by_channel = span.explained(cross[:, rows], progress)
            return by_channel.reshape(n_estimates, n_channels).sum(axis=1)

        # Energies, all of which broadcast to (references, estimates).
        image = energies(self._references).sum(axis=1, keepdims=True)
        estimate = energies(estimates).sum(axis=1)
        shared = np.einsum("kcec->ke", cross[0].reshape(-1, n_channels, n_estimates, n_channels))
        by_own = np.array(list(map(explained, self._each, self._channels, strict=True)))
        by_all = explained(self._all, slice(None), progress)

        sir = decibels(by_own, by_all - by_own)
        pairs = best_pairs(sir, match)
        return ImageScores(
            sdr=decibels(image, estimate - 2 * shared + image)[pairs],
            isr=decibels(image, by_own - 2 * shared + image)[pairs],
            sir=sir[pairs],
            sar=decibels(by_all, estimate - by_all)[pairs[1]],
            source_sdr=decibels(by_own, estimate - by_own)[pairs],
            matching=pairs[1],
        )


def bss_eval_images(
    references: ArrayLike, estimates: ArrayLike, *, match: bool = True
) -> ImageScores:
    """SDR, ISR, SIR and SAR of one separation. For several, keep an `ImageScorer`."""
    return ImageScorer(references)(estimates, match=match)
