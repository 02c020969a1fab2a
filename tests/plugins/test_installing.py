"""A built wheel and the example plugin, installed away from the checkout."""

import os
import site
import subprocess
import sys
import venv

import pandas as pd

from support import ROOT


def test_the_wheel_and_the_example_plugin_install_and_run(here):
    venv.create("env", symlinks=os.name != "nt")
    python = str(here / "env" / ("Scripts" if os.name == "nt" else "bin") / "python")

    def run(*command):
        process = subprocess.run(command, capture_output=True, text=True)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    for project in (ROOT, ROOT / "plugins" / "example"):
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", here / "wheels"]
        subprocess.run(build, cwd=project, check=True, capture_output=True)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *here.glob("wheels/*"),
    )
    # Borrow the dependencies. A folder added this way does not bring the editable install along.
    packages = run(python, "-c", "import site; print(site.getsitepackages()[-1])").strip()
    (here / packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    assert run(python, "-c", "import baitball; print(baitball.__file__)").startswith(packages)

    assert "example/compiled" in run(python, "-m", "baitball", "list")
    assert float(run(python, "-m", "baitball", "example-optimum", "--dim", "1")) < -39
    arguments = "--suite example --objectives cec2022/f1 --optimizers poa --runs 2 --budget 300"
    run(python, "-m", "baitball", "compare", *arguments.split(), "--out", "out")
    assert pd.read_csv("out/runs.csv")["objective"].nunique() == 4
    assert "3 passed" in run(
        python, "-m", "pytest", ROOT / "plugins/example/tests", "-p", "no:cacheprovider"
    )
