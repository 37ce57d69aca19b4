"""Outputs that were separated elsewhere, read back as a method's."""

import re
from pathlib import Path

import numpy as np

from ..scenes import Scene
from ..scenes.audio import header, read
from ..scenes.layouts import matching

NOT_OUTPUTS = re.compile(r"(^|_)(mix|mixture|residual)$")  # what tools write beside them
MAX_SHORTFALL = 0.3  # seconds: an STFT without padding drops up to a window, and no more


def files(scene: Scene, *, path: Path, pattern: str = "{name}/*;{name}_*;{name}") -> np.ndarray:
    """Outputs made elsewhere for the scenes of room=recorded, in any order and at any gain."""
    if "recording" not in scene.facts:
        raise ValueError("method=files needs room=recorded: export scenes with `bss inspect --all`")
    name, (n_channels, n_samples) = scene.facts["recording"], scene.mixture.shape
    choices = (matching(path, each, name) for each in pattern.split(";"))
    found = next(
        filter(None, ([p for p in c if not NOT_OUTPUTS.search(p.stem)] for c in choices)), []
    )
    outputs = []
    for file in found:
        if header(file).duration < n_samples / scene.sample_rate - MAX_SHORTFALL:
            raise ValueError(f"{file} has {header(file).duration:g} s, less than its mixture")
        signals = read(file, scene.sample_rate)[:, :n_samples]
        if len(found) > 1 and len(signals) > 1:  # an image; a lone file has a channel per talker
            if len(signals) != n_channels:
                raise ValueError(f"{file} must have 1 channel, or the mixture's {n_channels}")
            signals = signals[[scene.reference]]
        if not np.isfinite(signals).all():
            raise ValueError(f"{file} holds NaN or infinite samples")
        outputs += list(np.pad(signals, ((0, 0), (0, n_samples - signals.shape[1]))))
    if not outputs:
        example = pattern.split(";")[0].replace("{name}", name)
        raise ValueError(f"{path} has no outputs such as {example}: see method.pattern")
    return np.array(outputs) / scene.peak


files.reads_outputs_from = ("path",)  # type: ignore[attr-defined]
