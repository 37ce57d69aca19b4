"""The default method, step by step. docs/default-method.md has the same steps in a table."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..checks import SOURCES
from ..recording import Recording
from ..turns import Levels, Turn, measure_levels
from .calibration import Calibrated, calibrate
from .counting import Count, count_classes, single_talker_segments
from .excerpts import Excerpts, Frames, choose_excerpts
from .inference import Activity, Fit, infer, wiener_filter
from .labels import Labels, label_classes, without_channels_that_miss_a_talker
from .learning import fit_model
from .merging import owners_by_likeness, owners_by_turns
from .observations import whiten
from .options import Options
from .parameters import NOBODY, Parameters, Talkers, by_owner
from .references import choose_references
from .selection import choose_start, is_needed
from .stream import Filter, Stream, Stretch, output_channels, stretches
from .subspace import Subspace, covariance_of

FILTERING_COST = 0.18  # of learning's, for each second, so that the progress bar moves evenly


@dataclass(frozen=True)
class Learnt:
    """The model of the excerpts."""

    signal: Calibrated
    frames: Frames
    parameters: Parameters
    activity: Activity
    outputs: np.ndarray
    """(classes, bins, frames), at the reference channel."""
    owners: np.ndarray
    doubt: str | None

    @property
    def n_talkers(self) -> int:
        return int(self.owners.max()) + 1


def stream(
    recording: Recording,
    count: int | None,
    turns: list[Turn] | None,
    seed: int,
    options: Options,
    progress: Callable[[float], object] = lambda share: None,
) -> Stream:
    """Learn the talkers now, and separate them as the stream is read."""
    speakers = Labels.of_turns(turns, count, recording) if turns and count else None
    learnt = learn(calibrate(recording), count, speakers, seed, options)
    recording, count = learnt.signal.recording, count or learnt.n_talkers
    if n_silent := count - len(set(learnt.owners) - {NOBODY}):
        logging.getLogger("bss").warning(
            "fewer seem to talk: %d of the outputs stay silent", n_silent
        )
    talkers, parts = _separate(recording, learnt, count, speakers)
    done = learnt.frames.n_samples / (learnt.frames.n_samples + FILTERING_COST * recording.shape[1])
    progress(done)
    return Stream(recording, talkers, parts, turns is None, lambda x: progress((1 - done) * x))


def learn(
    signal: Calibrated, count: int | None, speakers: Labels | None, seed: int, options: Options
) -> Learnt:
    """Count, propose starts, fit the likeliest, and give the classes to talkers."""
    signal, excerpts, classes = _survey(signal, count, speakers)
    frames = Frames.of(signal, excerpts)
    data = whiten(frames, signal, classes, options.noise)
    start, was_in_doubt = choose_start(data, classes.n_classes, classes.directions, options, seed)
    fit = fit_model(data, start, options, longer=was_in_doubt)
    parameters, activity = _for_all_channels_and_frames(fit, frames, signal)
    outputs = wiener_filter(parameters, activity, frames.spectrogram, signal.channels[:1])[:, 0]
    if speakers:
        owners = owners_by_turns(fit, speakers.at(frames.centres[frames.intact]))
    else:
        needed = partial(is_needed, data, start, options)
        owners = owners_by_likeness(fit, outputs, classes.groups, count, needed)
    doubt = classes.doubt_about(count or owners.max() + 1)
    learnt = Learnt(signal, frames, parameters, activity, outputs, owners, doubt)
    if speakers or NOBODY not in owners or learnt.n_talkers == count:
        return learnt
    count = learnt.n_talkers  # the spare class took a part of the others, so they start again
    del frames, data, start, fit, parameters, activity, outputs, learnt
    return learn(signal, count, None, seed, options)


def _survey(
    signal: Calibrated, count: int | None, speakers: Labels | None
) -> tuple[Calibrated, Excerpts, Count]:
    """The channels to use, the excerpts to learn from, and the classes to fit."""
    segments = single_talker_segments(signal.steady(), wanted=0 if speakers else count or 0)
    labels = Labels(segments.alone, segments.length)
    if speakers:
        groups = Labels(segments.purest()[: SOURCES[-1]], segments.length)
        labels = label_classes(speakers, groups, signal.sample_rate)
    signal = without_channels_that_miss_a_talker(signal, labels)
    excerpts = choose_excerpts(signal, labels, segments.speech)
    if speakers:
        return signal, excerpts, Count(len(labels.active), labels)
    return signal, excerpts, count_classes(signal, segments, excerpts, count)


def _for_all_channels_and_frames(
    fit: Fit, frames: Frames, signal: Calibrated
) -> tuple[Parameters, Activity]:
    """The fit knows only the calibrated channels, and the frames in which all of them sound."""
    whitening = fit.parameters.subspace.whitening @ signal.selection()
    subspace = Subspace.of(covariance_of(frames.intact_spectrogram()), whitening)
    parameters = replace(fit.parameters, subspace=subspace)
    if frames.intact.all():
        return parameters, Activity(fit.variances, np.ones(frames.spectrogram.shape[::2], bool))
    activity = infer(parameters, frames.spectrogram, signal.recording.present(frames.centres))
    activity.variances[frames.intact, : fit.variances.shape[1]] = fit.variances
    return parameters, activity


def _separate(
    recording: Recording, learnt: Learnt, count: int, speakers: Labels | None
) -> tuple[Talkers, Iterable[Stretch]]:
    """A short recording was learnt whole, and so is separated already."""
    parameters, activity, owners = learnt.parameters, learnt.activity, learnt.owners
    references = choose_references(parameters, activity, owners, count, learnt.signal)
    unmeasured = Levels(np.zeros(count), 0)
    talkers = Talkers(learnt.frames.stft, parameters, owners, references, unmeasured, learnt.doubt)
    span, channels = slice(0, learnt.frames.n_samples), output_channels(references, recording)
    own = Filter(talkers, activity, span, span)
    if channels == [recording.reference]:
        images = by_owner(learnt.outputs, owners, count)[:, None]
    else:
        images = own.images(learnt.frames.spectrogram, channels)
    excerpts = Stretch.of(own, images, channels)
    talkers = replace(talkers, levels=measure_levels(excerpts.sources, recording.sample_rate))
    if span.stop < recording.shape[1]:
        return talkers, stretches(recording, talkers, speakers)
    return talkers, [excerpts._replace(filter=replace(own, talkers=talkers))]
