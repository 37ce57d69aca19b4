"""Read settings from conf/, from a user's own folder of config groups, and from single files."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, cast

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..support.files import read_merged
from ..support.memory import remembered
from ..support.places import Places
from ..support.settings import Settings
from ..trials.plugins import is_yaml

CONF = Path(str(resources.files("bss.conf")))


class Configs:
    """The YAML files of each group, by name. Those in a user's `folder` hide ours."""

    def __init__(self, places: Places, folder: Path | str | None = None) -> None:
        self._places, self.folder = places, folder and str(folder)
        self._folders = (CONF, places.find(self.folder)) if self.folder else (CONF,)
        if not self._folders[-1].is_dir():
            raise ValueError(f"--config-dir: {folder} is not a folder")
        self.used: set[Path] = set()
        """The user's files that have been read."""

    def options(self, group: str) -> dict[str, Path]:
        return _listing(self._folders, group)

    def option(self, group: str, name: str) -> Settings:
        """The contents of a file, named by its path or in a group. Empty for any other name."""
        path = self._places.find(name) if is_yaml(name) else self.options(group).get(name)
        if path and path.parent.parent != CONF:
            self.used.add(path)
        return read(path) if path else {}

    def required(self, group: str, name: str) -> Settings:
        if not is_yaml(name) and name not in self.options(group):
            raise ValueError(
                f"unknown {group} {name!r}: use one of {', '.join(self.options(group))}"
            )
        return self.option(group, name)


def defaults() -> Settings:
    """conf/config.yaml, without a room or a corpus."""
    return read(CONF / "config.yaml")


@remembered
def read(path: Path) -> Settings:
    """Keys stay text, so that a case may be called No. The result is shared: never edit it."""
    with explained(path.name):
        node = yaml.compose(read_merged(path), yaml.SafeLoader)
        if not isinstance(node, yaml.MappingNode) or not node.value:
            raise ValueError(f"{path.name} sets nothing: it needs lines of the form `key: value`")
        _keep_keys_as_text(node, path.name)
        return cast(Settings, OmegaConf.to_container(OmegaConf.create(yaml.serialize(node))))


def resolved(settings: Settings) -> Settings:
    """With the value of every `${...}` filled in."""
    with explained("config"):
        return cast(Settings, OmegaConf.to_container(OmegaConf.create(settings), resolve=True))


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn a mistake in a config into a short ValueError."""
    try:
        yield
    except yaml.reader.ReaderError:
        raise ValueError(f"{name} is not plain text in UTF-8: save it as that") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{name}{line} is not valid YAML: {error.problem}") from None
    except (OmegaConfBaseException, OSError, RecursionError) as error:
        raise ValueError(f"{name} cannot be read: {str(error).splitlines()[0]}") from None


@remembered
def _listing(folders: tuple[Path, ...], group: str) -> dict[str, Path]:
    return {path.stem: path for root in folders for path in sorted(root.glob(f"{group}/*.yaml"))}


def _keep_keys_as_text(node: Any, name: str) -> None:
    seen = set()
    for key, value in node.value if isinstance(node, yaml.MappingNode) else []:
        if str(key.value) in seen:
            raise ValueError(f"{name}, line {key.start_mark.line + 1}: {key.value} is given twice")
        seen.add(str(key.value))
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            key.tag = "tag:yaml.org,2002:str"
        _keep_keys_as_text(value, name)
