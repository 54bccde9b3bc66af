import numpy as np
import pytest
from scipy.optimize import brentq

from dos_tournaments.ratings.fit import _FARTHEST, _TRACE, centre_of


@pytest.mark.parametrize("bots", [1, 2, 3, 40])
@pytest.mark.parametrize("spread", [0, 0.5, 3, 20])
def test_the_centre_is_where_a_general_solver_finds_it(bots, spread):
    def pull(centre):
        away = strengths - centre
        return weights @ (np.clip(away, -_FARTHEST, _FARTHEST) + _TRACE * away)

    random = np.random.default_rng(bots)
    for _ in range(20):
        strengths = random.normal(0, spread, bots)
        weights = np.append(1, random.choice([0, _TRACE, 0.3, 1], bots - 1))
        assert centre_of(strengths, weights) == pytest.approx(brentq(pull, -200, 200), abs=1e-8)
