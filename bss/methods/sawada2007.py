"""H. Sawada, S. Araki and S. Makino, "A two-stage frequency-domain blind source separation method
for underdetermined convolutive mixtures", 2007. This is the system flow of its Figure 1."""

from ..align import Aligner, Bins, find_aligner, find_permutations, permute
from ..classification import classify
from ..masks import binary_masks, separate_by_masks
from ..task import Separation, Task
from .options import check_count, checked_stft

CLASSIFIERS = ("paper", "whitened")


def sawada2007(
    task: Task,
    *,
    classifier: str = "paper",
    aligner: str | Aligner = "posterior",
    window: float = 0.128,
    hop: float = 0.032,
    iterations: int = 50,
) -> Separation:
    """The two-stage method as published: classify each bin, align the classes, mask."""
    if classifier not in CLASSIFIERS:
        raise ValueError(f"unknown classifier {classifier!r}: use {' or '.join(CLASSIFIERS)}")
    align = find_aligner(aligner)
    check_count("iterations", iterations)
    stft = checked_stft(task, window, hop, copies=len(task.mixture) + task.n_sources)
    spectrogram = stft.forward(task.mixture)
    channels = sorted(task.distinct)
    usable = spectrogram if len(channels) == len(spectrogram) else spectrogram[channels]
    classes = classify(
        usable,
        task.n_sources,
        whitened=classifier == "whitened",
        iterations=iterations,
        seed=task.seed,
    )
    bins = Bins(
        posteriors=classes.posteriors,
        centroids=classes.centroids,
        spectrogram=usable,
        frequencies=stft.frequencies(task.sample_rate),
        reference=channels.index(task.reference),
        seed=task.seed,
        microphones=None if task.microphones is None else task.microphones[channels],
    )
    masks = permute(binary_masks(classes.posteriors), find_permutations(align, bins))
    return separate_by_masks(task, stft, spectrogram, masks)
