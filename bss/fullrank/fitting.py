"""`fit`: from a spectrogram and a census to a `Model`, by way of the likeliest start."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from ..compiled.threads import map_threads
from .census import Census
from .direct_path import starting_covariances
from .learning import RESTART_ROUNDS, Data, classified, from_solos, from_start, prepare
from .model import Model
from .noise import sounding_frames
from .options import Options
from .pooling import band_means
from .refinement import Start
from .splitting import splits
from .start import guesses, two_stage_centroids

WINDOW, HOP = 0.096, 0.032
MAX_AT_ONCE = 4  # talkers who take turns need no more dimensions than this
SPLIT_ROUNDS = 2  # a split that wins is split again
LONGER_IF_SPLIT = 1.7  # times the iterations: talkers in one direction are slow to part
TRIAL_BAND, TRIAL_ITERATIONS = (330, 990), 7  # where, in hertz, and how long starts are compared


def fit(
    spectrogram: np.ndarray,
    frequencies: np.ndarray,
    distinct: Sequence[int],
    census: Census,
    alone: np.ndarray | None,
    options: Options,
    seed: int,
) -> Model:
    """Fit a (channels, bins, frames) spectrogram. `alone` is the census's, frame by frame."""
    frames, count = sounding_frames(spectrogram), len(census.owners)
    spectrogram, frequencies = spectrogram[:, :-1, frames], frequencies[:-1]  # the top bin is empty
    in_turns = alone is not None and bool(alone[:, frames].any(axis=1).all())
    at_once = min(count, MAX_AT_ONCE) if in_turns else count
    data = prepare(spectrogram, frequencies, distinct, at_once, options)
    if alone is not None and in_turns:
        model = from_solos(data, alone[:, frames], options)
    else:
        low = slice(data.n_speech_bins if options.delays else None)
        known = spectrogram[list(distinct), low], data.audible[low], frequencies, count, seed
        paths = guesses(*known, census.delays) if options.delays else two_stage_centroids(*known)
        shapes = [starting_covariances(each, data.subspace, distinct) for each in paths]
        start, was_split = _likeliest(data, shapes, options)
        if was_split:
            options = replace(options, iterations=round(LONGER_IF_SPLIT * options.iterations))
        model = from_start(data, start, slice(None), options)
    return replace(model, frames=frames, owned=np.arange(census.count)[:, None] == census.owners)


def _likeliest(data: Data, shapes: list[np.ndarray], options: Options) -> tuple[Start, bool]:
    """The start, and whether it is a split.

    Several guesses mean doubt. Then each is tried, and so are splits of the best one.
    """
    band = slice(*np.searchsorted(data.frequencies, TRIAL_BAND))
    brief = replace(options, iterations=TRIAL_ITERATIONS)

    def tried(start: Start) -> tuple[float, Start]:
        start = _with_activity(data, start, options.rounds)
        is_needed = len(shapes) > 1
        return from_start(data, start, band, brief).log_likelihood if is_needed else 0.0, start

    count = shapes[0].shape[1]
    even = np.full((data.z.shape[-1], count, 1), 1 / count, np.float32)

    def likeliest(starts: Iterable[Start]) -> tuple[float, Start]:
        return max(map_threads(tried, starts), key=itemgetter(0))

    best = guessed = likeliest(Start(each, even) for each in shapes)
    for _ in range(SPLIT_ROUNDS if len(shapes) > 1 and count > 1 and options.splits else 0):
        classes = classified(data, best[1], data.n_speech_bins, RESTART_ROUNDS)
        rival = likeliest(splits(data.z, data.frequencies, best[1], classes))
        if not rival[0] > best[0]:
            break
        best = rival
    return best[1], best is not guessed


def _with_activity(data: Data, start: Start, rounds: int) -> Start:
    """Bins that begin without knowing who speaks when go astray, so they will begin again."""
    if not rounds:
        return start
    posteriors = classified(data, start, data.n_speech_bins, rounds).posteriors
    return replace(start, activity=band_means(posteriors, data.frequencies[: data.n_speech_bins]))
