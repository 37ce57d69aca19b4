"""Intelligibility and quality, by the packages pystoi and pesq. Signals are matched already."""

import numpy as np
import soxr

try:
    import pesq as itu
    import pystoi
except ImportError as error:
    raise ValueError("STOI and PESQ need two more packages: pip install pystoi pesq") from error


def stoi(references: np.ndarray, estimates: np.ndarray, sample_rate: int) -> list[float]:
    """Short-time objective intelligibility (Taal et al. 2011), from 0 to 1."""
    return [pystoi.stoi(*pair, sample_rate) for pair in zip(references, estimates, strict=True)]


def estoi(references: np.ndarray, estimates: np.ndarray, sample_rate: int) -> list[float]:
    """Extended STOI (Jensen and Taal 2016), which suits competing speech better."""
    pairs = zip(references, estimates, strict=True)
    return [pystoi.stoi(*pair, sample_rate, extended=True) for pair in pairs]


def pesq(
    references: np.ndarray, estimates: np.ndarray, sample_rate: int, wideband: bool = False
) -> list[float]:
    """Speech quality by ITU-T P.862, from about 1 to 4.5."""
    rate = 16000 if wideband or sample_rate > 8000 else 8000  # the only two that it defines
    resampled = (soxr.resample(each.T, sample_rate, rate).T for each in (references, estimates))
    mode = "wb" if wideband else "nb"
    return [itu.pesq(rate, *pair, mode) for pair in zip(*resampled, strict=True)]
