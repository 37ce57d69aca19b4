"""Choose what to learn from: parts that hold every talker, even one who seldom speaks."""

from collections.abc import Sequence

import numpy as np

from ..checks import Signal
from ..stft import Stft
from ..survey import DROPOUT

EXCERPT_SECONDS = 2.5
N_EXCERPTS = 16
SIGNATURE_BINS = slice(16, 256, 2)  # 250 Hz to 4 kHz, with a 64 ms window


def choose_excerpts(
    mixture: Signal, sample_rate: float, n_sources: int, distinct: Sequence[int]
) -> np.ndarray:
    """(channels, samples): all of a short recording, or excerpts of a long one joined up."""
    length, n_samples = round(EXCERPT_SECONDS * sample_rate), mixture.shape[1]
    if n_samples <= N_EXCERPTS * length:
        return mixture[:, :n_samples]
    stft = Stft.from_seconds(sample_rate, 0.064, 0.032)
    starts = [*range(0, n_samples - length, length), n_samples - length]
    described = [_describe(mixture[:, at : at + length][distinct[:4]], stft) for at in starts]
    signatures, powers = map(np.array, zip(*described, strict=True))
    signatures *= (powers / (powers + 0.03 * powers.mean() + 1e-30))[:, None]  # pauses count little
    chosen = _most_varied(signatures, n_sources + 1)
    return np.hstack([mixture[:, starts[i] : starts[i] + length] for i in sorted(chosen)])


def intact_frames(spectrogram: np.ndarray, distinct: Sequence[int]) -> np.ndarray:
    """Frames in which no channel drops out, if enough are. A dropout would pass for a talker."""
    levels = np.abs(spectrogram[list(distinct), 2::8]).sum(axis=1)
    levels /= levels.mean(axis=1, keepdims=True) + 1e-30
    broken = (levels.min(axis=0) ** 2 < DROPOUT * levels.max(axis=0) ** 2) & (levels.max(0) > 1e-3)
    intact = np.convolve(broken, np.ones(7), "same") == 0  # nor the frames that overlap them
    return intact | (intact.mean() < 0.25)


def _describe(excerpt: np.ndarray, stft: Stft) -> tuple[np.ndarray, float]:
    """Where the sound comes from, as each channel's coherence with the first; and its power."""
    spectrogram = stft.forward(excerpt)[:, SIGNATURE_BINS]
    cross = spectrogram[1:] * spectrogram[0].conj()
    size = np.abs(cross)
    return (cross.sum(axis=-1) / (size.sum(axis=-1) + 1e-30)).ravel(), size.mean()


def _most_varied(signatures: np.ndarray, per_round: int) -> list[int]:
    """In rounds, take the signature that those taken in the round explain least.

    Each round thus visits every direction that sound comes from, however rare.
    """
    chosen: list[int] = []
    while len(chosen) < N_EXCERPTS:
        residuals = signatures.copy()
        for _ in range(min(per_round, N_EXCERPTS - len(chosen))):
            norms = np.linalg.norm(residuals, axis=1)
            norms[chosen] = -1
            chosen.append(int(norms.argmax()))
            direction = residuals[chosen[-1]] / (norms.max() + 1e-30)
            residuals -= np.outer(residuals @ direction.conj(), direction)
    return chosen
