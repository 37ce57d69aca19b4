"""A system is what a row's scores belong to: a method, with any classifier and aligner."""

from dataclasses import dataclass, field

from ..align import ALIGNERS
from .support.settings import Settings

TITLES = {name: name.capitalize() for name in ALIGNERS} | {"tdoa": "TDOA"}


@dataclass(frozen=True)
class System:
    """Named like `sawada2007 + mine.py:align (width=3)`."""

    parts: list[str]
    """Its variant, method and aligner, as far as they tell it from the others."""
    details: dict[str, str] = field(default_factory=dict)
    """Parameters that are swept or not at their defaults, as they are shown, by `role.key`."""
    plugins: Settings = field(default_factory=dict)
    """The name, target and parameters of each, by role."""
    oracle: bool = False
    """Whether it knows the sources."""
    at_defaults: bool = True
    reads_files: bool = False
    """Whether its outputs were made elsewhere, at a gain that we do not know."""
    code: str | None = None
    """A fingerprint of the files that define it, unless it is all ours."""

    @property
    def name(self) -> str:
        """In the column `system`."""
        return self._joined(self.parts)

    @property
    def title(self) -> str:
        """In figures and tables."""
        return self._joined([TITLES.get(part, part) for part in self.parts])

    def family(self, key: str) -> str:
        """The name that it shares with those that differ in this setting alone."""
        shown = f"{key.partition('.')[0]}.{key.rpartition('.')[2]}"
        return System(self.parts, {k: v for k, v in self.details.items() if k != shown}).name

    def _joined(self, parts: list[str]) -> str:
        details = f" ({', '.join(self.details.values())})" if self.details else ""
        return " + ".join(parts) + details
