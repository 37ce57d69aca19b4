"""Write a set of files so that all of them appear, whole, or none does."""

import os
import secrets
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile
from filelock import FileLock

WAV_SAMPLES = 1_000_000_000  # past 4 GB a WAV file needs the RF64 header


@contextmanager
def staged(folder: Path, names: Sequence[str], force: bool) -> Iterator[Path]:
    """Yield a hidden folder to write `names` in. They move to `folder` if all goes well.

    The list may grow meanwhile.
    """
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; give a folder with -o")
    check_free(folder, names, force)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ValueError(f"{folder} is not writable; give another folder with -o")
    stops = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
    stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]  # nohup stays
    for stop in stops:  # so that a kill, or closing the terminal, cleans up too
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        _remove_abandoned(folder)
        with _stage_in(folder) as stage:
            yield stage
            check_free(folder, names, force)
            for name in names:
                (stage / name).replace(folder / name)
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


@contextmanager
def _stage_in(folder: Path) -> Iterator[Path]:
    """It is locked before it exists, so no other run can take it for abandoned."""
    stage = folder / f".partial-{secrets.token_hex(4)}"
    lock = _lock_of(stage)
    try:
        with suppress(OSError):  # where nothing can be locked, no other run removes anything
            lock.acquire()
        stage.mkdir()
        yield stage
    finally:
        _remove(stage, lock)


def _remove_abandoned(folder: Path) -> None:
    """A run that was killed outright leaves its stage, but the system frees its lock."""
    for stage in folder.glob(".partial-????????/"):
        with suppress(OSError):
            (lock := _lock_of(stage)).acquire()
            _remove(stage, lock)


def _lock_of(stage: Path) -> FileLock:
    return FileLock(f"{stage}.lock", blocking=False, fallback_to_soft=False)


def _remove(stage: Path, lock: FileLock) -> None:
    shutil.rmtree(stage, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def check_free(folder: Path, names: Sequence[str], force: bool) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            raise ValueError(f"{path} is a folder; give another place with -o")
        if path.exists() and not force:
            raise ValueError(f"{path} exists; give another place with -o, or add --force")


def write_tracks(
    paths: Sequence[Path],
    blocks: Iterable[np.ndarray],
    sample_rate: int,
    n_samples: int,
    channels: int = 1,
) -> None:
    """Write each row of (sources, samples) blocks as a float WAV file, which cannot clip."""
    container = "WAV" if n_samples * channels < WAV_SAMPLES else "RF64"
    try:
        with ExitStack() as stack:
            files = [
                stack.enter_context(
                    soundfile.SoundFile(name, "w", sample_rate, channels, "FLOAT", format=container)
                )
                for name in map(system_name, paths)
            ]
            for block in blocks:
                for file, samples in zip(files, block, strict=True):
                    file.write(samples)
    except soundfile.LibsndfileError, AssertionError:  # soundfile asserts on a short write
        raise OSError(f"cannot write to {paths[0].parents[1]}: is the disk full?") from None


def system_name(path: Path) -> str | bytes:
    """For soundfile, which cannot encode a name from another locale, such as one in Latin-1."""
    return str(path) if os.name == "nt" else os.fsencode(path)
