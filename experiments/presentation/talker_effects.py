"""Inference on a mean score when the same talkers recur in several combinations.

The model is a multiple-membership random-effects model (Browne, Goldstein and Rasbash, 2001): a
combination's score is the mean, plus an effect of each of its talkers, plus noise. With a share h
of the variance due to talkers, the scores' covariance is proportional to (1 - h) I + h K, where
K[i, j] is the fraction of their talkers that combinations i and j have in common.

h is estimated by restricted maximum likelihood (REML), which gives a standard error. Few talkers
say little about h, so the ratio of mean to standard error does not follow Student's t. Its
distribution comes from a parametric bootstrap (Davison and Hinkley, 1997, section 5.2), at every h
that the scores make plausible, and the largest p-value counts.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

Talkers = tuple[frozenset[str], ...]
"""Who speaks in each combination."""

SHARES = np.sin(np.linspace(0, 1.45, 40)) ** 2  # the values of h tried: densest near 0 and 1
PLAUSIBLE = 0.8  # of the greatest likelihood; so set that intervals cover 95% in simulation
DRAWS = 2000  # of the bootstrap; a p-value of 0.05 is then right within 0.002
RATIOS = np.r_[0, np.geomspace(0.5, 500, 47)]  # of mean to standard error, at which p is tabulated


@dataclass(frozen=True)
class Estimate:
    """A mean, the half-width of its interval, and the two-sided p-value against a mean of zero."""

    mean: float
    margin: float
    p: float


def estimate(scores: np.ndarray, talkers: Talkers, level: float) -> Estimate:
    """From a score for each combination. If no talker recurs, this is Student's t-test."""
    count, mean = len(scores), float(np.mean(scores)) if len(scores) else np.nan
    if len(set(talkers)) < 2 or not np.isfinite(mean):  # one set of talkers says nothing of others
        return Estimate(mean, np.nan, np.nan)
    if np.ptp(scores) == 0:
        return Estimate(mean, 0.0, float(mean == 0))
    if sum(map(len, talkers)) == len(frozenset().union(*talkers)):
        error = np.std(scores, ddof=1) / np.sqrt(count)
        p = 2 * stdtr(count - 1, -abs(mean) / error)
        return Estimate(mean, error * stdtrit(count - 1, (1 + level) / 2), p)
    design = _design(talkers)
    log_likelihoods, error = design.fit(design.powers(scores - mean))
    plausible = np.flatnonzero(log_likelihoods >= log_likelihoods.max() + np.log(PLAUSIBLE))
    tails = np.max([design.tail(index) for index in plausible], axis=0)
    quantiles = -ndtri(tails.clip(1e-300) / 2)  # nearly linear in the ratio, so they interpolate
    critical = np.interp(ndtri((1 + level) / 2), quantiles, RATIOS)
    p = 2 * ndtr(-np.interp(abs(mean) / error, RATIOS, quantiles))
    return Estimate(mean, float(critical * error), float(p))


class Design:
    """The contrasts between combinations, turned so that they are independent whatever h is.

    The last contrast stands for all those, if any, that no talker affects.
    """

    def __init__(self, talkers: Talkers) -> None:
        names = sorted(frozenset().union(*talkers))
        members = np.array([[name in heard for name in names] for heard in talkers], float)
        members /= np.sqrt(members.sum(axis=1, keepdims=True))  # K is members @ members.T
        count, average = len(members), members.mean(axis=0)
        axes, sizes, loadings = np.linalg.svd(members - average, full_matrices=False)
        rank = int((sizes > 1e-8).sum())
        self.axes, self.freedom = axes[:, :rank], count - 1
        self.counts = np.r_[np.ones(rank), self.freedom - rank]
        h = SHARES[:, None]
        self.variances = 1 - h + h * np.r_[sizes[:rank] ** 2, 0]  # (shares, contrasts)
        self.mean_variances = (1 - SHARES) / count + SHARES * (average @ average)
        self.covariances = h * np.r_[(sizes * (loadings @ average))[:rank], 0]  # with the mean
        self.tail = cache(self._bootstrap)

    def powers(self, deviations: np.ndarray) -> np.ndarray:
        """The squared contrasts."""
        powers = (deviations @ self.axes) ** 2
        return np.r_[powers, max(0, deviations @ deviations - powers.sum())]

    def fit(self, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The restricted log-likelihood of each share, and the standard error of the mean."""
        scales = powers @ (1 / self.variances).T / self.freedom
        log_likelihoods = (
            -(self.freedom * np.log(scales) + np.log(self.variances) @ self.counts) / 2
        )
        best = log_likelihoods.argmax(axis=-1, keepdims=True)
        variances = np.take_along_axis(scales * self.mean_variances, best, axis=-1)
        return log_likelihoods, np.sqrt(variances[..., 0])

    def _bootstrap(self, index: int) -> np.ndarray:
        """How often each of RATIOS is exceeded, with a true mean of zero and this one of SHARES.

        Only the contrasts are drawn. Given those the mean is Gaussian, so its tail is exact.
        """
        random = np.random.default_rng(0)
        draws = random.standard_normal((DRAWS, len(self.counts)))
        draws[:, -1] = np.sqrt(2 * random.gamma(self.counts[-1] / 2, size=DRAWS))  # chi
        variances = self.variances[index]
        slopes = self.covariances[index] / np.sqrt(variances)
        bounds = np.outer(RATIOS, self.fit(draws**2 * variances)[1])
        centres, spread = draws @ slopes, np.sqrt(self.mean_variances[index] - slopes @ slopes)
        return (ndtr((centres - bounds) / spread) + ndtr((-centres - bounds) / spread)).mean(axis=1)


_design = lru_cache(64)(Design)
