import os

import hypothesis
import pytest

import baitball as bb

# The first example of a test may compile.
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(params=bb.optimizers())
def optimizer(request):
    return request.param


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "COLUMNS", "200")
    return tmp_path
