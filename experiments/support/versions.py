"""Fingerprints of the code and files that results depend on."""

import hashlib
import platform
from contextlib import suppress
from importlib import metadata, resources
from pathlib import Path

from .memory import remembered
from .settings import digest

PACKAGES = (
    *("bss", "numpy", "scipy", "numba", "pyroomacoustics", "scikit-learn", "av", "soundfile"),
    *("soxr", "omegaconf", "pandas", "matplotlib", "pesq", "pystoi", "sofar", "netCDF4"),
)
NOT_COMPUTING = {"cli", "presentation"}  # folders whose code changes no number


@remembered
def versions() -> dict[str, str]:
    """Of Python, and of those packages that are installed."""
    installed = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            installed[name] = metadata.version(name)
    return installed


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
