import gzip
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import io

import baitball as bb
from baitball_diagnosis import load_rig
from baitball_diagnosis.data import formats, matlab, variables
from baitball_diagnosis.data.mapped import Mapped
from baitball_diagnosis.data.naming import fields_in_names, fields_in_table
from baitball_diagnosis.data.tables import Table
from support import shared

VALUES = np.random.default_rng(1).integers(-999, 999, (200, 2)) / 1024
FRAME = pd.DataFrame(VALUES, columns=["x", "y"])
TIMES = np.arange(200) / 500


def matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/data"], file["run/Fs"] = VALUES.T, [[500.0]]
        file["note"] = np.arange(300, dtype="u2")[::-1, None]
        file["note"].attrs["MATLAB_class"] = np.bytes_("char")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")


def titled(path):
    path.write_text("Logger 7\nGain;2\n\nt [ms];x;y\nms;g;g\n")
    timed = FRAME.set_index(TIMES * 1000)
    timed.to_csv(path, sep=";", decimal=",", header=False, mode="a")


STAMPS = pd.date_range("2024-01-01", periods=200, freq="2ms", name="timestamp")
STRUCT = {"v": VALUES, "sr": 500, "rate": 25, "load": "0"}
WRITERS = {
    "variables.mat": (500, lambda p: io.savemat(p, dict(zip("xy", VALUES.T), fs=500))),
    "struct.mat": (500, lambda p: io.savemat(p, {"s": STRUCT})),
    "new.mat": (500, matlab_73),
    "columns.npy": (None, lambda p: np.save(p, VALUES)),
    "rows.npy": (None, lambda p: np.save(p, VALUES.T.astype("f4"))),
    "timed.npy": (None, lambda p: np.save(p, np.c_[TIMES, VALUES])),
    "timed.npz": (500, lambda p: np.savez(p, time=TIMES, data=VALUES)),
    "sound.wav": (500, lambda p: soundfile.write(p, VALUES, 500, "PCM_24")),
    "table.parquet": (None, lambda p: FRAME.set_index(STAMPS).to_parquet(p)),
    "sheet.xlsx": (None, lambda p: FRAME.to_excel(p, startrow=2)),
    "table.csv.gz": (None, lambda p: FRAME.to_csv(p, index=False)),
    "stamped.csv": (None, lambda p: FRAME.set_index(STAMPS).to_csv(p)),
    "numbered.csv": (None, lambda p: pd.DataFrame(VALUES).to_csv(p)),
    "pandas.csv": (None, lambda p: pd.DataFrame(VALUES).to_csv(p, index=False)),
    "labelled.csv": (None, lambda p: FRAME.assign(state="worn").to_csv(p, index=False)),
    "aligned.dat": (None, lambda p: np.savetxt(p, np.c_[TIMES, VALUES], "%16.10f")),
    "titled.csv": (500, titled),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_windows(tmp_path, monkeypatch, name):
    monkeypatch.setattr(formats, "_BLOCK", 64)
    rate, write = WRITERS[name]
    write(tmp_path / name)
    rig = load_rig(tmp_path, names="{fault}.*", window=50)
    np.testing.assert_array_equal(list(rig.signals.values()), VALUES.T.reshape(2, 4, 50))
    assert rig.windows.rate == rate


@pytest.mark.parametrize(
    ("pattern", "path", "fields"),
    [
        ("{fault}_{speed}.mat", "inner_race_600.mat", ["inner_race", "600"]),
        ("{speed}_{fault}", "deep/600_inner_race.csv.gz", ["600", "inner_race"]),
        ("{fault}_{load}", "ok_0.5.csv", ["ok", "0.5"]),
        ("{fault}_{load}.*", "ok_0.5.csv", ["ok", "0.5"]),
        ("{fault}{size}_{load}.mat", "OR007@6_1.MAT", ["OR", "007@6", "1"]),
        ("{fault}30hz{load}.csv.gz", "b30hz10.csv.gz", ["b", "10"]),
        ("{speed}/{fault}/*.wav", "600/ok/take 1.wav", ["600", "ok"]),
        ("{fault:2}{}_{load:d}.npy", "KA04_x_12.npy", ["KA", "12"]),
    ],
)
def test_fields_come_from_names(pattern, path, fields):
    assert list(fields_in_names(pattern, [path])[path].values()) == fields


def test_a_name_with_two_readings_is_refused():
    with pytest.raises(bb.InputError, match=r"can read a_b_c\.mat as"):
        fields_in_names("{fault}_{load}.mat", ["a_b_c.mat"])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rig").mkdir()
    for number, name in enumerate(["ok_1", "bad_1"], 118):
        channels = {f"X{number}_DE": VALUES[:, 0], f"X{number}_FE": VALUES[:, 1]}
        io.savemat(tmp_path / "rig" / f"{name}.mat", channels)
    return tmp_path / "rig"


def test_channels_are_matched_by_a_pattern_or_listed(folder):
    settings = {"names": "{fault}_{load}.mat", "window": 200}
    zipped = shutil.make_archive(folder, "zip", folder)
    assert list(load_rig(zipped, **settings).signals) == ["X*_DE", "X*_FE"]
    np.testing.assert_array_equal(load_rig(folder, "fe", **settings).signals["FE"][1], FRAME.y)
    io.savemat(folder / "odd_1.mat", {"a": VALUES[:, 0], "b": VALUES[:, 1]})
    with pytest.raises(bb.InputError, match=r"share no channel.*odd_1\.mat has a, b"):
        load_rig(folder, **settings)


def test_a_table_gives_labels_and_rates_and_no_file_is_skipped_in_silence(folder):
    (folder / "labels.csv").write_text(
        "Runs\nfault;file;fs\nOK;OK_1;400\nbad;bad_1.mat;400\nx;gone;1\n"
    )
    np.save(folder / "stray.npy", VALUES)
    (folder / "photo.jpg").touch()
    with pytest.warns(UserWarning, match="left out") as said:
        rig = load_rig(folder, window=200)
    assert [str(x.message).split()[-1] for x in said] == ["photo.jpg", "gone", "stray.npy"]
    np.testing.assert_equal(rig.states, {"fault": ["bad", "OK"]})
    assert rig.windows.rate == 400


def test_a_table_of_labels_as_other_programs_save_it(tmp_path):
    def read(*rows):
        (tmp_path / "labels.csv").write_text("\n".join(["file,fault,fs", *rows]), "utf-8")
        found = fields_in_table(Table(tmp_path / "labels.csv"), ["a\u0308.npy", "b.npy"])
        return [fields["fault"] for fields in found.values()]

    assert read("\xe4,K\xe4fig,50", "b,Ka\u0308fig,50") == ["K\xe4fig"] * 2
    assert read("a\u0308,none,50", "b,#N/A,50") == ["none", ""]
    with pytest.raises(bb.InputError, match=r"row 2: the rate 12\.000 is ambiguous"):
        read("b,ok,12.000")


def test_a_faster_recording_is_resampled_so_that_the_rate_gives_nothing_away(tmp_path):
    for rate in (1000, 2000):
        tone = np.sin(2 * np.pi * 50 * np.arange(rate) / rate)
        np.savez(tmp_path / f"{rate}.npz", x=tone, fs=rate)
    with pytest.warns(UserWarning, match="resampled to 1000"):
        windows = load_rig(tmp_path, names="{fault}.npz", window=200).signals["X"]
    np.testing.assert_allclose(windows[2], windows[7], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mat", b"not MATLAB" * 20, r"cannot read a\.mat"),
        ("a.wav", b"RIFF", r"cannot read a\.wav"),
        ("a.csv.gz", gzip.compress(b"1.5\n" * 500)[:-12], r"cannot read .*a\.csv\.gz"),
        ("a.csv", b"x\n" + b"1.5\n2.5\n" * 20 + b"oops\n", "row 42: column 1 holds 'oops'"),
        ("a.csv", b"x,y\n" + b"1.5,2\n2.5,1\n" * 20 + b",\n1.5,2\n", "row 42: its cells are empty"),
        ("a.csv", b"\xb5g\n" + b"1.5\n" * 40, "not UTF-8"),
        ("a.csv", b"0,25\n1,5\n" * 20, "decimal comma"),
    ],
)
def test_a_bad_recording_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(bb.InputError, match=message):
        load_rig(tmp_path, names="{fault}")


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("compressed", [False, True])
def test_large_matlab_variables_stay_in_files_and_read_as_scipy_reads_them(
    tmp_path, monkeypatch, compressed
):
    monkeypatch.setattr(matlab, "LARGE", 100)
    monkeypatch.setattr(matlab, "_CHUNK", 64)
    large = {"x": VALUES, "a_longer_name": VALUES.T.astype("f4"), "row": np.arange(200, dtype="i2")}
    others = {"fs": 500, "s": STRUCT, "z": 1j * TIMES, "note": "text" * 99}
    io.savemat(path := tmp_path / "a.mat", large | others, do_compression=compressed)
    with variables.opened(path) as arrays:
        assert list(arrays) == [*large, "fs", "s.v", "s.sr", "s.rate"]
        for name, values in large.items():
            assert isinstance(arrays[name], Mapped)
            np.testing.assert_array_equal(arrays[name][1:], values[1:])
        np.testing.assert_array_equal(arrays["s.v"], VALUES)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(bb.InputError, match="cut short"), variables.opened(path):
        pass


def test_public_files():
    folder = shared("recordings/formats")
    gears = load_rig(folder, names="{fault}30hz{load}.csv.gz")
    assert (list(gears.signals), gears.signals["A4"][0, 1]) == (["A1", "A2", "A3", "A4"], 0.984487)
    bearings = load_rig(folder, names="{fault}_vload_{load}.mat")
    assert (list(bearings.signals), bearings.windows.rate) == (["BEARING.GS"], 48828)
