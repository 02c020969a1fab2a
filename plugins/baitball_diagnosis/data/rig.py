"""`Rig`: sensor signals and component states, cycle by cycle."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import baitball as bb
from baitball_diagnosis.data.profile import Labels

Signals = dict[str, bb.Floats]
Flags = NDArray[np.bool_]


@dataclass
class HeldOut:
    """A flag per cycle, the fields that chose them, and whether they came as separate data."""

    cycles: Flags
    fields: Sequence[str]
    description: str
    separate: bool = False


@dataclass
class Windows:
    """For each cycle, the recording that it was cut from and its first sample there."""

    recordings: Labels
    starts: bb.Integers
    hop: int
    rate: float | None


@dataclass
class Rig:
    """The recordings of a test rig.

    Attributes
    ----------
    signals
        A (cycles, samples) array for each sensor. Sensors may differ in their number of samples.
    states
        A label per cycle for each component.
    source, simulated
        What the outputs say about the data's origin.
    profile, profile_rows
        Where the states were read, for messages.
    windows
        Set if the cycles are windows of long recordings. `states` then has all their fields, and
        those that are neither being diagnosed nor among the `components` are conditions.
    held_out
        The test cycles, if the user chose them.
    """

    signals: Signals
    states: dict[str, Labels] = field(default_factory=dict)
    source: str = "arrays"
    simulated: bool = False
    profile: str = "the states"
    profile_rows: Sequence[int] = ()
    windows: Windows | None = None
    components: Sequence[str] = ()
    held_out: HeldOut | None = None

    def __post_init__(self) -> None:
        self.signals = {
            str(name).upper(): _checked(name, values) for name, values in self.signals.items()
        }
        self.states = {name: np.asarray(labels).astype(str) for name, labels in self.states.items()}
        if not self.signals:
            raise bb.InputError("a rig needs at least one sensor")
        for name, values in [*self.signals.items(), *self.states.items()]:
            if len(values) != self.cycles:
                first = next(iter(self.signals))
                raise bb.InputError(f"{name} has {len(values)} cycles, {first} has {self.cycles}")

    @property
    def cycles(self) -> int:
        return len(next(iter(self.signals.values())))

    def component(self, name: str) -> tuple[str, Labels]:
        """The proper spelling and the labels of a component, or of several as in valve+pump."""
        names = self.parts(name)
        columns = [self.states[name] for name in names]
        return "+".join(names), np.array(["+".join(labels) for labels in zip(*columns)])

    def parts(self, name: str) -> list[str]:
        known = {key.casefold(): key for key in self.states}
        parts = [name] if name.casefold() in known else [part.strip() for part in name.split("+")]
        for part in parts:
            if part.casefold() not in known:
                raise bb.toolkit.unknown("component", part, self.states)
        return [known[part.casefold()] for part in parts]

    def conditions(self, component: str) -> list[str]:
        """The fields of recordings that are not components."""
        parts = {part for name in (component, *self.components) for part in self.parts(name)}
        return [name for name in self.states if name not in parts] if self.windows else []

    def combinations(self, names: Sequence[str] | None = None) -> bb.Integers:
        """For each cycle, a number for its combination of these states, by default all."""
        columns = [self.states[name] for name in (self.states if names is None else names)]
        seen: dict[tuple[str, ...], int] = {}
        rows = zip(*columns) if columns else [()] * self.cycles
        return np.array([seen.setdefault(row, len(seen)) for row in rows])

    def place(self, cycle: int) -> str:
        if self.windows:
            return str(self.windows.recordings[cycle])
        if self.held_out and self.held_out.separate and self.held_out.cycles[cycle]:
            return f"{self.held_out.description}, cycle {self.held_out.cycles[: cycle + 1].sum()}"
        return f"{self.profile}, row {self.profile_rows[cycle] if self.profile_rows else cycle + 1}"


def take(signals: Mapping[str, bb.Floats], cycles: Any) -> Signals:
    return {name: values[cycles] for name, values in signals.items()}


def only(signals: Mapping[str, bb.Floats], sensors: Iterable[str]) -> Signals:
    for name in sensors:
        if name not in signals:
            raise bb.InputError(f"the sensor {name} is missing: there are {', '.join(signals)}")
    return {name: signals[name] for name in sensors}


def _checked(name: str, values: Any) -> bb.Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise bb.InputError(f"the sensor {name} must be a table of numbers") from None
    if array.ndim != 2 or not array.size:
        raise bb.InputError(f"the sensor {name} needs shape (cycles, samples), not {array.shape}")
    if len(bad := np.flatnonzero(~np.isfinite(array).all(axis=1))):
        raise bb.InputError(f"the sensor {name}, row {bad[0] + 1}: a value is NaN or infinite")
    return array
