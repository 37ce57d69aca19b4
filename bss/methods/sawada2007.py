"""H. Sawada, S. Araki and S. Makino, "A two-stage frequency-domain blind source separation method
for underdetermined convolutive mixtures", 2007. This is the system flow of its Figure 1."""

import numpy as np

from ..align import Aligner, Bins, find_aligner, permute
from ..classification import classify
from ..masks import binary_masks, separate_by_masks
from ..stft import Deferred
from ..task import Separation, Task
from .options import check_count, checked_stft
from .two_stage import Analysis, Classifier, finish, own_classes

CLASSIFIERS = ("paper", "whitened")


def sawada2007(
    task: Task,
    *,
    classifier: str | Classifier = "paper",
    aligner: str | Aligner = "posterior",
    window: float = 0.128,
    hop: float = 0.032,
    iterations: int = 50,
) -> Separation:
    """The two-stage method as published: classify each bin, align the classes, mask."""
    align = find_aligner(aligner)
    return finish(
        analyse(task, classifier=classifier, window=window, hop=hop, iterations=iterations), align
    )


def analyse(
    task: Task, *, classifier: str | Classifier, window: float, hop: float, iterations: int
) -> Analysis:
    """The STFT and the bin-wise classification."""
    if not callable(classifier) and classifier not in CLASSIFIERS:
        raise ValueError(f"unknown classifier {classifier!r}: use {' or '.join(CLASSIFIERS)}")
    check_count("iterations", iterations)
    stft = checked_stft(task, window, hop, copies=len(task.mixture) + task.n_sources)
    channels = sorted(task.distinct)
    spectrogram = Deferred.if_large(stft, task.mixture, channels)
    frequencies = stft.frequencies(task.sample_rate)
    if callable(classifier):
        posteriors, centroids = own_classes(
            classifier, spectrogram, task.n_sources, task.seed, frequencies
        )
    else:
        options: dict = {"whitened": classifier == "whitened", "iterations": iterations}
        classes = classify(spectrogram, task.n_sources, seed=task.seed, **options)
        posteriors, centroids = classes.posteriors, classes.centroids
    bins = Bins(
        posteriors=posteriors,
        centroids=centroids,
        spectrogram=spectrogram,
        frequencies=frequencies,
        reference=channels.index(task.reference),
        seed=task.seed,
        microphones=None if task.microphones is None else task.microphones[channels],
    )
    masks = binary_masks(posteriors)

    def synthesise(permutations: np.ndarray) -> Separation:
        return separate_by_masks(task, stft, permute(masks, permutations))

    return Analysis(bins, stft, synthesise)
