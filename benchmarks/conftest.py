"""Each benchmark times one side of a case. table.py sets the sides against each other."""

import os

import pytest

# One thread for everyone. This must precede the import of NumPy.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="Larger budgets and every size.")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture
def full(request):
    return request.config.getoption("--full")


@pytest.fixture
def race(benchmark):
    """Time `call`, which does `units` of work, as one `side` on one `member` of a `case`.

    `target` is the least ratio, of this side's time to baitball's, that we aim for.
    """

    def run(case, side, call, *, member="", units=1, target=None, rounds=3, warm_up=True):
        benchmark.group = case
        benchmark.extra_info.update(side=side, member=str(member), units=units, target=target)
        return benchmark.pedantic(call, rounds=rounds, warmup_rounds=int(warm_up))

    return run
