"""The audio that a sweep keeps of a few scenes."""

import io

import numpy as np
import soundfile

from ..cell import Cell, Row
from ..scenes import Scene

HEADROOM = 0.7  # an output may peak above the mixture
BLOCK = 1 << 15  # libsndfile's Vorbis encoder overflows the stack on long writes


def originals(cell: Cell, scene: Scene) -> Row:
    """The mixture and the true sources, at the reference microphone."""
    return {"audio": np.vstack([scene.mixture[scene.reference], scene.references])}


def encode(signal: np.ndarray, sample_rate: int) -> np.ndarray:
    """The bytes of an Ogg Vorbis file. All signals get the same gain, so levels can be compared."""
    buffer, signal = io.BytesIO(), np.clip(HEADROOM * signal, -1, 1)
    with soundfile.SoundFile(buffer, "w", sample_rate, 1, format="OGG") as file:
        for start in range(0, len(signal), BLOCK):
            file.write(signal[start : start + BLOCK])
    return np.frombuffer(buffer.getvalue(), np.uint8)
