"""Outputs that were separated elsewhere, read back as a method's."""

import re
from pathlib import Path

import numpy as np
import scipy.fft

from ...metrics.bss_eval import TAPS
from ...vectors import unit
from ..scenes import Scene
from ..scenes.audio import header, read
from ..scenes.layouts import Files, matching
from ..support.versions import file_digest

NOT_OUTPUTS = re.compile(r"(^|_)(mix|mixture|residual)$")  # what tools write beside them
MAX_SHORTFALL = 0.3  # seconds: an STFT without padding drops up to a window, and no more


def files(scene: Scene, *, path: Path, pattern: str = "{name}/*;{name}_*;{name}") -> np.ndarray:
    """Outputs made elsewhere for the scenes of room=recorded, in any order and at any gain."""
    if scene.recording is None:
        raise ValueError("method=files needs room=recorded: export scenes with `bss inspect --all`")
    name, (n_channels, n_samples) = scene.recording.name, scene.mixture.shape
    choices = (_outputs(path, each, scene.recording) for each in pattern.split(";"))
    found = next(filter(None, choices), [])
    outputs, longest = [], n_samples + round(MAX_SHORTFALL * scene.sample_rate)  # they may be late
    for file in found:
        if header(file).duration < n_samples / scene.sample_rate - MAX_SHORTFALL:
            raise ValueError(f"{file} has {header(file).duration:g} s, less than its mixture")
        signals = read(file, scene.sample_rate)[:, :longest]
        if len(found) > 1 and len(signals) > 1:  # an image; a lone file has a channel per talker
            if len(signals) != n_channels:
                raise ValueError(f"{file} must have 1 channel, or the mixture's {n_channels}")
            signals = signals[[scene.reference]]
        if not np.isfinite(signals).all():
            raise ValueError(f"{file} holds NaN or infinite samples")
        outputs += list(np.pad(signals, ((0, 0), (0, longest - signals.shape[1]))))
    if not outputs:
        example = pattern.split(";")[0].replace("{name}", name)
        raise ValueError(f"{path} has no outputs such as {example}: see method.pattern")
    return np.array(outputs) / scene.peak


def _outputs(folder: Path, pattern: str, recording: Files) -> list[Path]:
    """Never its references, which may lie beside them, nor another recording's outputs."""
    found = [p for p in matching(folder, pattern, recording.name) if not NOT_OUTPUTS.search(p.stem)]
    others = {
        path
        for name in recording.longer_names
        for each in (pattern, "{name}")
        for path in matching(folder, each, name)
    }
    truth = {(path.name, file_digest(path)) for parts in recording.images for path in parts}
    return [p for p in found if p not in others and (p.name, file_digest(p)) not in truth]


def realigned(outputs: np.ndarray, scene: Scene) -> tuple[np.ndarray, float]:
    """The outputs at the scene's length and without a delay that they share, and its seconds.

    One that BSS Eval's filters can take up is left, as it may be the room's own.
    """
    reach, length = round(MAX_SHORTFALL * scene.sample_rate), scene.mixture.shape[1]
    size = scipy.fft.next_fast_len(length + 2 * reach, real=True)
    spectra = scipy.fft.rfft(unit(scene.references, 1), size).conj()
    strengths = sum(
        (scipy.fft.irfft(scipy.fft.rfft(output, size) * spectra, size) ** 2).max(axis=0)
        for output in unit(outputs, 1)
    )
    lags = np.r_[0 : reach + 1, -reach:0]
    lag = int(lags[np.take(strengths, lags).argmax()])
    lag = 0 if 0 <= lag < TAPS // 2 else lag
    padded = np.pad(outputs, ((0, 0), (reach, reach)))
    return padded[:, reach + lag :][:, :length], lag / scene.sample_rate


files.reads_outputs_from = ("path",)  # type: ignore[attr-defined]
