"""The default method. Its stages are in `bss.fullrank`."""

from functools import partial

import numpy as np

from ..fullrank.census import take_census
from ..fullrank.options import Options
from ..fullrank.stretches import Stretch, stretches
from ..task import Separation, Task
from ..turns import Diary


def fullrank(
    task: Task,
    *,
    delays: bool = Options.delays,
    splits: bool = Options.splits,
    rounds: int = Options.rounds,
    span: int = Options.span,
    iterations: int = Options.iterations,
    noise: bool = Options.noise,
) -> Separation:
    """A model of each talker's place and reverberation, and its multichannel Wiener filter."""
    options = Options(delays, splits, rounds, span, iterations, noise)
    diary = Diary(task.sample_rate)
    mixture = task.mixture - task.mixture.mean(axis=1, keepdims=True)
    census = task.census or take_census(mixture, task.sample_rate, task.distinct, task.n_sources)
    filters, sources, masks, images = [], [], [], []
    for stretch, spectra, block in stretches(
        mixture, task.sample_rate, task.distinct, census, options, task.seed, diary
    ):
        filters.append(stretch)
        sources.append(block)
        powers = np.abs(spectra[..., stretch.kept_frames()]) ** 2 + np.float32(1e-30)
        masks.append(powers / powers.sum(axis=0))
        if task.want_images:
            images.append(stretch.waveforms(stretch.spectrograms(mixture, None)))
    ultrasound = len(filters[0].stft.frequencies(1)) - filters[0].n_bins
    return Separation(
        sources=np.concatenate(sources, axis=-1),
        images=np.concatenate(images, axis=-1) if images else None,
        masks=np.pad(np.concatenate(masks, axis=-1), ((0, 0), (0, ultrasound), (0, 0))),
        stft=filters[0].stft,
        apply=partial(_apply, filters, task.reference),
        turns=diary.turns(),
        doubt=census.doubt,
    )


fullrank.bridges_gaps = True  # type: ignore[attr-defined]


def _apply(filters: list[Stretch], reference: int, signals: np.ndarray) -> np.ndarray:
    if signals.shape[1] != filters[-1].kept.stop:
        raise ValueError("this method's filters apply only to signals as long as the mixture")
    return np.hstack(
        [each.waveforms(each.spectrograms(signals, reference)[:, 0]) for each in filters]
    )
