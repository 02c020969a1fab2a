"""Each benchmark times one side of a case. table.py sets the sides against each other."""

import os

import pytest

# One thread for everyone. This must precede the import of NumPy.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="Add the largest sizes and studies.")
    parser.addoption("--objective", default="classical/f9", help="What test_yours.py times.")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture
def race(benchmark):
    """Time `call` as one `side` on one `member` of a `case`.

    It does `units` of work, which it may return if they are not known beforehand.
    `target` is the least ratio, of this side's time to baitball's, that we aim for.
    """

    def run(case, side, call, *, member="", units=None, target=None, rounds=3, warm_up=True):
        benchmark.group = case
        result = benchmark.pedantic(call, rounds=rounds, warmup_rounds=int(warm_up))
        units = units or (result if isinstance(result, int) else 1)
        benchmark.extra_info.update(side=side, member=str(member), units=units, target=target)
        return result

    return run
