"""The default method's options."""

from dataclasses import dataclass
from numbers import Integral

from ..align import Aligner, find_aligner


@dataclass(frozen=True)
class Options:
    """Most can switch off a stage, for the ablation."""

    aligner: str | Aligner | None = None
    """Aligns the 2007 method's classes, in place of the built-in aligners."""
    delays: bool = True
    """Let starts from direct paths compete with the bin-wise one."""
    splits: bool = True
    """Where the starts disagree, try also to split a class that may hold two talkers."""
    rounds: int = 4
    """Rounds of classification with tied bins."""
    span: int = 6
    """At most how many frames, 32 ms apart, the reverberation model covers."""
    iterations: int = 14
    """Iterations of the reverberation model."""
    noise: bool = True
    """Add a class for stationary noise, and leave it out of the outputs."""

    def __post_init__(self) -> None:
        if self.aligner is not None:
            find_aligner(self.aligner)
        for name, least in ("rounds", 0), ("span", 1), ("iterations", 0):
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= 1000:
                raise ValueError(f"{name} must be a whole number, {least} to 1000, not {value!r}")
        if any(switch not in (True, False) for switch in (self.delays, self.splits, self.noise)):
            raise ValueError("delays, splits and noise must each be true or false")
