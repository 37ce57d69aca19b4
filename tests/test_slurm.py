"""Sweeps on a one-node SLURM of the test's own, which talks only over the loopback interface."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from bss.experiments.results import Results
from sweeping import SMALL, command

DAEMONS = ("munged", "slurmctld", "slurmd")
pytestmark = [
    pytest.mark.skipif(
        not all(map(shutil.which, DAEMONS)) or os.geteuid() != 0, reason="needs SLURM, and root"
    ),
    pytest.mark.usefixtures("sweep_workspace", "slurm"),
]
CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={home}/munge.socket
SlurmUser={user}
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
AuthType=auth/munge
KillWait=1
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=cpu Nodes=ALL Default=YES State=UP
"""
WAITING = """
import os, time
from bss.align import posterior
def align(bins):
    open(f"started-{os.environ['SLURM_ARRAY_TASK_ID']}", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.05)
    return posterior(bins)
"""


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def ask(line):
    return subprocess.run(line.split(), capture_output=True, text=True).stdout.split()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def slurm():
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        Path(home).chmod(0o755)
        known = {"home": home, "user": getpass.getuser(), "ports": [free_port(), free_port()]}
        Path(home, "slurm.conf").write_text(CONFIG.format(host="localhost", **known))
        Path(home, "key").write_bytes(os.urandom(128))
        Path(home, "key").chmod(0o600)
        patch.setenv("SLURM_CONF", f"{home}/slurm.conf")
        files = f"--key-file={home}/key --pid-file={home}/munge.pid --seed-file={home}/seed"
        lines = [
            f"munged -F -f -S {home}/munge.socket {files}",
            "slurmctld -D",
            "slurmd -D -N localhost",
        ]
        daemons = []
        try:
            for line in lines:
                daemons.append(subprocess.Popen(in_namespace(line)))
                until(Path(home, "munge.socket").exists)
            until(lambda: ask("sinfo -h -o %t") == ["idle"], 30)
            yield
        finally:
            ask("scancel --me")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def in_namespace(line):
    """The daemons listen at the address of the host's name, so they get a name of their own."""
    return ["unshare", "--uts", "sh", "-c", f"hostname localhost && exec {line}"]


def started():
    """A sweep of two jobs, once both wait inside the aligner; and their ids."""
    Path("waiting.py").write_text(WAITING)
    given = ["aligner=posterior,waiting.py:align", "hydra/launcher=submitit_slurm", "workers=2"]
    process = command(*SMALL, "experiment=methods", "method=sawada2007", *given, "output=out")
    until(lambda: len(list(Path().glob("started-*"))) == 2 or process.poll() is not None)
    assert process.poll() is None, process.communicate()[1]
    return process, sorted(ask("squeue -hr -o %i"))


def test_a_dead_job_costs_only_its_own_cells_and_a_requeued_one_none():
    process, (dead, requeued) = started()
    ask(f"scancel --signal=KILL {dead}")
    Path("started-1").unlink()
    ask(f"scancel --signal=USR2 {requeued}")
    until(lambda: ask(f"squeue -h -j {requeued} -o %T") == ["PENDING"])
    ask(f"scontrol update job={requeued} StartTime=now")  # SLURM would hold it for two minutes
    until(Path("started-1").exists, 150)
    Path("go").touch()
    error = process.communicate(timeout=90)[1]
    assert process.returncode == 1 and "its job ended early" in error
    assert list(Results("out").table.status) == ["ok", "failed", "ok", "ok"]


def test_ctrl_c_cancels_the_jobs():
    process, _ = started()
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130
    until(lambda: not ask("squeue -h"), 30)
