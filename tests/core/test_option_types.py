import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import baitball as bb
from baitball.cli import study_file
from baitball.engine.options import Optimizer
from support import BOX, bowl


def mine(search, chaos=True, count=3, rate=0.5, mode="a", span=(0.1, 0.9), mix=(1, "a"), free=None):
    raise RuntimeError(chaos, count, rate, mode, span)


def annotated(search, chaos: bool = True, count: int = 3): ...


def received(options, function=mine):
    (value,) = Optimizer(function, options).options_for(100, 2).values()
    return value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(f"chaos={word}", False) for word in ("no", "off", "false", "0", "FALSE", "No")],
        *[(f"chaos={word}", True) for word in ("yes", "on", "True", "1")],
        ("count=1e3", 1000),
        ("count=0.5", 0.5),
        ("count=1_000", 1000),
        ("count=None", None),
        ("rate=1", 1.0),
        ("rate=.25", 0.25),
        ("rate=inf", np.inf),
        ("mode=1.10", "1.10"),
        ("mode=true", "true"),
        ("mode=None", "None"),
        ('mode="b"', "b"),
        ("span=0,1", (0.0, 1.0)),
        ("span=(0, .5, 1)", (0.0, 0.5, 1.0)),
        ("span=[0,1]", (0.0, 1.0)),
        ("span=()", ()),
        ("mix=2,3", (2, "3")),
        ("free=2", 2),
        ("free=no", "no"),
    ],
)
def test_typed_text_takes_the_type_of_the_default(text, expected):
    options = pickle.loads(pickle.dumps(bb.toolkit.assignments([text])))
    assert repr(received(options)) == repr(expected)


@pytest.mark.parametrize(
    "text", ["chaos=flase", "chaos=2", "chaos=", "count=ten", "rate=0,5", "rate=true", "span=0,x"]
)
def test_other_text_is_refused_by_name(text):
    with pytest.raises(bb.InputError, match=f"option {text.partition('=')[0]}=.* of mine: expec"):
        received(bb.toolkit.assignments([text]))


@pytest.mark.parametrize("function", [mine, annotated])
@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [("chaos", np.False_, False), ("chaos", "off", False), ("count", np.int32(4), 4)],
)
def test_python_values_are_converted(function, name, value, expected):
    assert repr(received({name: value}, function)) == repr(expected)


@pytest.mark.parametrize("name", ["chaos", "count", "rate", "mode", "span", "free"])
@pytest.mark.parametrize("value", [None, np.ones(2), bowl])
def test_what_the_default_does_not_describe_is_passed_on(name, value):
    assert received({name: value}) is value


@given(st.sampled_from(["count", "rate"]), st.integers() | st.floats(allow_nan=False))
def test_a_number_keeps_its_value(name, number):
    assert (
        received({name: number}) == received(bb.toolkit.assignments([f"{name}={number}"])) == number
    )


def test_stored_work_keeps_its_identity():
    options = {"count": 4.0, "rate": 1, "span": [0, 1]}
    assert repr(Optimizer(mine, options).chosen_options()) == repr(list(options.items()))


def test_the_function_receives_the_converted_values():
    with pytest.raises(RuntimeError, match=r"\(False, 3, 1.0, 'a', \(0.0, 1.0\)\)"):
        bb.minimize(bowl, BOX, optimizer=mine, options={"chaos": "no", "rate": 1, "span": [0, 1]})


def test_a_study_file_and_a_list_of_optimizers_give_the_same_options(tmp_path):
    path = tmp_path / "study.toml"
    path.write_text(
        'optimizers = [{name = "m", options = {chaos = "off", span = [0, 1], mode = "1"}}, "tso"]'
    )
    entries = study_file.optimizer_entries("m(chaos=off,span=(0,1),mode=1),tso")
    for study in study_file.describe(path, {}), study_file.describe(None, {"optimizers": entries}):
        first, _ = study.variants()
        options = Optimizer(mine, first.options).options_for(100, 2)
        assert options == {"chaos": False, "span": (0.0, 1.0), "mode": "1"}
