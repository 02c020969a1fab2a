import pytest
from hypothesis import given
from hypothesis import strategies as st

import baitball as bb
from baitball import delimited
from support import command


@pytest.fixture
def study(here):
    problems = ["cec2017/f1", "cec2017/f5"]
    return bb.compare("random", problems, runs=2, budget=100, seed=1, out="out")


@pytest.mark.parametrize(
    "text",
    [
        "optimizer,objective,dim,run,fun\nx,cec2017/f5,10,1,501.5\nx,cec2017/f5,10,2,502\n",
        "\ufeffMy results\r\n\r\nAlgorithm;Function;Error\r\nx;F5;1,5\r\n;;\r\nx;5;2\r\n\r\n",
        'OPTIMIZER\tobjective\terror\tnote\n"x"\t CEC2017/F5 \t1.5e0\tfine\nx\tf5\t2\n',
        ",Method,Suite,Func,D,Trial,Best Fitness,FEs,Max_FEs,Time (s),seed,lab\n"
        "0,x,CEC2017,5,10,1,501.5,100,100,0.1,7,ours\n1,x,CEC2017,5,10,2,502,40,100,0.2,8,ours\n",
        "optimizer;objective;error;seconds\nx;f5;1,500;0,25\nx;f5;2,000;0,25\n",
    ],
)
def test_results_from_elsewhere_join(study, text, here):
    (here / "theirs.csv").write_text(text, newline="")
    for _ in range(2):
        study.add_csv("theirs.csv")
    theirs = study.to_frame().query("optimizer == 'x'")
    assert theirs[["run", "fun", "error"]].to_numpy().tolist() == [[1, 501.5, 1.5], [2, 502, 2]]
    assert study.analysis().ranking["mean_rank"].to_dict() == {"x": 1, "random": 2}


def test_our_own_table_of_runs_joins_another_study(study):
    other = bb.compare({"=de": "de"}, "cec2017/f5", runs=2, budget=100, seed=2, out="other")
    assert "leaves out 1 objective" in command("report", "out", "--add", "other/runs.csv").stdout
    theirs = bb.open_study("out").to_frame().query("optimizer == '=de'")
    assert theirs["fun"].tolist() == other.to_frame()["fun"].tolist()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,f7,1,600,", "line 3: unknown objective in this study: 'f7'"),
        ("x,f5,2,high,", "line 3: fun is 'high'"),
        ("x,f5,1,600,", "line 3: run 1 of x on cec2017/f5 is repeated"),
        ("x,f5,2,12.5,", "beyond the optimum 500.0: is it an error"),
        ("x,f5,2,600,101", "spent 101 evaluations, but the study allows 100"),
        ("x,f5,2,600,5,100", "more cells than the header"),
        ('x,f5,2,"1,600.5",', "the numbers mix points and commas"),
        ("random,f5,7,600,", "runs of its own for 'random'"),
    ],
)
def test_a_faulty_file_adds_nothing(study, rows, message, here):
    (here / "theirs.csv").write_text(f"optimizer,objective,run,fun,nfev\nx,f5,1,600,100\n{rows}\n")
    with pytest.raises(bb.InputError, match=message):
        study.add_csv("theirs.csv")
    assert len(bb.open_study("out").to_frame()) == 4


@pytest.mark.parametrize(
    ("columns", "first", "second", "message"),
    [
        ("error|D", "1|10", "2|30", "line 3: the objective and dim must name one of"),
        ("error|FEs", "1|100", "2|300000", "spent 300000 evaluations"),
        ("error|NFE", "0|20", "2|50", "line 3: it spent only 50 evaluations"),
        ("error|MaxFEs", "1|100", "0|1000", "line 3: its budget was 1000"),
        ("error|suite", "1|cec2017", "2|cec2014", "unknown objective .* 'cec2014/f5'"),
        ("error|size", "1|30", "2|30", "line 2: the unknown column 'size' holds '30'"),
        ("error|variant", "1|plain", "2|tuned", "line 3: the unknown column 'variant'"),
        ("error|dim|D", "1|10|10", "2|10|10", "'dim' and 'D' are two columns for dim"),
        ("error", "-1e-13", "-1e-4", "line 3: error is -0.0001, beyond the optimum"),
        ("fun|error", "501|1", "601|1", "line 3: fun 601.0 and error 1.0 do not fit"),
        ("error", "987", "1,234", "line 3: 1,234 is ambiguous"),
    ],
)
def test_other_settings_and_doubtful_numbers_are_refused(
    study, columns, first, second, message, here
):
    (here / "theirs.csv").write_text(f"optimizer|objective|{columns}\nx|f5|{first}\nx|f5|{second}")
    with pytest.raises(bb.InputError, match=message):
        study.add_csv("theirs.csv")


def test_an_optimizer_that_crashed_elsewhere_is_not_ranked(study, here):
    (here / "theirs.csv").write_text("optimizer,objective,fun,failure\nx,f5,,KeyError: 3\n")
    study.add_csv("theirs.csv")
    assert study.analysis().crashed == {"x": "KeyError: 3"}


@given(
    st.lists(st.integers(-99_999, 999_999), min_size=1, max_size=4),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([".,", ",."]),
    st.sampled_from(["d", ",d", ".3f", ",.1f", ".6e"]),
)
def test_numbers_are_read_rightly_or_refused(tmp_path_factory, values, separator, marks, pattern):
    if separator != ";" and marks == ",." and "," in pattern:
        return  # A point is a decimal mark there, by the manual.
    cells = [format(value, pattern).translate(str.maketrans(".,", marks)) for value in values]
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    path.write_text(f"a{separator}b\n" + "".join(f'x{separator}"{cell}"\n' for cell in cells))
    table = delimited.Delimited(path, lambda cells: cells == ["a", "b"], "a and b")
    try:
        table.check_numbers([1])
        read = [delimited.number("b", row.cells[1]) for row in table.rows()]
    except bb.InputError:
        assert pattern not in ("d", ".6e")
    else:
        assert read == values
