"""Where a study's files are now. Settings keep paths as they were typed, so a study can move."""

import os
from contextlib import suppress
from pathlib import Path

from .settings import Settings


class Places:
    """Finds the paths of a new study, or of the one that `folder` stores."""

    def __init__(self, folder: Path | None = None, stored: Settings | None = None) -> None:
        """`stored` is an earlier `record`."""
        stored = stored or {}
        self.here = Path.cwd()
        self._folder = folder and folder.absolute()
        self._former = _tidy((self._folder or self.here) / stored.get("directory", "."))
        self._paths: dict[str, str] = stored.get("paths", {})
        self._code: list[str] = stored.get("code", [])
        self._found: dict[str, Path] = {}
        self._typed_again: set[str] = set()
        roots = [self._former, self.here, self._folder / "code"] if self._folder else []
        whole = (r for r in roots if self._code and all((r / f).exists() for f in self._code))
        self.root = next(whole, self.here)
        """The working directory of the study's code."""

    def find(self, typed: str) -> Path:
        """Where it was beside the folder; or from here, from a folder above, or else its copy."""
        if (typed := tidy(typed)) not in self._found:
            path = Path(typed).expanduser()
            choices = [self.here / path]
            if self._folder:
                choices += [parent / path for parent in self._folder.parents]
            if self._folder and (was := self._paths.get(typed)):
                choices = [_tidy(self._former / was), *choices, self._folder / copy_name(was)]
            if typed in self._typed_again:
                choices.insert(0, self.here / path)
            self._found[typed] = next(filter(os.path.exists, choices), self.here / path)
        return self._found[typed]

    def prefer_here(self, typed: str) -> None:
        """A path that the user gives now means what it means here, whatever it meant then."""
        self._typed_again.add(tidy(typed))

    def adopt(self, path: Path) -> str:
        """How a user would have typed this path."""
        self._found[typed := relative(path, self.root)] = path
        return typed

    def changed_code(self) -> list[Path]:
        """The files of code that differ from their stored copies."""
        typed = {was: name for name, was in self._paths.items()}
        changed = []
        for was in self._code:
            now = self.find(typed[was]) if was in typed else self.root / was
            pair = now, (self._folder or self.here) / copy_name(was)
            if len({tuple(p.read_bytes().splitlines()) for p in pair if p.is_file()}) > 1:
                changed.append(now)
        return changed

    def record(self, folder: Path, code: list[Path]) -> Settings:
        """What a later `Places` needs. Nothing in it says where on the machine the study lay."""
        if not self._found and not code:
            return {}
        return {
            "directory": relative(self.root, self.here / folder),
            "paths": {typed: relative(path, self.root) for typed, path in self._found.items()},
            "code": [relative(path, self.root) for path in code],
        }


def tidy(typed: str) -> str:
    """One spelling for `speech`, `./speech` and `speech/`."""
    return Path(typed).as_posix()


def relative(path: Path, start: Path) -> str:
    with suppress(ValueError):  # on another drive
        path = Path(os.path.relpath(path, start))
    return path.as_posix()


def copy_name(path: str) -> str:
    """In a results folder, of a file of code at this path from the working directory."""
    parts = ("_" if part in ("..", Path(path).anchor) else part for part in Path(path).parts)
    return Path("code", *parts).as_posix()


def _tidy(path: Path) -> Path:
    """Without `..`, and with links left as they are."""
    return Path(os.path.normpath(path))
