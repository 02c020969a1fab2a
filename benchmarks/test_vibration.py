"""`kelm` on recordings of vibration, from the command line, against its targets."""

import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from test_diagnosis import peak_gigabytes

HIT = Path(__file__).parents[2] / "shared" / "recordings" / "hit"
HOUR = 3600 * 50_000


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="uses the ps of Linux")
@pytest.mark.skipif(not HIT.exists(), reason="needs the reference material ../shared/recordings")
class TestHIT:
    @pytest.fixture(scope="class")
    @classmethod
    def out(cls, tmp_path_factory):
        return tmp_path_factory.mktemp("hit")

    def diagnose(self, out):
        options = ["--names", "{fault}_{speed}.mat", "--component", "fault", "--out", out]
        return peak_gigabytes("diagnose", "--data", HIT, *options)

    def test_from_files_to_report(self, race, benchmark, out):
        case = "`baitball diagnose`, kelm, HIT with each speed held out"
        race(case, "baitball", lambda: self.diagnose(out), rounds=1, warm_up=False)
        assert benchmark.stats["min"] < 30

    def test_labelling_an_hour(self, race, out, tmp_path):
        if not (out / "fault").exists():
            self.diagnose(out)
        [values] = (v for k, v in loadmat(HIT / "IR5_900.mat").items() if not k.startswith("__"))
        file = tmp_path / "hour.npy"
        np.save(file, np.resize(values.astype(np.float32).ravel(), HOUR))
        case = "`baitball predict`, kelm, an hour at 50 kHz"
        peak = race(
            case,
            "baitball",
            lambda: peak_gigabytes("predict", out, "--data", file),
            rounds=1,
            warm_up=False,
        )
        file.unlink()
        print(f"{case}: {peak:.2f} GB")
        assert peak < 1
