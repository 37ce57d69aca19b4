"""Rebuild speech/ and licences/ from Debian 12's packages.

Needs apt-get, dpkg-deb and ffmpeg, but not root:  python data/rebuild.py
"""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import butter, sosfilt

SAMPLE_RATE = 16_000
LONGEST = 20  # seconds
LEVEL = 0.05  # RMS
RUMBLE = 50  # hertz; some of the recordings have a DC offset
HEADERLESS = ("-f", "s16le", "-ar", "8000")


@dataclass(frozen=True)
class Recording:
    package: str
    pattern: str
    """The package's files that match are joined in the order of their names."""
    start: float = 0
    """Seconds to skip."""
    input_format: tuple[str, ...] = ()


TALKERS = {
    "female_en_allison": Recording("asterisk-core-sounds-en-g722", "demo-congrats.g722"),
    "female_fr_june": Recording("asterisk-core-sounds-fr-g722", "demo-instruct.g722"),
    "female_it_paola": Recording("asterisk-prompt-it-menardi-wav", "demo-congrats.wav"),
    "female_ru_ivrvoice": Recording("asterisk-core-sounds-ru-g722", "priv-callee-options.g722"),
    "male_en_cards": Recording("pocketsphinx-testdata", "cards/*.wav"),
    "male_en_librivox": Recording("pocketsphinx-testdata", "librivox/*.wav"),
    "male_en_ve9qrp": Recording("codec2-examples", "ve9qrp.raw", 6.2, HEADERLESS),
    "male_en_vk5qi": Recording("codec2-examples", "vk5qi.raw", 0.8, HEADERLESS),
    "male_it_carlo": Recording("asterisk-core-sounds-it-g722", "demo-instruct.g722"),
}


def unpack(package: str, folder: Path) -> None:
    folder.mkdir()
    subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "--extract", *folder.glob("*.deb"), folder], check=True)


def decode(path: Path, input_format: tuple[str, ...]) -> np.ndarray:
    output = ["-af", f"aresample={SAMPLE_RATE}:resampler=soxr", "-f", "f64le", "-"]
    command = ["ffmpeg", "-v", "error", *input_format, "-i", str(path), *output]
    return np.frombuffer(subprocess.check_output(command), "<f8")


def excerpt(recording: Recording, folder: Path) -> np.ndarray:
    paths = sorted(folder.rglob(recording.pattern))
    speech = np.concatenate([decode(path, recording.input_format) for path in paths])
    speech = sosfilt(butter(2, RUMBLE, "highpass", fs=SAMPLE_RATE, output="sos"), speech)
    speech = speech[round(recording.start * SAMPLE_RATE) :][: LONGEST * SAMPLE_RATE]
    return speech * LEVEL / speech.std()


def main() -> None:
    data = Path(__file__).parent
    with tempfile.TemporaryDirectory() as scratch:
        for package in {recording.package for recording in TALKERS.values()}:
            folder = Path(scratch, package)
            unpack(package, folder)
            notice = folder / "usr/share/doc" / package / "copyright"
            family = "asterisk-core-sounds" if "core-sounds" in package else package  # one notice
            shutil.copyfile(notice, data / "licences" / f"{family}.txt")
        for talker, recording in TALKERS.items():
            speech = excerpt(recording, Path(scratch, recording.package))
            soundfile.write(data / "speech" / f"{talker}.flac", speech, SAMPLE_RATE, "PCM_16")
    shutil.copyfile("/usr/share/common-licenses/LGPL-2.1", data / "licences" / "LGPL-2.1.txt")


if __name__ == "__main__":
    main()
