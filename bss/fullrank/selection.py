"""The choice between starts: each gets a brief fit in one band, and the likeliest is kept."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..compiled.threads import map_threads
from ..sampling import spread
from ..spatial import SEGMENT_FRAMES, bins_in
from .directions import Directions
from .learning import RESTART_ROUNDS, classified, fit_bins
from .observations import Observations
from .options import Options
from .pooling import band_means
from .refinement import Start
from .splitting import splits
from .starts import TIE, from_directions, from_labels, from_two_stages

TRIAL_BAND, TRIAL_ITERATIONS = (330, 990), 7  # where, in hertz, and how long starts are compared
# Nats per time-frequency bin. A class that models no talker, but echoes or a noise, adds about 0.1.
CLEAR_GAIN = 0.2
SAMPLE_FRAMES = 320  # 10 s, on which a start from labels meets its rival


class Trial(NamedTuple):
    score: float
    """The log-likelihood, less the start's handicap."""
    start: Start
    shares: np.ndarray
    """(frames, classes, bands): of the power, as the fit has it."""


def choose_start(
    data: Observations, count: int, directions: Directions | None, options: Options, seed: int
) -> tuple[Start, bool]:
    """The likeliest start of `count` classes, and whether that was in doubt."""
    if data.labels is not None:
        labelled = from_labels(data, data.labels)
        if _labels_hold(data, labelled, options, seed):
            return labelled, False
    if data.is_diffuse:  # a direct path may fit the trial's band by chance, and then no other
        options = replace(options, delays=False, splits=False)
    rivals = from_two_stages(data, count, options, seed)
    onsets = [from_directions(data, directions)] if directions and options.delays else []
    trials = _ranked(data, [*onsets, *islice(rivals, 2)], options)
    if len(trials) > 1 and _agree(*trials[:2]):
        return trials[0].start, False
    trials = _ranked(data, rivals, options, trials)
    if options.splits and count > 2:  # one talker with two classes, and two who share one
        # Splits go on from the best trial, which alone gains about 0.15. So they must gain clearly.
        start = _sharpened(trials[0])._replace(handicap=trials[0].start.handicap + CLEAR_GAIN)
        classes = classified(data, start, data.n_speech_bins, RESTART_ROUNDS)
        trials = _ranked(data, splits(data.z, data.frequencies, start, classes), options, trials)
    return _sharpened(trials[0]), True


def is_needed(data: Observations, start: Start, options: Options, place: int) -> bool:
    """Whether the model is clearly likelier with this class than without."""
    whole = start.covariances, start.activity
    starts = Start(*whole), Start(np.delete(whole[0], place, 1), np.delete(whole[1], place, 1))
    with_it, without = map_threads(partial(_try, data, options), starts)
    return with_it.score - without.score > CLEAR_GAIN


def _agree(best: Trial, second: Trial) -> bool:
    """Whether they end about as likely, both with their handicaps and without."""
    return best.score - second.score + max(0, best.start.handicap - second.start.handicap) < TIE


def _labels_hold(data: Observations, labelled: Start, options: Options, seed: int) -> bool:
    """Unless the bin-wise start is clearly likelier. Such recordings are long: a sample decides."""
    n_frames = data.z.shape[-1]
    blocks = spread(range(0, n_frames, SEGMENT_FRAMES), SAMPLE_FRAMES // SEGMENT_FRAMES)
    frames = np.flatnonzero(np.isin(np.arange(n_frames) // SEGMENT_FRAMES * SEGMENT_FRAMES, blocks))
    sample, ours = data.within(frames), Start(labelled.covariances, labelled.activity[frames])
    rival = next(from_two_stages(sample, ours.activity.shape[1], options, seed))
    trials = map_threads(partial(_try, sample, options), [ours, rival])
    return trials[1].score - trials[0].score < CLEAR_GAIN


def _ranked(
    data: Observations, starts: Iterable[Start], options: Options, earlier: Iterable[Trial] = ()
) -> list[Trial]:
    trials = map_threads(partial(_try, data, options), starts)
    return sorted([*earlier, *trials], key=lambda trial: -trial.score)


def _try(data: Observations, options: Options, start: Start) -> Trial:
    """Bins that begin without knowing who speaks when go astray. So the start learns that too."""
    if options.rounds:
        posteriors = classified(data, start, data.n_speech_bins, options.rounds).posteriors
        hertz = data.frequencies[: data.n_speech_bins]
        start = start._replace(activity=band_means(posteriors, hertz))
    band = bins_in(data.frequencies, TRIAL_BAND)
    fit = fit_bins(data, start, band, replace(options, iterations=TRIAL_ITERATIONS))
    powers = (fit.variances * fit.parameters.traces())[:, : fit.parameters.n_classes]
    shares = band_means(powers / powers.sum(axis=1, keepdims=True), fit.parameters.frequencies)
    return Trial(fit.log_likelihood - start.handicap, start, shares)


def _sharpened(trial: Trial) -> Start:
    """With the trial's own word on who speaks when, for its two bands and the one below."""
    lowest = trial.shares[..., [0, 0, 1]] * np.sqrt(
        trial.start.activity[..., :3] + np.float32(1e-6)
    )
    lowest /= lowest.sum(axis=1, keepdims=True)
    return trial.start._replace(activity=np.dstack([lowest, trial.start.activity[..., 3:]]))
