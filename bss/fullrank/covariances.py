"""The matrices R: their start, their short form, and their update."""

import numpy as np

from ..compiled.cholesky import back_substitute, factorise, forward_substitute
from ..compiled.jit import inline
from ..compiled.lanes import Lanes, abs2, conj, if_below

DECAY = 0.3  # of the power from frame to frame, at the start
MOMENTUM = 0.5  # the share of R's last step that its next repeats, which halves the iterations
TAPER = 0.99  # each update shrinks R by this for each frame of lag, or it would fit chance
MAX_GROWTH = 10.0  # a covariance's step is refused past this, as rounding has then ruined its sums


def spread(covariances: np.ndarray, span: int) -> np.ndarray:
    """Extend single-frame covariances over `span` frames, with a decaying tail."""
    return np.kron(np.diag(DECAY ** np.arange(span)).astype(np.float32), covariances)


def shortened(covariances: np.ndarray, size: int, n_talkers: int) -> np.ndarray:
    """The first `size` rows. Talkers lose their late echoes, and steady noise keeps its power."""
    kept = covariances[..., :size, :size].copy()
    whole, left = (np.einsum("fnii->fn", each[:, n_talkers:]).real for each in (covariances, kept))
    kept[:, n_talkers:] *= (whole / (left + np.float32(1e-30)))[..., None, None]
    return kept


@inline
def update_covariance(covariance: Lanes, matrices: Lanes, n_rows: int) -> None:
    """R <- K R K^H, with K from `set_step`. A frame has `n_rows` rows.

    Taken as (K L)(K L)^H with L L^H = R, the step keeps R positive whatever the rounding.
    """
    factor, step, root = matrices[0], matrices[1], matrices[2]
    size = len(covariance)
    old_level, new_level = 0.0, 1e-20
    for i in range(size):
        old_level += covariance[i, i].real
        for j in range(i + 1):
            factor[i, j] = covariance[i, j]
    factorise(factor, old_level * 1e-7 + 1e-20)
    for j in range(size):
        factor[j, j] = 1.0 / factor[j, j].real
        for i in range(size):
            entry = step[j, i] * factor[j, j]
            for k in range(j + 1, size):
                entry += step[k, i] * factor[k, j]
            root[i, j] = entry
            new_level += abs2(entry)
    for i in range(size):
        for j in range(i + 1):
            entry = root[i, 0] * conj(root[j, 0])
            for k in range(1, size):
                entry += root[i, k] * conj(root[j, k])
            entry *= TAPER ** (i // n_rows - j // n_rows)
            entry = if_below(new_level, MAX_GROWTH * old_level, entry, covariance[i, j])
            covariance[j, i], covariance[i, j] = conj(entry), entry


@inline
def set_step(velocity: Lanes, n: int, sums: Lanes, matrices: Lanes) -> None:
    """K = 2 (observed + expected)^-1 observed, with momentum; transposed, in `matrices[1]`.

    K is the identity where the gradient vanishes. It needs far fewer iterations than EM.
    """
    total, step = matrices[0], matrices[1]
    level = 1e-20
    for i in range(len(step)):
        for j in range(i + 1):
            observed, expected = sums[i, j, n, 0], sums[i, j, n, 1]
            total[i, j] = observed + expected
            step[j, i], step[i, j] = observed - expected, conj(observed - expected)
        level += total[i, i].real
    factorise(total, level * 1e-7)
    for i in range(len(step)):
        forward_substitute(total, step[i])
        back_substitute(total, step[i])
        for j in range(len(step)):
            velocity[i, j] = step[i, j] = step[i, j] + MOMENTUM * velocity[i, j]
        step[i, i] += 1.0
