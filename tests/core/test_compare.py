import pandas as pd

import baitball as bb
from support import BOX, bowl, cli


def test_each_row_is_a_run_that_minimize_repeats_whatever_the_workers():
    objectives = {"cec2017/f5": bb.objective("cec2017/f5"), "bowl": bb.Objective(bowl, BOX)}
    one, two = (
        bb.compare(["tso", "poa"], objectives.values(), runs=3, budget=500, seed=1, jobs=jobs)
        .to_frame()
        .drop(columns="seconds")
        for jobs in (1, 2)
    )
    pd.testing.assert_frame_equal(one, two)
    assert one["seed"].nunique() == len(one) == 12
    for row in one.itertuples():
        problem = objectives[row.objective]
        assert (
            row.fun == bb.minimize(problem, optimizer=row.optimizer, budget=500, seed=row.seed).fun
        )


def test_the_bare_command_is_a_labelled_demonstration(here):
    printed = cli("compare").stdout
    assert "Demonstration" in printed
    (path,) = here.rglob("runs.csv")
    runs = pd.read_csv(path)
    assert set(runs["optimizer"]) == {"tso", "itso", "poa", "soa"}
    assert (runs["nfev"] == 100_000).all()
