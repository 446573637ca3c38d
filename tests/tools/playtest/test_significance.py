import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from defilade.tools.playtest.comparing import holm, mean_margin, paired_p_value
from defilade.tools.playtest.results import evenness, rate


@pytest.mark.parametrize(
    ("count", "of", "low", "high", "p_value"),
    [
        (0, 0, 0, 1, 1),
        (0, 7, 0, 0.3543, 0.0156),
        (3, 10, 0.1078, 0.6032, 0.3438),
        (65, 100, 0.5525, 0.7364, 0.0035),
    ],
)
def test_a_rate_has_wilsons_interval_and_a_split_its_exact_p_value(count, of, low, high, p_value):
    found = rate(count, of)
    assert (found.low, found.high, evenness(count, of - count)) == pytest.approx(
        (low, high, p_value), abs=1e-4
    )


def test_commands_and_workers_start_without_scipy_stats():
    modules = "defilade.tools.cli.app, defilade.tools.playtest.worker"
    code = f"import sys, {modules}; assert 'scipy.stats' not in sys.modules"
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


def test_the_paired_test_is_exact_when_small_and_near_students_when_large():
    assert paired_p_value(np.array([1.0, 2, 3, 4, 5, 0])) == 2 / 32
    assert paired_p_value(np.zeros(50)) == paired_p_value(np.array([3.0])) == 1
    differences = np.random.default_rng(1).normal(0.2, 1, 80)
    student = stats.ttest_1samp(differences, 0)
    assert paired_p_value(differences) == pytest.approx(student.pvalue, abs=0.015)
    assert mean_margin(differences) == pytest.approx(student.confidence_interval().high - differences.mean())


def test_many_measures_of_noise_are_seldom_called_a_change():
    noise = np.random.default_rng(2).normal(size=(150, 7, 8))
    p_values = [[paired_p_value(measure) for measure in playtest] for playtest in noise]
    assert np.mean([min(holm(each)) < 0.05 for each in p_values]) < 0.08
    assert np.mean([min(each) < 0.05 for each in p_values]) > 0.2
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
