"""The data of Figures 2 to 4: one separation seen from inside, kept small."""

import numpy as np

from ...align import find_permutations, permute, posterior
from ...align.diagnostics import permutation_errors
from ...align.regional import standardised
from ...masks import binary_masks
from ..cell import Cell, Row
from ..scenes import Scene
from ..trials.trial import first_stage

RANGE = 70  # dB that a spectrogram shows
BAND = 500, 2000  # hertz; the two bins of Figures 3 and 4 lie in it
GAP = 400  # hertz between the two, at least
PRINTED = [  # the matrices of section 4, for envelopes and for posteriors
    [[0.01, 0.07, -0.10], [-0.09, 0.10, -0.15], [-0.07, -0.07, 0.44]],
    [[0.51, -0.20, -0.29], [-0.25, 0.46, -0.23], [-0.28, -0.28, 0.55]],
]


def correlations(cell: Cell, scene: Scene) -> Row:
    """For the claim of section 4."""
    return first_stage(cell, scene).correlations


def compute(cell: Cell, scene: Scene) -> Row:
    """Spectrograms in whole dB above the floor, classes, and the sequences of two bins.

    Later combinations give only their `correlations`.
    """
    stage = first_stage(cell, scene)
    if cell.settings["combination"]:
        return stage.correlations
    bins = stage.bins
    assert bins.truth is not None
    permutations = find_permutations(posterior, bins)
    order = permutation_errors(permutations, stage.optimal, stage.energies).matching
    envelopes = permute(np.abs(bins.separated()), stage.optimal)
    posteriors = permute(bins.posteriors, stage.optimal)
    pair, medians, rarity = _nearest_pair(bins.frequencies, envelopes, posteriors)
    floor = np.abs(bins.spectrogram).max() / 10 ** (RANGE / 20)
    return stage.correlations | {
        "medians": medians,
        "rarity": np.array([rarity]),
        "sources": _levels(bins.truth, floor),
        "mixtures": _levels(np.asarray(bins.spectrogram)[:2], floor),
        "classes": binary_masks(bins.posteriors).argmax(axis=0).astype(np.uint8),
        "permutations": permutations[order].astype(np.uint8),
        "times": stage.stft.times(envelopes.shape[-1], scene.sample_rate),
        "frequencies": bins.frequencies,
        "pair": pair,
        "envelopes": envelopes[:, pair],
        "posteriors": posteriors[:, pair],
    }


def _nearest_pair(
    frequencies: np.ndarray, envelopes: np.ndarray, posteriors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The two bins whose matrices are nearest the paper's, and how typical they are.

    That is the median same-source coefficient of all candidates, for envelopes and for posteriors,
    and the share of candidates whose posteriors correlate at least as well as the chosen ones.
    """
    bins = np.flatnonzero((frequencies >= BAND[0]) & (frequencies <= BAND[1]))
    first, second = np.nonzero(frequencies[bins] - frequencies[bins, None] >= GAP)
    standard = np.array([standardised(each[:, bins]) for each in (envelopes, posteriors)])
    rho = np.einsum("kift,kjgt->fgkij", standard, standard, optimize=True)[first, second]
    best = ((rho - PRINTED) ** 2).sum(axis=(1, 2, 3)).argmin()
    same = np.einsum("pkii->pk", rho) / len(envelopes)
    rarity = float((same[:, 1] >= same[best, 1]).mean())
    return bins[[first[best], second[best]]], np.median(same, axis=0), rarity


def _levels(spectrogram: np.ndarray, floor: float) -> np.ndarray:
    return np.rint(20 * np.log10(np.maximum(np.abs(spectrogram) / floor, 1))).astype(np.uint8)
