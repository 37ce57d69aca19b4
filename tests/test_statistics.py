"""Intervals and tests, against SciPy and against simulated scores whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from bss.experiments.presentation import statistics, talker_effects
from bss.experiments.presentation.statistics import differences, intervals


def dealt(n_talkers, n_combinations, random):
    """(combinations, talkers): who is heard, four at a time and all about equally often."""
    decks = [random.permutation(n_talkers)[: n_talkers // 4 * 4] for _ in range(n_combinations)]
    hands = np.concatenate(decks).reshape(-1, 4)[:n_combinations]
    return np.eye(n_talkers)[hands].sum(axis=1)


def simulated(n_talkers, n_combinations, share, trials, difference=0):
    """Rows of many studies. Talker effects make up this share of the scores' unit variance."""
    random = np.random.default_rng([n_talkers, round(100 * share)])
    for _ in range(4):
        heard = dealt(n_talkers, n_combinations, random)
        effects = random.normal(size=(trials // 4, n_talkers)) @ heard.T / 2
        scores = share**0.5 * effects + (1 - share) ** 0.5 * random.normal(size=effects.shape)
        names = [" + ".join(map(str, np.flatnonzero(row))) for row in heard]
        trial, combination = np.indices(scores.shape).reshape(2, -1)
        columns = {"trial": trial, "combination": combination, "score": scores.ravel() + difference}
        yield pd.DataFrame(columns | {"talkers": np.array(names)[combination]})


def coverage(studies):
    found = pd.concat(intervals(rows, "score", ["trial"]) for rows in studies)
    return ((found.low < 0) & (found.high > 0)).mean()


@pytest.mark.parametrize("share", [0.05, 0.2, 0.5, 0.8])
@pytest.mark.parametrize("n_talkers, n_combinations", [(9, 8), (32, 96)])
def test_intervals_cover_zero_although_talkers_recur(n_talkers, n_combinations, share):
    assert 0.92 <= coverage(simulated(n_talkers, n_combinations, share, 2000)) <= 0.98


def test_more_combinations_of_the_same_talkers_buy_no_significance():
    assert coverage(simulated(9, 120, 0.5, 400)) > 0.92
    assert coverage(simulated(9, 120, 0.02, 2000)) > 0.92
    assert coverage(rows.drop(columns="talkers") for rows in simulated(9, 120, 0.5, 400)) < 0.5


def test_a_true_difference_is_found_and_p_agrees_with_the_interval():
    found = pd.concat(
        statistics.tested(r, "score", ["trial"]) for r in simulated(32, 96, 0.3, 200, 0.7)
    )
    assert 0.8 < (found.low > 0).mean() < 1
    assert ((found.p < 0.05) == (found.low > 0)).all()


def test_the_restricted_likelihood_is_that_of_dense_algebra():
    heard = dealt(9, 20, random := np.random.default_rng(0))
    scores = heard @ random.normal(size=9) + random.normal(size=20)
    design = talker_effects.Design(tuple(frozenset(map(str, np.flatnonzero(r))) for r in heard))
    found, error = design.fit(design.powers(scores - scores.mean()))
    contrasts, expected, errors = scipy.linalg.null_space(np.ones((1, 20))), [], []
    for share in talker_effects.SHARES:
        covariance = (1 - share) * np.eye(20) + share * heard @ heard.T / 4
        values, shape = scores @ contrasts, contrasts.T @ covariance @ contrasts
        scale = values @ np.linalg.solve(shape, values) / 19
        expected.append(scipy.stats.multivariate_normal(cov=scale * shape).logpdf(values))
        errors.append(np.sqrt(scale * covariance.mean()))
    assert np.ptp(found - expected) < 1e-8 and error == pytest.approx(errors[np.argmax(expected)])


def test_with_fresh_talkers_intervals_are_those_of_a_paired_t_test_over_combinations():
    random = np.random.default_rng(0)
    scores = random.normal(size=(2, 1, 8)) + 0.1 * random.normal(size=(2, 12, 8))
    index = pd.MultiIndex.from_product([["new", "old"], range(12), range(8)])
    rows = pd.DataFrame({"score": scores.ravel()}, index)
    rows = rows.reset_index(names=["system", "rt60", "combination"]).sample(frac=1, random_state=0)
    rows["talkers"] = rows.combination.map("a{0} + b{0}".format)
    found = intervals(differences(rows, "score", "old", ["rt60"]), "score", ["system"]).iloc[0]
    expected = scipy.stats.ttest_rel(*scores.mean(axis=1)).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert found.combinations == 8


def test_p_values_are_scipys_with_holms_correction():
    scores = np.random.default_rng(0).normal([[0.6], [0], [2]], 1, (3, 9))
    rows = pd.DataFrame(scores).stack().rename("lead").rename_axis(["system", "combination"])
    found = statistics.tested(rows.reset_index(), "lead", ["system"])
    p = scipy.stats.ttest_1samp(scores, 0, axis=1).pvalue
    assert np.allclose(found.p, p)
    assert np.allclose(found.p_holm[p.argsort()], np.maximum.accumulate(np.sort(p) * [3, 2, 1]))


def test_the_same_talkers_in_every_combination_give_no_interval():
    rows = pd.DataFrame({"combination": range(6), "score": [5, 6, 5, 7, 6, 5], "talkers": "a + b"})
    found = intervals(rows.assign(system="x"), "score", ["system"]).iloc[0]
    assert found["mean"] == pytest.approx(34 / 6) and np.isnan(found.low)
