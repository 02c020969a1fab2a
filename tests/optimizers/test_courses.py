"""Users' checkpoints replay only while a seed gives the same points, so these must not change.

The values are records of the released behaviour, not evidence that it is right.
"""

import json
from pathlib import Path

import pytest

import baitball as bb
from support import BOX, bowl

RELEASED = json.loads((Path(__file__).parent / "courses.json").read_text())


@pytest.mark.parametrize("name", RELEASED)
def test_a_seed_takes_the_released_course(name):
    result = bb.minimize(bowl, BOX, optimizer=name, budget=150, seed=1)
    assert result.x.tolist() == pytest.approx(RELEASED[name], rel=1e-7)
