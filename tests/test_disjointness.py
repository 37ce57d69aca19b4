import numpy as np
import pytest
from classic_scenes import speech

import bss
from bss.metrics import disjointness, ideal_binary_masks


def random_sources(random):
    shape = (random.integers(2, 7), 20, 30)
    return random.standard_cauchy(shape) * np.exp(2j * np.pi * random.random(shape))


def test_a_worked_example():
    sources = np.array([[[3.0, 1, 0]], [[1, 2, 2]]])
    masks = ideal_binary_masks(sources)
    assert masks.tolist() == [[[True, False, False]], [[False, True, True]]]
    scores = disjointness(sources, masks)
    assert scores.psr == pytest.approx([9 / 10, 8 / 9])
    assert scores.sir == pytest.approx([9, 8])
    assert scores.wdo == pytest.approx([8 / 10, 7 / 9])
    assert ideal_binary_masks(sources, 7)[1].tolist() == [[False, False, True]]  # 2 : 1 is 6 dB


@pytest.mark.parametrize("seed", range(20))
def test_wdo_is_psr_less_psr_over_sir_and_the_0_db_mask_is_the_best(seed):
    random = np.random.default_rng(seed)
    sources = random_sources(random)
    best = disjointness(sources, ideal_binary_masks(sources)).wdo
    soft = random.random(sources.shape)
    for masks in (soft, soft > 0.5, ideal_binary_masks(sources, random.uniform(-10, 10))):
        scores = disjointness(sources, masks)
        assert scores.wdo == pytest.approx(scores.psr - scores.psr / scores.sir)
        assert (scores.wdo <= best + 1e-12).all()


def test_disjoint_sources_score_one_and_an_empty_mask_zero():
    sources = np.eye(3)[:, None]
    assert disjointness(sources, sources > 0).wdo.tolist() == [1, 1, 1]
    assert disjointness(sources, sources > 9).wdo.tolist() == [0, 0, 0]


@pytest.mark.parametrize(("count", "published"), [(2, 0.94), (4, 0.83)])
def test_speech_is_as_disjoint_as_published(count, published):
    draws = [bss.Stft(1024, 512, "hamming").forward(speech(count, seed)) for seed in range(8)]
    wdo = np.mean([disjointness(each, ideal_binary_masks(each)).wdo for each in draws])
    assert wdo == pytest.approx(published, abs=0.04)


def test_bad_input_is_named():
    sources = np.ones((2, 4, 5))
    with pytest.raises(ValueError, match="sources, bins, frames"):
        ideal_binary_masks(sources[0])
    with pytest.raises(ValueError, match="masks are"):
        disjointness(sources, sources[0])
    with pytest.raises(ValueError, match="source 1 is silent"):
        disjointness(sources * [[[1]], [[0]]], sources)
