"""Install the pinned versions, and run the paper's experiment or the tests.

    python run.py paper [OVERRIDE ...]
    python run.py test [PYTEST ARGUMENT ...]

It needs only Python and pip. The environment is .venv, beside this file.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "paper": (".", ["bss", "sweep"]),
    "test": (".[test]", ["pytest", "--numprocesses=auto", "--dist=worksteal"]),
}


def install(task: str, requirement: str) -> None:
    """Only if this task has not yet been set up for these requirements, in this place."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"{task}-{hashlib.sha256(recipe + bytes(ROOT)).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing into {ENVIRONMENT}", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")  # without ensurepip, which Debian omits
    pip = [sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "--quiet"]
    packages = ["--constraint", "constraints.txt", "--editable", requirement, "pip"]
    if subprocess.call([*pip, *packages], cwd=ROOT):
        sys.exit("The installation failed: see pip's message above.")
    stamp.touch()


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 15):  # noqa: UP036 (this runs before pip can check)
        sys.exit(f"bss needs Python 3.15 or later, not {sys.version.split()[0]}.")
    task, *arguments = sys.argv[1:]
    requirement, command = TASKS[task]
    install(task, requirement)
    signal.signal(signal.SIGINT, lambda *_: None)  # the task answers Ctrl-C itself
    folder = ROOT if task == "test" else None
    return subprocess.call([str(PYTHON), "-m", *command, *arguments], cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
