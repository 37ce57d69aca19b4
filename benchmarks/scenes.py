"""Scenes of any size from the bundled speech, in the paper's room at 1 m and 300 ms."""

from importlib import resources
from pathlib import Path

import numpy as np
import soundfile
import soxr
from bss.experiments.scenes.shoebox import Shoebox
from bss.experiments.sweep.grid import Grid
from bss.experiments.sweep.study import Study
from scipy.signal import oaconvolve

from .cases import Size

TURN, OVERLAP = 5.0, 0.2  # seconds, and the share of it that the next talker overlaps
LONGEST_WITH_IMAGES = 60  # seconds; longer scenes keep only the first channel of each image


def write(size: Size, folder: Path) -> None:
    """mix.wav, image_1.wav, ... and geometry.npz."""
    given = {"sample_rate": size.sample_rate, "room.rt60": 0.3, "room.distance": 1.0}
    given |= {"talkers.count": size.sources, "array.microphones": size.microphones}
    room = Shoebox(Grid(Study(given)).points()[0].settings | {"combination": 0})
    talkers = sorted(Path(str(resources.files("bss.data") / "speech")).glob("*.flac"))
    order = np.random.default_rng(size.draw).permutation(len(talkers))
    n_samples = size.seconds * size.sample_rate
    mixture = np.zeros((size.microphones, n_samples), np.float32)
    folder.mkdir()
    for k, responses in enumerate(room.responses(None)):
        speech = soxr.resample(
            *soundfile.read(talkers[order[k]], dtype="float32"), size.sample_rate
        )
        dry = np.resize(speech[: len(speech) - 1000 * k] / speech.std(), n_samples)  # in loops
        if size.in_turns:
            place = (np.arange(n_samples) / size.sample_rate / TURN - k) % size.sources
            dry *= place < 1 + OVERLAP
        image = 0.02 * np.array([oaconvolve(dry, path)[:n_samples] for path in responses])
        mixture += image
        kept = image if size.seconds <= LONGEST_WITH_IMAGES else image[:1]
        soundfile.write(folder / f"image_{k + 1}.wav", kept.T, size.sample_rate, "FLOAT")
    if size.in_turns:
        mixture += 0.03 * mixture.std() * np.random.default_rng(0).standard_normal(mixture.shape)
    soundfile.write(folder / "mix.wav", mixture.T, size.sample_rate, "FLOAT")
    np.savez(folder / "geometry.npz", microphones=room.microphones, directions=room.directions)
