import numpy as np
import pytest
from scipy import stats

from defilade.tools.playtest.statistics import evenness, holm, mean_margin, paired_p_value, rate


@pytest.mark.parametrize(("count", "of"), [(0, 7), (3, 10), (65, 100), (1000, 1000)])
def test_rates_and_splits_agree_with_scipy(count, of):
    expected, found = stats.binomtest(count, of), rate(count, of)
    assert (found.low, found.high) == pytest.approx(tuple(expected.proportion_ci(method="wilson")))
    assert evenness(count, of - count) == pytest.approx(expected.pvalue)


def test_the_paired_test_is_exact_when_small_and_near_students_when_large():
    assert paired_p_value(np.array([1.0, 2, 3, 4, 5, 0])) == 2 / 32
    assert paired_p_value(np.zeros(50)) == 1
    differences = np.random.default_rng(1).normal(0.2, 1, 80)
    student = stats.ttest_1samp(differences, 0)
    assert paired_p_value(differences) == pytest.approx(student.pvalue, abs=0.015)
    assert mean_margin(differences) == pytest.approx(student.confidence_interval().high - differences.mean())


def test_many_measures_of_noise_are_seldom_called_a_change():
    noise = np.random.default_rng(2).normal(size=(300, 7, 10))
    p_values = [[paired_p_value(measure) for measure in playtest] for playtest in noise]
    assert np.mean([min(holm(each)) < 0.05 for each in p_values]) < 0.08
    assert np.mean([min(each) < 0.05 for each in p_values]) > 0.2
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
