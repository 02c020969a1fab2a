"""Tests that the user chooses: by the value of a field, or as data of their own."""

import dataclasses
from collections.abc import Sequence

import numpy as np

import baitball as bb
from baitball_diagnosis.data.profile import in_order, one_spelling
from baitball_diagnosis.data.rig import HeldOut, Rig, Windows, only


def holding_out(rig: Rig, choices: str | Sequence[str]) -> Rig:
    """Test the cycles that fit any choice, such as ``speed=1200`` or ``load=1,2``."""
    choices = [choices] if isinstance(choices, str) else choices
    cycles, fields = np.zeros(rig.cycles, bool), []
    for choice in choices:
        name, _, text = (part.strip() for part in choice.partition("="))
        field, labels = rig.component(name)
        known = in_order(labels)
        if not text:
            raise bb.InputError(f"say which {field} to hold out, as in {field}={known[-1]}")
        for value in [text] if text in known else text.split(","):
            if (label := one_spelling([*known, value.strip()])[-1]) not in known:
                raise bb.toolkit.unknown(field, value, known)
            cycles |= labels == label
        fields.append(field)
    return dataclasses.replace(rig, held_out=HeldOut(cycles, fields, " and ".join(choices)))


def tested_on(rig: Rig, test: Rig) -> Rig:
    """Both rigs' cycles, of which the second's are the test."""
    for name, values in only(test.signals, rig.signals).items():
        if (found := values.shape[1]) != (wanted := rig.signals[name].shape[1]):
            raise bb.InputError(f"{name} has {wanted} samples per cycle, but {found} in the test")
    if bool(rig.windows) != bool(test.windows):
        raise bb.InputError("the data and the test data must both be recordings, or neither")
    windows = rig.windows
    if rig.windows and test.windows:
        names = np.char.add("test data: ", test.windows.recordings)
        windows = Windows(
            np.concatenate([rig.windows.recordings, names]),
            np.concatenate([rig.windows.starts, test.windows.starts]),
            rig.windows.hop,
            rig.windows.rate,
        )
    cycles = np.arange(rig.cycles + test.cycles) >= rig.cycles
    return dataclasses.replace(
        rig,
        signals={name: np.vstack([x, test.signals[name]]) for name, x in rig.signals.items()},
        states={
            name: one_spelling([*labels, *test.component(name)[1]])
            for name, labels in rig.states.items()
        },
        windows=windows,
        held_out=HeldOut(cycles, [], f"the test data {test.source}", separate=True),
    )
