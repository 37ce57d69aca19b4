"""Noise at the microphones: white, diffuse, babble, or from one point in the room."""

from pathlib import Path

import numpy as np

from ...acoustics import SPEED_OF_SOUND
from ...stft import Stft
from ..support.settings import Settings, choice
from . import corpus, draws
from .room import Room, convolve

KINDS = ("white", "diffuse", "babble", "point")
PINK_FROM = 80.0  # hertz; below, the spectrum is flat, or inaudible rumble would hold the power


class Noise:
    """`noise.snr` dB below the sum of the talkers, over all microphones and the whole scene."""

    def __init__(self, settings: Settings, room: Room, talkers: list[corpus.Excerpt]) -> None:
        self.kind, self.snr = choice(settings, "noise.kind", KINDS), settings["noise"]["snr"]
        if self.snr is not None:
            (self.snr,) = draws.values(settings, "noise.snr", 1, (-40, 200), (5, 30)).tolist()
        elif self.kind != "white":
            raise ValueError(f"noise.kind={self.kind} needs a level too, such as noise.snr=10")
        self._seed, self._room = [settings["seed"], settings["combination"], 2], room
        self.crowd = corpus.crowd(settings, talkers) if self.kind == "babble" else []
        if self.kind == "point" and not hasattr(room, "noise_responses"):
            raise ValueError("noise.kind=point needs room=shoebox or room=measured")
        if self.kind in ("diffuse", "babble") and not room.knows_microphones:
            raise ValueError(
                f"noise.kind={self.kind} needs a room whose microphones have positions"
            )

    def added_to(self, mixture: np.ndarray, cache: Path | None) -> np.ndarray:
        if self.snr is None:
            return mixture
        random, rate, length = (
            np.random.default_rng(self._seed),
            self._room.sample_rate,
            mixture.shape[1],
        )
        noise = random.standard_normal(mixture.shape)
        if self.kind == "point":
            responses = self._room.noise_responses(random, cache)  # type: ignore[attr-defined]
            source = pink(random.standard_normal((1, length + responses.shape[-1])), rate)
            noise = convolve(source, responses)[0, :, responses.shape[-1] :][:, :length]
        elif self.kind == "diffuse":
            noise = diffuse(pink(noise, rate), self._room.microphones, rate)
        elif self.kind == "babble":
            voices = [
                np.resize(part.read(rate, round(part.seconds * rate)), length)
                for part in self.crowd
            ]
            shifts = random.integers(length, size=(len(mixture), corpus.CROWD))
            sums = [
                sum(np.roll(voices[k % len(voices)], by) for k, by in enumerate(row))
                for row in shifts
            ]
            noise = diffuse(np.array(sums), self._room.microphones, rate)
        level = 1 if self.kind == "white" else noise.std()
        return mixture + noise / level * mixture.std() * 10 ** (-self.snr / 20)


def pink(white: np.ndarray, sample_rate: int) -> np.ndarray:
    hertz = np.fft.rfftfreq(white.shape[-1], 1 / sample_rate)
    return np.fft.irfft(np.fft.rfft(white) * np.maximum(hertz, PINK_FROM) ** -0.5, white.shape[-1])


def diffuse(
    independent: np.ndarray, microphones: np.ndarray | None, sample_rate: int
) -> np.ndarray:
    """Mix one signal per microphone to the coherence of sound from all directions: sin(kd) / kd."""
    if microphones is None:
        raise ValueError("diffuse noise and babble need the scene to give its `microphones`")
    stft = Stft.from_seconds(sample_rate, 0.064, 0.016)
    apart = np.linalg.norm(microphones[:, None] - microphones, axis=-1)
    coherence = np.sinc(
        2 * np.multiply.outer(stft.frequencies(sample_rate), apart) / SPEED_OF_SOUND
    )
    powers, axes = np.linalg.eigh(coherence)
    root = (
        axes * np.sqrt(powers.clip(0))[:, None]
    ) @ axes.mT  # the one that is smooth in frequency
    mixed = root @ stft.forward(independent).swapaxes(0, 1)
    return stft.inverse(mixed.swapaxes(0, 1), independent.shape[-1])
