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


@contextmanager
def searching(folder: Path | str | None) -> Iterator[None]:
    """The functions below work inside this block, which sets a user's own Hydra aside."""
    if folder and not Path(folder).is_dir():
        raise ValueError(f"--config-dir: {folder} is not a folder")
    shared, kinds = Singleton._instances, (GlobalHydra, VersionBase, JobRuntime)
    theirs = {kind: shared.pop(kind) for kind in kinds if kind in shared}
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
    """conf/config.yaml with these (group, name) choices. Interpolations stay unresolved."""
    for group, name in choices:
        if name not in options(group):
            raise ValueError(f"unknown {group} {name!r}: use one of {', '.join(options(group))}")
    with explained():
        config = compose("config", [f"{group}='{name}'" for group, name in choices])
    return cast(Settings, OmegaConf.to_container(config))


@remembered
def option(group: str, name: str) -> Settings:
    """The contents of one file of a group, if there is one."""
    with explained():
        found = name in options(group) and _loader().repository.load_config(f"{group}/{name}")
    if found and not OmegaConf.is_dict(found.config):
        raise ValueError(f"{group}/{name}.yaml must hold lines of the form `key: value`")
    return cast(Settings, OmegaConf.to_container(found.config)) if found else {}


def resolved(settings: Settings) -> Settings:
    """With the value of every `${...}` filled in."""
    with explained():
        return cast(Settings, OmegaConf.to_container(OmegaConf.create(settings), resolve=True))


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
