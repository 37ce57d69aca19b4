"""Compose settings with Hydra, from conf/ and from a user's own folder of config groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.object_type import ObjectType
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..support.memory import remembered
from ..support.settings import Settings


@contextmanager
def searching(folder: Path | None) -> Iterator[None]:
    """The functions below work inside this block."""
    with initialize_config_module("bss.conf", job_name="bss", version_base="1.3"):
        if folder:
            if not folder.is_dir():
                raise ValueError(f"--config-dir: {folder} is not a folder")
            loader = _loader()
            loader.get_search_path().prepend("user", f"file://{folder.resolve()}")
            loader.repository.initialize_sources(loader.get_search_path())
        yield


@remembered
def options(group: str) -> list[str]:
    """The names in a config group."""
    return _loader().get_group_options(group, ObjectType.CONFIG)


@remembered
def composed(*choices: tuple[str, str]) -> Settings:
    """conf/config.yaml with these (group, name) choices. Interpolations stay unresolved."""
    for group, name in choices:
        _check(group, name)
    with explained():
        config = compose("config", [f"{group}='{name}'" for group, name in choices])
    settings: Any = OmegaConf.to_container(config)
    return settings


@remembered
def option(group: str, name: str) -> Settings:
    """The contents of one file of a group."""
    _check(group, name)
    with explained():
        found = _loader().repository.load_config(f"{group}/{name}")
        contents = OmegaConf.to_container(found.config)
    if not isinstance(contents, dict):
        raise ValueError(f"{group}/{name}.yaml must hold lines of the form `key: value`")
    return {str(key): value for key, value in contents.items()}


def resolved(settings: Settings) -> Settings:
    """With the value of every `${...}` filled in."""
    with explained():
        values: Any = OmegaConf.to_container(OmegaConf.create(settings), resolve=True)
    return values


@contextmanager
def explained() -> Iterator[None]:
    """Turn a mistake in a config into a short ValueError."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
        lines = str(error.__cause__ or error).split("\n\n")[0].splitlines()
        raise ValueError("bad config: " + " ".join(line.strip() for line in lines[:4])) from None


def _loader() -> Any:
    return GlobalHydra.instance().config_loader()


def _check(group: str, name: str) -> None:
    if name not in options(group):
        raise ValueError(f"unknown {group} {name!r}: use one of {', '.join(options(group))}")
