"""The penalized regression, on sums whose answer is known in closed form."""

import numpy as np
import pytest

from grayling.model.terms.regression import Effects

GROUPS, INFORMATION = 32, 100


class TwoBins:
    """Each group's own estimate of half the difference between two bins."""

    def __init__(self, estimates):
        self.scores = np.outer(estimates, [1, -1]) * INFORMATION / 2

    def compare(self, term):
        return np.array([self.scores, np.full(self.scores.shape, INFORMATION / 2)])


def fitted(mean, spread):
    effects = Effects(range(1), [np.array([[1.0], [-1.0]])])
    effects.step(TwoBins(mean + spread * np.tile([1, -1], GROUPS // 2)))
    return effects.values[0]


@pytest.mark.parametrize("spread", [0.1, 0.4])
def test_an_effect_grows_from_nothing_to_its_estimate_as_the_groups_come_to_agree(spread):
    error = spread / np.sqrt(GROUPS - 1)
    means = np.linspace(0, 12 * error, 121)
    found = np.array([fitted(mean, spread) for mean in means])
    assert np.abs(found[means < 1.5 * error]).max() < 0.01 * error
    assert found[-1] == pytest.approx(means[-1] * (1 - 6 / 12**2), rel=0.03)
    assert np.diff(found).min() + 1e-12 >= 0 and np.diff(found).max() < 0.25 * error
