"""The data of Figures 2 to 4: one separation seen from inside, kept small."""

from itertools import combinations

import numpy as np

from ...align import find_permutations, permute, posterior
from ...align.diagnostics import permutation_errors
from ...align.regional import standardised
from ...masks import binary_masks
from ..cell import Cell, Row
from ..scenes import Scene
from ..trials.trial import first_stage

RANGE = 70  # dB that a spectrogram shows
CANDIDATES = np.arange(500, 2001, 50)  # hertz; the two bins of Figures 3 and 4 are among these
GAP = 400  # hertz between the two, at least


def compute(cell: Cell, scene: Scene) -> Row:
    """Spectrograms in whole dB above the floor, classes, and the sequences of two bins."""
    stage = first_stage(cell, scene)
    bins = stage.bins
    assert bins.truth is not None
    permutations = find_permutations(posterior, bins)
    order = permutation_errors(permutations, stage.optimal, stage.energies).matching
    envelopes = permute(np.abs(bins.separated()), stage.optimal)
    posteriors = permute(bins.posteriors, stage.optimal)
    pair = _typical_pair(bins.frequencies, envelopes, posteriors)
    floor = np.abs(bins.spectrogram).max() / 10 ** (RANGE / 20)
    return {
        "sources": _levels(bins.truth, floor),
        "mixtures": _levels(bins.spectrogram[:2], floor),
        "classes": binary_masks(bins.posteriors).argmax(axis=0).astype(np.uint8),
        "permutations": permutations[order].astype(np.uint8),
        "times": stage.stft.times(envelopes.shape[-1], scene.sample_rate),
        "frequencies": bins.frequencies,
        "pair": pair,
        "envelopes": envelopes[:, pair],
        "posteriors": posteriors[:, pair],
    }


def _typical_pair(
    frequencies: np.ndarray, envelopes: np.ndarray, posteriors: np.ndarray
) -> np.ndarray:
    """The two bins whose same-source correlations lie nearest the medians of all candidates."""
    bins = np.unique(np.abs(frequencies - CANDIDATES[:, None]).argmin(axis=1))
    pairs = [(f, g) for f, g in combinations(bins, 2) if frequencies[g] - frequencies[f] >= GAP]
    first, second = np.transpose(pairs)
    distance = np.zeros(len(pairs))
    for sequences in map(standardised, (envelopes, posteriors)):
        rho = np.einsum("kpt,kpt->p", sequences[:, first], sequences[:, second])
        distance += np.abs(rho - np.median(rho))
    return np.array(pairs[distance.argmin()])


def _levels(spectrogram: np.ndarray, floor: float) -> np.ndarray:
    return np.rint(20 * np.log10(np.maximum(np.abs(spectrogram) / floor, 1))).astype(np.uint8)
