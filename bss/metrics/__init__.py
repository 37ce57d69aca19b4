"""Scores of separated signals, in dB, with one value per reference and the matching behind them."""

from .bss_eval import ImageScorer, ImageScores, bss_eval_images
from .diarisation import diarisation_error_rate
from .disjointness import Disjointness, disjointness, ideal_binary_masks
from .scale_invariant import SiSdr, si_sdr
from .sir import SirImprovement, sir_from_components, sir_improvement

__all__ = [
    "Disjointness",
    "ImageScorer",
    "ImageScores",
    "SiSdr",
    "SirImprovement",
    "bss_eval_images",
    "diarisation_error_rate",
    "disjointness",
    "ideal_binary_masks",
    "si_sdr",
    "sir_from_components",
    "sir_improvement",
]
