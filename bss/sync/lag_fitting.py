"""The smooth course of the lag that best fits the links between segments.

A link can be measured only if the lag is nearly right at both its ends. So near links come first,
and the fit to them carries the next, which reach several times as far.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.linalg import LinearOperator, cg

from .patterns import Links, Patterns

GROWTH = 3  # of the links' reach
# The weight of the lag's curvature, in links: from a clock that wanders fast to a steady one. The
# stiffest is taken whose misfit is within this factor of the least.
STIFFNESSES, TOLERANCE = (1e1, 1e3, 1e5, 1e7, 1e9), 1.1
# The least stiff follows a step in the drift, but talkers' heads too, so its misfit counts more.
HANDICAP = 1.5
REWEIGHTINGS = 3
NEAR = 4  # segments: links this short are in the preconditioner


def link_up(patterns: Patterns, reaches: Sequence[int]) -> Links:
    """For each segment, its best link within each range of distances that ends at a reach."""
    ranges = [(a + 1, b) for a, b in pairwise([0, *reaches]) if a + 1 < len(patterns.lags)]
    return Links.joined([patterns.links(*each) for each in ranges])


def fit_lags(patterns: Patterns, cuts: list[int], nearest: int) -> tuple[np.ndarray, Links]:
    """Lags and their links. Up to `nearest` segments apart, `patterns.lags` are nearly right."""
    count, reach, measured = len(patterns.lags), 0, []
    while reach < count - 1:
        shortest, reach = reach + 1, max(1, GROWTH * reach)
        measured.append(patterns.links(shortest, reach))
        if nearest < reach < count - 1:
            lags = _solve(patterns.lags, Links.joined(measured), cuts, STIFFNESSES[1])
            patterns = patterns.at(lags)
    links, fits = Links.joined(measured), [patterns.lags]
    for stiffness in STIFFNESSES:
        fits.append(_solve(fits[-1], links, cuts, stiffness))
    misfits = [links.weights @ np.abs(links.errors(lags)).clip(max=1e-4) for lags in fits[1:]]
    misfits[0] *= HANDICAP
    return fits[1 + np.flatnonzero(misfits <= TOLERANCE * min(misfits))[-1]], links


def _solve(lags: np.ndarray, links: Links, cuts: list[int], stiffness: float) -> np.ndarray:
    """Least squares, reweighted against links between different talkers."""
    count, rows = len(lags), np.arange(len(links.delay))
    if count < 3 or not len(rows):
        return lags
    places = np.tile(rows, 2), np.concatenate([links.first, links.second])
    spans = sparse.csr_array((np.repeat([-1.0, 1.0], len(rows)), places), (len(rows), count))
    smooth = np.ones(count)
    smooth[[*cuts, *(cut - 1 for cut in cuts)]] = 0
    bends = sparse.diags_array([1.0, -2.0, 1.0], offsets=[0, 1, 2], shape=(count - 2, count))
    prior = (bends.T * (stiffness * smooth[1:-1])) @ bends
    for _ in range(REWEIGHTINGS):
        weights = links.weights * links.trust(lags)
        weights /= weights.mean()
        normal = (spans.T * weights) @ spans + prior + 1e-5 * sparse.eye_array(count)
        gradient = spans.T @ (weights * links.errors(lags)) - prior @ (lags - lags[0])
        bands = [np.pad(normal.diagonal(k), (min(k, count), 0)) for k in range(NEAR, -1, -1)]
        factor = cholesky_banded(bands), False
        near = LinearOperator(normal.shape, lambda x, f=factor: cho_solve_banded(f, x), dtype=float)
        step = cg(normal, gradient, M=near, rtol=1e-8, maxiter=100)[0]
        lags = lags + step - step.mean()  # links say nothing of the mean
    return lags
