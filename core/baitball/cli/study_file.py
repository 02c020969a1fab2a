"""A study's description, from a TOML file and the command line."""

import tomllib
from pathlib import Path
from typing import Any

import pydantic

import baitball as bb
from baitball.cli import parsing
from baitball.study import spelling


class _Strict(pydantic.BaseModel, extra="forbid"):
    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, value: Any) -> Any:
        if isinstance(value, str):
            return cls._spelt(value)
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                raise bb.toolkit.unknown("key", key, cls.model_fields)
        return value

    @classmethod
    def _spelt(cls, text: str) -> dict[str, Any]:
        return {"name": text}


class OptimizerEntry(_Strict):
    name: str
    label: str | None = None
    options: pydantic.InstanceOf[dict[str, Any]] = {}  # Not copied: it may carry the typed texts.

    @classmethod
    def _spelt(cls, text: str) -> dict[str, Any]:
        return _entry(text) if text.endswith(")") else {"name": text}


class ObjectiveEntry(_Strict):
    name: str
    dims: list[int] = []
    set: dict[str, Any] = {}


class Description(_Strict):
    optimizers: list[OptimizerEntry] = []
    suites: list[ObjectiveEntry] = []
    objectives: list[ObjectiveEntry] = []
    dims: list[int] = []
    set: dict[str, Any] = {}
    runs: int | None = None
    budget: int | str | None = None
    seed: int | None = None
    control: str | None = None
    out: Path | None = None
    report: dict[str, Any] = {}

    def variants(self) -> list[bb.Variant]:
        return [bb.Variant(entry.name, entry.options, entry.label) for entry in self.optimizers]

    def problems(self) -> list[Any]:
        return [
            build(entry.name, **self.set | entry.set | dim)
            for build, entries in ((bb.suite, self.suites), (bb.objective, self.objectives))
            for entry in entries
            for dim in [{"dim": dim} for dim in entry.dims or self.dims] or [{}]
        ]


def describe(path: Path | None, given: dict[str, Any]) -> Description:
    """The file's description, overridden by what the command line gives."""
    stored = _read(path) if path else Description()
    if "set" in given:
        given = given | {"set": parsing.keywords(given["set"])}
    overrides = _validated({k: v for k, v in given.items() if v not in (None, [], {})}, "options")
    return stored.model_copy(update={k: getattr(overrides, k) for k in overrides.model_fields_set})


def optimizer_entries(text: str | None) -> list[dict[str, Any]]:
    """From ``tso,label=itso(p1_factor=false,population=50)``."""
    return [_entry(item) for item in parsing.names(text)]


def _entry(text: str) -> dict[str, Any]:
    return dict(zip(("name", "options", "label"), spelling.optimizer(text)))


def _read(path: Path) -> Description:
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise bb.InputError(f"cannot read {path} as TOML in UTF-8: {error}") from None
    description = _validated(content, str(path))
    # Paths in the file are relative to it.
    description.out = description.out and path.parent / description.out
    entries: list[Any] = [*description.optimizers, *description.objectives, *description.suites]
    for entry in entries:
        if ".py:" in entry.name:
            entry.name = str(path.parent / entry.name)
    return description


def _validated(content: dict[str, Any], source: str) -> Description:
    try:
        return Description.model_validate(content)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"] if isinstance(part, str))
        raise bb.InputError(
            f"{source}: {place}{first['msg'].removeprefix('Value error, ')}"
        ) from None
