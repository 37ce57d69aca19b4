"""Write a set of files so that all of them appear, whole, or none does."""

import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile

WAV_SAMPLES = 1_000_000_000  # past 4 GB a WAV file needs the RF64 header


@contextmanager
def staged(folder: Path, names: Sequence[str], force: bool) -> Iterator[Path]:
    """Yield a hidden folder to write `names` in. They move to `folder` if all goes well."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; give a folder with -o")
    _check_free(folder, names, force)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a kill cleans up
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as stage:
            yield Path(stage)
            _check_free(folder, names, force)
            for name in names:
                Path(stage, name).replace(folder / name)
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)


def _check_free(folder: Path, names: Sequence[str], force: bool) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            raise ValueError(f"{path} is a folder; give another place with -o")
        if path.exists() and not force:
            raise ValueError(f"{path} exists; give another folder with -o, or add --force")


def write_tracks(
    paths: Sequence[Path], blocks: Iterable[np.ndarray], sample_rate: int, n_samples: int
) -> None:
    """Write each row of (sources, samples) blocks as a float WAV file, which cannot clip."""
    container = "WAV" if n_samples < WAV_SAMPLES else "RF64"
    try:
        with ExitStack() as stack:
            files = [
                stack.enter_context(
                    soundfile.SoundFile(path, "w", sample_rate, 1, "FLOAT", format=container)
                )
                for path in paths
            ]
            for block in blocks:
                for file, samples in zip(files, block, strict=True):
                    file.write(samples)
    except (soundfile.LibsndfileError, AssertionError):  # soundfile asserts on a short write
        raise OSError(f"cannot write to {paths[0].parents[1]}: is the disk full?") from None
