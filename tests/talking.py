"""A simulated conversation, with its true turns."""

from functools import cache

import numpy as np
from classic_scenes import reverberant, speech
from conftest import RATE
from scipy.ndimage import binary_closing, find_objects, label

SQUARE = 0.07 * np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


@cache
def conversation(count):
    """Images, mixture and true turns. Each talker speaks twice for 3 s, the last one first.

    As is usual, a turn is where the dry speech is within 30 dB of loud, with pauses to 0.3 s.
    """
    voices, dry, turns = speech(count, 5, 6, RATE), np.zeros((count, (6 * count + 1) * RATE)), []
    for turn in range(2 * count):
        k, start = -(turn + 1) % count, 0.3 + 2.9 * turn
        at = round(start * RATE)
        dry[k, at : at + 3 * RATE] = voices[k].reshape(2, -1)[turn // count]
    for k, row in enumerate(np.square(dry).reshape(count, -1, RATE // 100).sum(axis=-1)):
        loud = binary_closing(row > np.quantile(row[row > 0], 0.95) / 1000, np.ones(30))
        turns += [(k, at.start / 100, at.stop / 100) for (at,) in find_objects(label(loud)[0])]
    images = reverberant(dry, SQUARE, 20 + 360 * np.arange(count) / count, 0.25, RATE)
    return images, with_hiss(images.sum(axis=0), 30), turns


def with_hiss(mixture, snr):
    noise = np.random.default_rng(0).standard_normal(mixture.shape)
    return mixture + noise * mixture.std() * 10 ** (-snr / 20)
