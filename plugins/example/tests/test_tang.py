import numpy as np
import pytest

import baitball as bb


@pytest.mark.parametrize("objective", bb.suite("example", dim=3), ids=str)
def test_contract_and_known_values(objective):
    bb.check_objective(objective)
    assert objective([0, 1, 2]) == (0 - 10 - 38) / 2
    assert objective(np.full(3, -2.903534)) == pytest.approx(objective.optimum)
