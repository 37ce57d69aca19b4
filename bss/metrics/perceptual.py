"""Intelligibility and quality, by the packages pystoi and pesq. Signals are matched already."""

import math
import warnings

import numpy as np
import soxr

from ..task import NotApplicable

try:
    import pesq as itu
    import pystoi
except ImportError as error:
    raise ValueError("STOI and PESQ need two more packages: pip install pystoi pesq") from error

# pesq overruns its table of 50 utterances. Each takes 0.2 s, and nearly as much pause.
PESQ_SECONDS = 18
PESQ_FLOOR = 1.0  # the bottom of its scale, which a silent output gets


def stoi(references: np.ndarray, estimates: np.ndarray, sample_rate: int) -> list[float]:
    """Short-time objective intelligibility (Taal et al. 2011), from 0 to 1."""
    return _intelligibility(references, estimates, sample_rate, extended=False)


def estoi(references: np.ndarray, estimates: np.ndarray, sample_rate: int) -> list[float]:
    """Extended STOI (Jensen and Taal 2016), which suits competing speech better."""
    return _intelligibility(references, estimates, sample_rate, extended=True)


def pesq(
    references: np.ndarray, estimates: np.ndarray, sample_rate: int, wideband: bool = False
) -> list[float]:
    """Speech quality by ITU-T P.862, from about 1 to 4.5."""
    rate = 16000 if wideband or sample_rate > 8000 else 8000  # the only two that it defines
    resampled = (soxr.resample(each.T, sample_rate, rate).T for each in (references, estimates))
    pairs = zip(*resampled, strict=True)
    return [_quality(np.array(pair), rate, "wb" if wideband else "nb") for pair in pairs]


def _intelligibility(
    references: np.ndarray, estimates: np.ndarray, sample_rate: int, extended: bool
) -> list[float]:
    pairs = zip(references, estimates, strict=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Not enough STFT frames")  # it would return a placeholder
        try:
            return [pystoi.stoi(*pair, sample_rate, extended) for pair in pairs]
        except RuntimeWarning:
            raise NotApplicable("STOI needs over 0.4 s of speech from each talker") from None


def _quality(pair: np.ndarray, rate: int, mode: str) -> float:
    """The mean over equal pieces, each weighted by the energy of its reference."""
    scores, weights = [], []
    count = math.ceil(pair.shape[1] / (PESQ_SECONDS * rate))
    for reference, estimate in np.array_split(pair, count, axis=1):
        if not reference.any():
            continue
        try:
            scores.append(itu.pesq(rate, reference, estimate, mode))
        except itu.NoUtterancesError, itu.BufferTooShortError:
            continue
        except ValueError:  # it divides by the estimate's power, and cannot round the NaN
            scores.append(PESQ_FLOOR)
        weights.append(reference @ reference)
    if not scores:
        raise NotApplicable("PESQ finds no utterance of a talker: use a longer scene")
    return float(np.average(scores, weights=weights))
