"""A two-stage method stopped before alignment, so that all aligners get the same bins."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ...align import Bins, find_permutations, optimal, permute
from ...align.diagnostics import class_energies, permutation_errors
from ...align.regional import standardised
from ...masks import apply_masks, binary_masks
from ...stft import Stft
from ...task import Separation
from ..cell import Row
from ..scenes import Scene
from ..support.files import keep_arrays, load_arrays

TWO_STAGE = ("sawada2007", "fdica")  # they call their aligner once, on bins that it cannot affect


@dataclass(frozen=True, kw_only=True)
class Masked(Separation):
    """A separation whose true sources are already transformed, which makes it quicker to score."""

    components: Callable[[], np.ndarray]
    """(sources, outputs, samples): each true source through each mask."""


class FirstStage:
    """`separate(aligner=...)` runs the whole method. With `masking`, it ends in equation (5).

    What it finds is kept in the file `cache`, for aligners that later sweeps add.
    """

    def __init__(
        self, scene: Scene, separate: Callable[..., Separation], masking: bool, cache: Path | None
    ) -> None:
        self._scene, self._separate, self._masking = scene, separate, masking
        found = load_arrays(cache) if cache else None
        if found is None:
            found = self._run()
            if cache:
                keep_arrays(cache, found)
        else:
            self._restore(found)
        self.optimal, self.energies = found["optimal"], found["energies"]
        self._seconds = found["seconds"]
        self._correlations = {name: rho for name, rho in found.items() if "correlation" in name}

    def continue_with(self, aligner: Callable[[Bins], np.ndarray]) -> tuple[Separation, Row]:
        """What the method returns with this aligner, and how the aligner did."""
        start = time.perf_counter()
        permutations = find_permutations(aligner, self.bins)
        seconds = time.perf_counter() - start
        errors = permutation_errors(permutations, self.optimal, self.energies)
        return self._finish(permutations), {
            "permutation_error_rate": errors.rate,
            "weighted_error_rate": errors.weighted_rate,
            "permutation_errors": errors.wrong,
            "highest_frequency": self.bins.frequencies[-1],
            **self._correlations,
            "aligner_seconds": seconds,
            "seconds": self._seconds + seconds,
        }

    def _run(self) -> dict[str, np.ndarray]:
        """Run the method with an aligner that only takes note of what it is given."""
        given = []

        def spy(bins: Bins) -> np.ndarray:
            given.append(bins)
            return np.indices(bins.posteriors.shape[:2])[0]

        start = time.perf_counter()
        stft = self._separate(aligner=spy).stft
        assert stft
        found = {"seconds": time.perf_counter() - start, "stft": [stft.length, stft.hop]}
        for name in ("posteriors", "centroids", "outputs", "seed"):
            if (value := getattr(given[0], name)) is not None:
                found[name] = value
        self._restore(found)
        best = find_permutations(optimal, self.bins)
        found |= {"optimal": best, "energies": class_energies(self.bins)}
        sequences = {"envelope": np.abs(self.bins.separated()), "posterior": self.bins.posteriors}
        for name, values in sequences.items():
            same, other = mean_correlations(permute(values, best))
            found |= {f"{name}_correlation": same, f"{name}_cross_correlation": other}
        return {name: np.asarray(value) for name, value in found.items()}

    def _restore(self, found: dict) -> None:
        """Spectrograms are quicker to compute again than they are worth keeping."""
        scene = self._scene
        length, hop = map(int, found["stft"])
        self.stft = Stft(length, hop)
        self.bins = Bins(
            posteriors=found["posteriors"],
            centroids=found["centroids"],
            outputs=found.get("outputs"),
            seed=int(found["seed"]),
            spectrogram=self.stft.forward(scene.mixture),
            truth=self.stft.forward(scene.references),
            frequencies=self.stft.frequencies(scene.sample_rate),
            reference=scene.reference,
            microphones=scene.microphones,
        )

    def _finish(self, permutations: np.ndarray) -> Separation:
        if not self._masking:
            return self._separate(aligner=lambda bins: permutations)
        masks = permute(binary_masks(self.bins.posteriors), permutations)
        truth = self.bins.truth
        assert truth is not None

        def outputs(spectrogram: np.ndarray) -> np.ndarray:
            return self.stft.inverse(spectrogram, self._scene.mixture.shape[-1], masks)

        return Masked(
            sources=outputs(self.bins.spectrogram[self.bins.reference]),
            components=lambda: np.array([outputs(source) for source in truth]),
            masks=masks,
            stft=self.stft,
            apply=partial(apply_masks, masks, self.stft, self.bins.reference),
        )


def mean_correlations(sequences: np.ndarray) -> tuple[float, float]:
    """Section 4's matrix over all pairs of different bins: its mean on the diagonal, and off it."""
    n_sources, n_bins, _ = sequences.shape
    standard = standardised(sequences)
    sums, flat = standard.sum(axis=1), standard.reshape(n_sources, -1)
    matrix = (sums @ sums.T - flat @ flat.T) / (n_bins * (n_bins - 1))
    return float(matrix.diagonal().mean()), float(matrix[~np.eye(n_sources, dtype=bool)].mean())
