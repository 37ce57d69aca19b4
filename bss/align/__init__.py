"""Stage two: find the order of the classes in every bin. See `interface.py` for the contract."""

from .contract import check_aligner
from .correlation import align_sequences, envelope, posterior
from .interface import Aligner, Bins, find_permutations, permute
from .oracle import optimal

__all__ = [
    "ALIGNERS",
    "Aligner",
    "Bins",
    "align_sequences",
    "check_aligner",
    "envelope",
    "find_aligner",
    "find_permutations",
    "optimal",
    "permute",
    "posterior",
]

ALIGNERS: dict[str, Aligner] = {"envelope": envelope, "posterior": posterior, "optimal": optimal}


def find_aligner(aligner: str | Aligner) -> Aligner:
    """The function behind an aligner's name."""
    if callable(aligner):
        return aligner
    if aligner not in ALIGNERS:
        raise ValueError(f"unknown aligner {aligner!r}: use one of {', '.join(ALIGNERS)}")
    return ALIGNERS[aligner]
