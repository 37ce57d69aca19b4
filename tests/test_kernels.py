"""Kernels that have no other plain reference, on data that differs from bin to bin."""

from itertools import permutations

import numpy as np
import pytest

from bss.align import align_sequences
from bss.methods.duet import _add_votes
from bss.methods.fdica import independent_components
from bss.methods.linear import whitening


def test_duet_votes_for_every_delay_that_fits_a_phase():
    rng = np.random.default_rng(0)
    rows, periods, weights = rng.integers(5, size=300), rng.uniform(3, 60, 300), rng.random(300)
    columns, counts = periods * rng.random(300), np.zeros((5, 40), np.float32)
    _add_votes(rows, columns, periods, weights, counts)
    places = np.rint(columns[:, None] + periods[:, None] * np.arange(20)).astype(int)
    expected = np.zeros((5, places.max() + 1))
    np.add.at(expected, (rows[:, None], places), weights[:, None])
    assert np.allclose(counts, expected[:, :40])


def test_fdica_steers_as_its_paper_says():
    x = np.random.default_rng(0).laplace(size=(3, 6, 400)).view(complex)
    y = whitening(x, 3) @ x.swapaxes(0, 1)
    for _ in range(3):
        weights = (np.abs(y) ** 2 + 1e-4) ** -0.5
        for k in range(3):
            powers = (weights * np.abs(y[:, k, None]) ** 2).mean(axis=-1)
            steps = (weights * y * y[:, k, None].conj()).mean(axis=-1) / powers
            steps[:, k] = 1 - powers[:, k] ** -0.5
            y = y - steps[..., None] * y[:, k, None]
    assert np.allclose(independent_components(x, 3, 3)[1], y.swapaxes(0, 1), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_global_alignment_follows_equations_11_to_13(seed):
    rng = np.random.default_rng(seed)
    v = rng.random((40, 3, 30)) * rng.uniform(0.2, 3, (40, 3, 1)) + 0.3 * rng.random((3, 30))
    orders = np.array(list(permutations(range(3))))

    def standard(sequences):
        centred = sequences - sequences.mean(axis=-1, keepdims=True)
        return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-30)

    def best(f, targets):
        return orders[np.einsum("pkt,kt->p", standard(v[f])[orders], targets).argmax()]

    chosen, below = [], np.zeros((3, 30))
    for f in range(40):
        chosen.append(best(f, below))
        below += standard(v[f])[chosen[f]]
    for _ in range(30):
        centroids = standard(sum(v[f, chosen[f]] for f in range(40)))
        chosen = [best(f, centroids) for f in range(40)]
    found = align_sequences(v.swapaxes(0, 1), adjacent=0, harmonic=False)
    assert np.array_equal(found.T, chosen)
