import os

from support import python

PROGRAM = "from school.caller import outer; print(outer(1), sum(outer.stats.cache_hits.values()))"


def write_package(folder, step):
    package = folder / "school"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").write_text("")
    (package / "callee.py").write_text(
        f"import baitball as bb\n@bb.inlined\ndef inner(x): return x + {step}"
    )
    (package / "caller.py").write_text(
        "import baitball as bb\nfrom school.callee import inner\n"
        "@bb.compiled(cache=True)\ndef outer(x): return inner(x)"
    )
    return package


def environment(cache):
    return os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}


def test_the_cache_is_used_until_a_callee_changes_and_lies_outside_the_package(here):
    package, env = write_package(here, 1), environment(here / "cache")
    assert [python(PROGRAM, env=env) for _ in range(2)] == ["2 0\n", "2 1\n"]
    write_package(here, 2)
    assert python(PROGRAM, env=env) == "3 0\n"
    assert {path.suffix for path in package.rglob("*")} == {".py"}


def test_with_nowhere_to_write_it_compiles(here):
    write_package(here, 1)
    (here / "file").touch()
    assert python(PROGRAM, env=environment(here / "file" / "cache")) == "2 0\n"
