"""STOI and PESQ on signals that their packages cannot take as they are."""

import numpy as np
import pesq
import pytest
from classic_scenes import speech

import bss
from bss.metrics import perceptual

RATE = 8000


@pytest.fixture(scope="module")
def pair():
    clean = speech(2, 1, 6, RATE)
    return clean[:1], clean[:1] + 0.2 * clean[1:]


def test_pesq_of_200_seconds_is_that_of_its_parts(pair):
    clean, noisy = (np.tile(signal, 33) for signal in pair)
    expected = pesq.pesq(RATE, clean[0, : 18 * RATE], noisy[0, : 18 * RATE], "nb")
    assert perceptual.pesq(clean, noisy, RATE) == pytest.approx([expected], abs=1e-3)


def test_pesq_leaves_out_the_stretches_in_which_a_talker_is_silent(pair):
    clean, noisy = (np.tile(signal, 3) for signal in pair)
    padded = [np.pad(signal, ((0, 0), (0, 36 * RATE))) for signal in (clean, noisy)]
    assert perceptual.pesq(*padded, RATE) == pytest.approx(perceptual.pesq(clean, noisy, RATE))


def test_a_silent_output_gets_the_lowest_scores(pair):
    assert perceptual.pesq(pair[0], 0 * pair[1], RATE) == [1]
    assert perceptual.stoi(pair[0], 0 * pair[1], RATE) == [0]


@pytest.mark.parametrize("metric", [perceptual.stoi, perceptual.estoi, perceptual.pesq])
def test_too_little_speech_has_no_score(pair, metric):
    with pytest.raises(bss.NotApplicable, match=r"STOI needs|PESQ finds"):
        metric(*(signal[:, RATE : RATE + 1500] for signal in pair), RATE)
