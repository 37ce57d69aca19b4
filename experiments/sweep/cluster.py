"""Run jobs through a Hydra launcher, such as submitit's for SLURM. The folder must be shared."""

import pickle
import threading
from functools import partial
from pathlib import Path
from typing import Any

from hydra import compose
from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.types import HydraContext

from ..cell import FAILED, Outcome
from ..support.files import write_bytes
from ..support.settings import digest
from . import configs
from .job import Finished, Job, run_job
from .store import Store
from .workers import single_threaded

BATCHES = 16  # unless `workers` says otherwise
NO_LOGGING = ("hydra/hydra_logging=none", "hydra/job_logging=none")
POLL = 1.0  # seconds between looks at the folder


def launcher_config(overrides: list[str]) -> Any:
    """Hydra's own settings, checked."""
    for override in overrides:
        key, _, name = override.partition("=")
        if key == "hydra/launcher" and name not in configs.options(key):
            raise ValueError(
                f"unknown launcher {name!r}: use one of {', '.join(configs.options(key))}"
                " (for SLURM, pip install hydra-submitit-launcher)"
            )
    with configs.explained():
        return compose("config", [*overrides, *NO_LOGGING], return_hydra_config=True)


def run_on_cluster(jobs: list[Job], store: Store, count: int | None, config: Any) -> Finished:
    """Share the jobs among `count` of the launcher's, and report cells as their files appear."""
    folder = store.cache / "launcher" / digest([cell.key for job in jobs for cell in job])
    count = min(count or BATCHES, len(jobs))
    for batch in range(count):
        write_bytes(folder / f"{batch}.pickle", pickle.dumps(jobs[batch::count]))
    config.hydra.sweep.dir = str(folder)
    launcher = Plugins.instance().instantiate_launcher(
        HydraContext(GlobalHydra.instance().config_loader(), Callbacks()),
        partial(_run_batch, folder, store),
        config,
    )
    problem = f"its job ended without a result: see the logs in {folder}"

    def launch() -> None:
        nonlocal problem
        try:
            for result in launcher.launch([[f"+batch={batch}"] for batch in range(count)], 0):
                _ = result.return_value  # raises what the job raised
        except Exception as error:
            problem += f" ({str(error).strip().splitlines()[0]})"

    thread = threading.Thread(target=launch, daemon=True)
    thread.start()
    pending = {store.path(cell): cell for job in jobs for cell in job}
    running = True
    while running:
        thread.join(POLL)
        running = thread.is_alive()
        for path in [path for path in pending if path.exists()]:
            if outcome := store.load(pending[path]):
                yield pending.pop(path), outcome
    for cell in pending.values():
        yield cell, Outcome(FAILED, problem)


def _run_batch(folder: Path, store: Store, config: Any) -> None:
    with single_threaded():
        for job in pickle.loads((folder / f"{config.batch}.pickle").read_bytes()):
            job = [cell for cell in job if not store.path(cell).exists()]  # when requeued
            for cell, outcome in zip(job, run_job(job, store.cache), strict=True):
                store.save(cell, outcome)
