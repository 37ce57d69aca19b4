"""Who may be talking, frame by frame. In a conversation, the model holds the others silent.

That spares their share of the work, and keeps them from taking a little of everyone else.
"""

import numpy as np
from scipy.ndimage import binary_closing, maximum_filter1d, uniform_filter1d

BAND = 120, 3100  # hertz
SYLLABLE, PHRASE = 7, 31  # frames
USUAL = 0.5  # the quantile of a talker's lead, while they lead most, that stands for their speech
PRESENT, LEAST_LEAD = 0.07, 0.005  # a share of that lead, and the least that is more than chance
MARGIN, PAUSE = 15, 9  # frames: a presence is widened to the first, and then gaps are closed


def leads(variances: np.ndarray, traces: np.ndarray, hertz: np.ndarray, count: int) -> np.ndarray:
    """(frames, talkers): by how much each outweighs all the rest together, over the bins.

    One who is silent gets a small share of many slots, but seldom more than half of any.
    """
    band = slice(*np.searchsorted(hertz, BAND))
    powers = variances[..., band] * traces[:, band]
    shares = powers[:, :count] * (2 / powers[:, : count + 1].sum(axis=1, keepdims=True))
    return uniform_filter1d(np.maximum(shares, 1).mean(axis=-1) - 1, SYLLABLE, axis=0)


def usual_leads(lead: np.ndarray) -> np.ndarray:
    """(talkers,), from a stretch in which all of them speak."""
    speaking = (lead == lead.max(axis=1, keepdims=True)) & (lead > LEAST_LEAD)
    return np.array(
        [np.quantile([0, *a[b]], USUAL) for a, b in zip(lead.T, speaking.T, strict=True)]
    )


def presence(lead: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """(frames, talkers) booleans. Someone is always present, to take breaths and echoes."""
    phrases = uniform_filter1d(lead, PHRASE, axis=0)
    present = lead > np.maximum(PRESENT * usual, LEAST_LEAD)
    present[np.arange(len(lead)), phrases.argmax(axis=1)] = True
    present = maximum_filter1d(present, MARGIN, axis=0)
    return present | binary_closing(present, np.ones((PAUSE, 1), bool))
