"""Run jobs on SLURM, by submitit and with the settings of Hydra's launcher for it."""

import pickle
import subprocess
import time
from contextlib import suppress
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from ..cell import FAILED, Outcome
from ..support.pickling import dumps
from ..support.settings import Settings
from . import configs
from .jobs import Finished, Job, cell_path, load, run_jobs
from .study import single

LAUNCHERS = {"submitit_slurm": "SlurmQueueConf", "submitit_local": "LocalQueueConf"}
BATCHES = 16  # unless `workers` says otherwise
REQUEUES = 10  # after the time limit, unless `hydra.launcher.max_num_timeout` says otherwise
POLL = 3.0  # seconds between looks at the queue and the folder


def launcher_settings(overrides: dict[str, list[Any]]) -> Settings:
    """The cluster's name, the folder for its logs, and submitit's parameters."""
    given = {key: single(key, values) for key, values in overrides.items()}
    name = given.pop("hydra/launcher", "")
    if others := [key for key in given if not key.startswith("hydra.launcher.")]:
        raise ValueError(f"{others[0]}: only Hydra's launcher can be set; the folder is output=DIR")
    if name not in LAUNCHERS or not find_spec("submitit") or not find_spec("hydra_plugins"):
        raise ValueError(
            f"unknown launcher {name!r}: use hydra/launcher=submitit_slurm or submitit_local, after"
            " pip install hydra-submitit-launcher"
        )
    from hydra_plugins.hydra_submitit_launcher import config

    cluster = name.removeprefix("submitit_")
    typed = OmegaConf.structured(getattr(config, LAUNCHERS[name])(submitit_folder="", name="bss"))
    if "max_num_timeout" in typed:
        typed.max_num_timeout = REQUEUES
    with configs.explained("hydra.launcher"):
        for key, value in given.items():
            OmegaConf.update(typed, key.removeprefix("hydra.launcher."), value)
        settings: Any = OmegaConf.to_container(typed, resolve=True)
    del settings["_target_"]
    ours = {"cluster": cluster, "folder": settings.pop("submitit_folder")}
    ours["slurm_max_num_timeout"] = settings.pop("max_num_timeout", REQUEUES)
    common = {member.name for member in fields(config.BaseQueueConf)}
    named = {key if key in common else f"{cluster}_{key}": v for key, v in settings.items()}
    return ours | {"parameters": named}


def run_on_cluster(jobs: list[Job], cache: Path, count: int | None, launcher: Settings) -> Finished:
    """Share the jobs among `count` of the cluster's, and report cells as their files appear."""
    import submitit

    class Batch(submitit.helpers.Checkpointable):
        def __call__(self, batch: bytes) -> None:
            """In a worker, which the signal to requeue does not reach."""
            jobs = pickle.loads(batch)
            jobs = [[cell for cell in job if not cell_path(cache, cell).exists()] for job in jobs]
            list(run_jobs([job for job in jobs if job], cache, 1))

    cluster, folder = launcher["cluster"], launcher["folder"] or cache / "launcher"
    requeues = launcher["slurm_max_num_timeout"]
    executor = submitit.AutoExecutor(folder, cluster, slurm_max_num_timeout=requeues)
    executor.update_parameters(**launcher["parameters"])
    count = min(count or BATCHES, len(jobs))
    batches, running = [jobs[first::count] for first in range(count)], {}
    try:
        tickets = executor.map_array(Batch(), list(map(dumps, batches)))
        for ticket, batch in zip(tickets, batches, strict=True):
            running[ticket] = [cell for job in batch for cell in job]
        while running:
            time.sleep(POLL)
            ended = _ended(list(running), cluster)
            for ticket, cells in list(running.items()):
                while cells and (outcome := load(cache, cells[0])):
                    yield cells.pop(0), outcome
                if ticket in ended or not cells:
                    lost = Outcome(FAILED, f"its job ended early: see {ticket.paths.stderr}")
                    yield from ((cell, load(cache, cell) or lost) for cell in running.pop(ticket))
    except submitit.core.utils.FailedJobError as error:
        raise ValueError(f"the cluster refused the jobs: {error}") from None
    finally:
        for ticket in running:
            ticket.cancel(check=False)


def _ended(tickets: list[Any], cluster: str) -> list[Any]:
    """submitit asks SLURM's accounts, which are late or absent, so this asks the queue."""
    if cluster != "slurm":
        return [ticket for ticket in tickets if ticket.done()]
    with suppress(subprocess.CalledProcessError):  # a busy controller tells nothing
        listed = subprocess.check_output(["squeue", "--me", "-ahro", "%i"], text=True).split()
        return [ticket for ticket in tickets if ticket.job_id not in listed]
    return []
