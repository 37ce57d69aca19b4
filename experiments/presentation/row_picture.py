"""One rebuilt row: each talker's true spectrogram, output, mask and permutation errors."""

import numpy as np
from matplotlib.figure import Figure

from ...stft import Stft
lazy from ..rebuilding import Rebuilt

RANGE = 60  # dB


def draw_row(rebuilt: Rebuilt) -> Figure:
    scene, masks, errors = rebuilt.scene, rebuilt.separation.masks, rebuilt.permutation_errors
    stft, top = Stft.from_seconds(scene.sample_rate, 0.048, 0.012), scene.sample_rate / 2000
    levels = 20 * np.log10(
        np.abs(stft.forward(np.stack([scene.references, rebuilt.outputs[: scene.n_sources]])))
        + 1e-9
    )
    look = {"cmap": "magma", "vmin": levels.max() - RANGE, "vmax": levels.max()}
    columns = [("True source", levels[0], look), ("Output", levels[1], look)]
    if masks is not None and len(masks) == scene.n_sources:
        order = [
            np.abs(rebuilt.separation.sources - y).sum(axis=1).argmin() for y in rebuilt.outputs
        ]
        columns.append(
            ("Mask", masks[order].astype(float), {"cmap": "Greys", "vmin": 0, "vmax": 1})
        )
    figure = Figure(figsize=(4 * len(columns), 0.6 + 1.8 * scene.n_sources), layout="constrained")
    axes = figure.subplots(scene.n_sources, len(columns), sharex=True, sharey=True, squeeze=False)
    extent = (0, scene.mixture.shape[1] / scene.sample_rate, 0, top)
    for column, (title, pictures, style) in zip(axes.T, columns, strict=True):
        for k, (axis, picture) in enumerate(zip(column, pictures, strict=True), 1):
            axis.imshow(picture, origin="lower", aspect="auto", extent=extent, **style)
            axis.set_title(f"{title} {k}")
        column[-1].set_xlabel("Time (s)")
    for k, row in enumerate(axes):
        row[0].set_ylabel("Frequency (kHz)")
        if errors is not None:
            wrong = np.linspace(0, top, errors.shape[1])[errors[k]]
            row[1].hlines(wrong, 0, 0.03 * extent[1], color="cyan", linewidth=0.6)
            row[1].set_title(f"Output {k + 1} (cyan: misplaced bins)")
    return figure
