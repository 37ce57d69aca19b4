"""Stage two: find the order of the classes in every bin. See `interface.py` for the contract."""

from .contract import check_aligner
from .correlation import align_sequences, envelope, posterior
from .guided import guided
from .interface import Aligner, Bins, find_permutations, permute
from .murata import murata
from .oracle import optimal
from .regional import regional
from .tdoa import tdoa

__all__ = [
    "ALIGNERS",
    "Aligner",
    "Bins",
    "align_sequences",
    "check_aligner",
    "envelope",
    "find_aligner",
    "find_permutations",
    "guided",
    "murata",
    "optimal",
    "permute",
    "posterior",
    "regional",
    "tdoa",
]

ALIGNERS: dict[str, Aligner] = {
    "tdoa": tdoa,
    "murata": murata,
    "envelope": envelope,
    "posterior": posterior,
    "regional": regional,
    "guided": guided,
    "optimal": optimal,
}


def find_aligner(aligner: str | Aligner) -> Aligner:
    """The function behind an aligner's name."""
    if callable(aligner):
        return aligner
    if not isinstance(aligner, str) or aligner not in ALIGNERS:
        raise ValueError(f"unknown aligner {aligner!r}: use one of {', '.join(ALIGNERS)}")
    return ALIGNERS[aligner]
