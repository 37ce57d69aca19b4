"""Fingerprints of the code and files that results depend on."""

import hashlib
import platform
from importlib import metadata, resources
from pathlib import Path

from .memory import remembered
from .settings import digest

PACKAGES = "bss numpy scipy numba pyroomacoustics scikit-learn av soxr hydra-core pandas matplotlib"
NOT_COMPUTING = {"cli", "presentation"}  # folders whose code changes no number


@remembered
def versions() -> dict[str, str]:
    """Of Python and the packages."""
    packages = {name: metadata.version(name) for name in PACKAGES.split()}
    return {"python": platform.python_version(), **packages}


@remembered
def code_digest() -> str:
    """Changes with any source file of bss that computes, and with the version of any package."""
    folders = [Path(str(resources.files(package))) for package in ("bss", "bss.experiments")]
    sources = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    marks = [file_digest(path) for path in sources if path.parent.name not in NOT_COMPUTING]
    return digest([versions(), marks])


@remembered
def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
