"""New processes."""

import os
import subprocess
import sys
import tempfile

import pytest


def launch(*arguments, cold=False):
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {})
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout


def peak_kilobytes(statement):
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    program = f"import baitball as bb; {statement}; print(open('/proc/self/status').read())"
    return int(launch("-c", program).split(b"VmHWM:")[1].split()[0])
