"""Fingerprints of the code and files that results depend on."""

import hashlib
import platform
from importlib import metadata, resources
from pathlib import Path

from .memory import remembered
from .settings import digest

PACKAGES = (
    "bss",
    "numpy",
    "scipy",
    "numba",
    "pyroomacoustics",
    "scikit-learn",
    "soundfile",
    "soxr",
    "hydra-core",
    "pandas",
    "matplotlib",
)


@remembered
def versions() -> dict[str, str]:
    """Of Python and the packages."""
    packages = {name: metadata.version(name) for name in PACKAGES}
    return {"python": platform.python_version(), **packages}


@remembered
def code_digest() -> str:
    """Changes with any source file of bss, and with the version of any package."""
    folders = [Path(str(resources.files(package))) for package in ("bss", "bss.experiments")]
    sources = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    return digest([versions(), [file_digest(path) for path in sources]])


@remembered
def file_digest(path: str | Path) -> str | None:
    """Of a file's contents; None for text that names no file."""
    try:
        if not Path(path).is_file():
            return None
    except OSError:  # too long for a name
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
