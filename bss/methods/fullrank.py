"""The default method. Its stages are in `bss.fullrank`."""

from functools import partial

import numpy as np

from ..fullrank.learning import Settings
from ..fullrank.stretches import Stretch, stretches
from ..task import Separation, Task


def fullrank(
    task: Task,
    *,
    delays: bool = Settings.delays,
    rounds: int = Settings.rounds,
    span: int = Settings.span,
    iterations: int = Settings.iterations,
    noise: bool = Settings.noise,
) -> Separation:
    """The two-stage method, refined by a reverberation model and a multichannel Wiener filter."""
    settings = Settings(delays, rounds, span, iterations, noise)
    mixture = task.mixture - task.mixture.mean(axis=1, keepdims=True)
    filters = list(
        stretches(mixture, task.sample_rate, task.n_sources, task.distinct, settings, task.seed)
    )
    sources, masks, images = [], [], []
    for stretch in filters:
        spectrograms = stretch.spectrograms(mixture, task.reference)[:, 0]
        sources.append(stretch.waveforms(spectrograms))
        powers = np.abs(spectrograms[..., stretch.kept_frames()]) ** 2 + np.float32(1e-30)
        masks.append(powers / powers.sum(axis=0))
        if task.want_images:
            images.append(stretch.waveforms(stretch.spectrograms(mixture, None)))
    return Separation(
        sources=np.concatenate(sources, axis=-1),
        images=np.concatenate(images, axis=-1) if images else None,
        masks=np.concatenate(masks, axis=-1),
        stft=filters[0].stft,
        apply=partial(_apply, filters, task.reference),
    )


def _apply(filters: list[Stretch], reference: int, signals: np.ndarray) -> np.ndarray:
    if signals.shape[1] != filters[-1].kept.stop:
        raise ValueError("this method's filters apply only to signals as long as the mixture")
    return np.hstack([stretch.sources(signals, reference) for stretch in filters])
