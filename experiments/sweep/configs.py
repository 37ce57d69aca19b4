"""Compose settings with Hydra, from conf/ and from a user's own folder of config groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.object_type import ObjectType
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from hydra.errors import HydraException
from hydra.version import VersionBase
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..support.memory import remembered
from ..support.settings import Settings
from ..trials.plugins import is_yaml


@contextmanager
def searching(folder: Path | str | None) -> Iterator[None]:
    """The functions below work inside this block, which sets a user's own Hydra aside."""
    if folder and not Path(folder).is_dir():
        raise ValueError(f"--config-dir: {folder} is not a folder")
    shared, kinds = Singleton._instances, (GlobalHydra, VersionBase, JobRuntime)
    theirs: dict = {kind: shared.pop(kind) for kind in kinds if kind in shared}
    try:
        with initialize_config_module("bss.conf", job_name="bss", version_base="1.3"):
            if folder:
                _loader().get_search_path().prepend("user", f"file://{Path(folder).resolve()}")
                _loader().repository.initialize_sources(_loader().get_search_path())
            yield
    finally:
        for kind in kinds:
            shared.pop(kind, None)
        shared.update(theirs)


@remembered
def options(group: str) -> list[str]:
    return _loader().get_group_options(group, ObjectType.CONFIG)


@remembered
def composed(*choices: tuple[str, str]) -> Settings:
    """conf/config.yaml with these (group, name) choices; an empty name chooses nothing."""
    for group, name in choices:
        if name and name not in options(group):
            raise ValueError(f"unknown {group} {name!r}: use one of {', '.join(options(group))}")
    with explained():
        config = compose("config", [f"{g}='{name}'" if name else f"~{g}" for g, name in choices])
    return cast(Settings, OmegaConf.to_container(config))


@remembered
def option(group: str, name: str) -> Settings:
    """The contents of a YAML file, named by its path or in a group. Empty for any other name."""
    with explained():
        if is_yaml(name):
            config = OmegaConf.load(name)
        elif name in options(group):
            config = _loader().repository.load_config(f"{group}/{name}").config
        else:
            return {}
    if not OmegaConf.is_dict(config):
        raise ValueError(f"the {group} {name} must hold lines of the form `key: value`")
    return cast(Settings, OmegaConf.to_container(config))


def merged(settings: Settings, changes: Settings) -> Settings:
    with explained():
        return cast(Settings, OmegaConf.to_container(OmegaConf.merge(settings, changes)))


def resolved(settings: Settings) -> Settings:
    """With the value of every `${...}` filled in."""
    with explained():
        return cast(Settings, OmegaConf.to_container(OmegaConf.create(settings), resolve=True))


@contextmanager
def explained() -> Iterator[None]:
    """Turn a mistake in a config into a short ValueError."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError, OSError) as error:
        lines = str(error.__cause__ or error).split("\n\n")[0].splitlines()
        raise ValueError("bad config: " + " ".join(line.strip() for line in lines[:4])) from None


def _loader() -> Any:
    return GlobalHydra.instance().config_loader()
