"""Whether two tracks are better explained with a gain undone than as they are.

Their level ratio also moves when another talker takes over, or when echoes outlast a word. So both
versions are fitted with a model that can explain that: in each bin a mixture of complex angular
central Gaussians, whose weights change from frame to frame.
"""

import numpy as np

ITERATIONS = 20  # in fewer, the classes of a panned mix have not yet found its talkers
WORTHWHILE = 0.01  # nats per time-frequency bin; a step of 2 dB on an array gains several times it
SPREAD, LOADING = 0.01, 1e-3  # added to each weight, and to each covariance's diagonal


def is_better_undone(
    ratios: np.ndarray, phases: np.ndarray, groups: np.ndarray, gain: np.ndarray, change: float
) -> bool:
    """For (bins, frames) log amplitude ratios and phase factors, and each frame's group and gain.

    A restless gain fits some of any recording, so it must also earn its mean `change` per frame.
    """
    members = (groups == np.unique(groups)[:, None]).astype(np.float32)
    undone, recorded = (
        _log_likelihood(each, phases, members) for each in (ratios - np.float32(gain), ratios)
    )
    return undone - recorded > WORTHWHILE + change


def _log_likelihood(ratios: np.ndarray, phases: np.ndarray, members: np.ndarray) -> float:
    """With x x^H and B as four real numbers. Scaled so, a gain needs no Jacobian."""
    products = np.stack([np.exp(-ratios), np.exp(ratios), phases.real, phases.imag], axis=1)
    distances = 2 * np.cosh(ratios - ratios.mean(axis=1, keepdims=True))[:, None]
    posteriors = (members + np.float32(SPREAD))[None]
    for _ in range(ITERATIONS):
        b = (posteriors / distances) @ products.mT
        b[..., :2] *= 1 + LOADING
        b /= np.sqrt(b[..., :1] * b[..., 1:2] - b[..., 2:3] ** 2 - b[..., 3:] ** 2)
        distances = (b[..., [1, 0, 2, 3]] * np.array([1, 1, -2, -2], np.float32)) @ products
        weights = posteriors.mean(axis=0) + np.float32(SPREAD)
        posteriors = weights / weights.sum(axis=0) / distances**2
        densities = posteriors.sum(axis=1, keepdims=True)
        posteriors /= densities
    return float(np.log(densities).mean())
