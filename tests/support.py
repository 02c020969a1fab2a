import contextlib
import io
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np
import pytest

from baitball.cli import app

ROOT = Path(__file__).parents[1]
BOX = [(-5, 5)] * 3


def shared(path):
    """A path in the reference folder beside the checkout."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"the reference material ../shared/{path} is not there")
    return found


def bowl(x):
    return ((x - 1.5) ** 2).sum(axis=-1)


class Recorded:
    """A function that keeps the arguments it is given."""

    def __init__(self, function=bowl):
        self.function, self.calls = function, []

    def __call__(self, argument):
        self.calls.append(argument)
        return self.function(argument)

    @property
    def points(self):
        return np.vstack(self.calls)


def assert_same_result(a, b):
    np.testing.assert_equal(*(vars(result) | {"_trials": None} for result in (a, b)))


def python(source, **keywords):
    """Run a program in a new process, and return what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(source)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=300, **keywords)
    assert process.returncode == 0, process.stderr
    return process.stdout


def command(*arguments, status=0):
    """As `cli`, but in this process, which saves the seconds that a new one spends on imports."""
    out, errors = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(errors),
        warnings.catch_warnings(action="default"),
        pytest.raises(SystemExit) as ending,
    ):
        app.run(list(map(str, arguments)))
    assert ending.value.code == status, out.getvalue() + errors.getvalue()
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), errors.getvalue())


def cli(*arguments, status=0, **keywords):
    command = [sys.executable, "-m", "baitball", *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=600, **keywords)
    assert process.returncode == status, process.stdout + process.stderr
    if status == 2:
        assert "Traceback" not in process.stderr
    return process
