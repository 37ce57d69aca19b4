"""A talker who has been given two classes, as when the count is too high, still gets one output."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..align.regional import standardised

BAND = 120, 3000  # hertz
# The correlation of two outputs' envelopes. Different talkers stay under 0.35, unless they leak
# badly into each other. So the census too must find the count high.
ONE_TALKER = 0.45
LEAST_FRAMES = 60  # in under two seconds, two talkers may well rise and fall together


def owners_of_twins(outputs: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(talkers,): where each of these (talkers, bins, frames) belongs. Twins get one number."""
    if outputs.shape[-1] < LEAST_FRAMES:
        return np.arange(len(outputs))
    band = outputs[:, slice(*np.searchsorted(frequencies, BAND))]
    envelopes = standardised(np.sqrt(np.abs(band))).reshape(len(outputs), -1)
    correlations = np.einsum("is,js->ij", envelopes, envelopes) / band.shape[1]
    return connected_components(correlations > ONE_TALKER)[1]
