"""Setting test cycles aside, and folding the rest in the same way."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

import baitball as bb
from baitball_diagnosis.data.profile import Labels, in_order
from baitball_diagnosis.data.rig import Flags, Rig

SPLITS = ("grouped", "random", "paper")
_PAPER_CLASS_SIZES = {"pump": 432, "cooler": 672, "valve": 336, "accumulator": 336}
PARTS = 4  # One of which is for testing.
_BLOCKS_PER_CLASS = 8
_MOST_CLASSES = 200


@dataclass(frozen=True)
class Split:
    """The training and test cycles, and the groups within which cycles stay together.

    `turn_of` names the condition whose values are held out in turn, if this is one such turn.
    """

    train: bb.Integers
    test: bb.Integers
    groups: bb.Integers
    description: str
    turn_of: str | None = None


def split_cycles(rig: Rig, component: str, kind: str, seed: int) -> Split:
    """The split depends on the labels and the seed, never on the signals."""
    if kind not in SPLITS:
        raise bb.toolkit.unknown("split", kind, SPLITS)
    members = _members(rig, component, np.ones(rig.cycles, bool))
    random = np.random.default_rng(seed)
    groups, description = np.arange(rig.cycles), "a random quarter of each class"
    if kind == "paper":
        size = min(_PAPER_CLASS_SIZES.get(component.lower(), rig.cycles), *map(len, members))
        members = [random.permutation(cycles)[:size] for cycles in members]
        description = f"a random quarter of {size} cycles from each class"
    elif kind == "grouped":
        groups, description = _groups(rig, members)
    held_out: list[int] = []
    for cycles in members:
        distinct = random.permutation(np.unique(groups[cycles]))
        held_out.extend(distinct[: round(len(distinct) / PARTS)])
    used = np.sort(np.concatenate(members))
    testing = np.isin(groups[used], held_out)
    return Split(used[~testing], used[testing], groups, description)


def split_chosen(
    rig: Rig, component: str, kind: str, training: Flags, testing: Flags, description: str
) -> Split:
    """The user's own test, with the groups that the inner folds need."""
    groups = np.arange(rig.cycles)
    if kind == "grouped":
        groups = _groups(rig, _members(rig, component, training))[0]
    return Split(np.flatnonzero(training), np.flatnonzero(testing), groups, description)


def check_classes(rig: Rig, component: str, labels: Labels) -> None:
    if not 2 <= (count := len(set(labels))) <= _MOST_CLASSES:
        raise bb.InputError(
            f"{component} has {count} state(s) in {rig.profile}:"
            f" a diagnosis needs 2 to {_MOST_CLASSES}"
        )


def fold_numbers(y: Any, groups: Any, folds: int, seed: int) -> bb.Integers:
    """A fold for each row: groups stay whole, and each class is dealt out evenly."""
    codes = np.unique(y, return_inverse=True)[1]
    groups = np.arange(len(codes)) if groups is None else np.asarray(groups)
    if groups.shape != codes.shape:
        raise bb.InputError(f"groups must have shape {codes.shape}, not {groups.shape}")
    _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) < 2:
        raise bb.InputError("validation needs at least two groups")
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), codes[first]))
    return (np.argsort(order) % bb.toolkit.whole_number("folds", folds, 2))[group_of_row]


def thinned(codes: bb.Integers, most: int) -> bb.Integers:
    """About `most` rows, evenly spread within each class. Rare classes stay whole."""
    sizes = np.bincount(codes)
    if len(codes) <= most:
        return np.arange(len(codes))
    caps = np.arange(1, sizes.max() + 1)
    cap = caps[np.searchsorted(np.minimum.outer(caps, sizes).sum(axis=1), most)]
    rows = [
        np.flatnonzero(codes == code)[np.linspace(0, size - 1, min(size, cap)).astype(int)]
        for code, size in enumerate(sizes)
    ]
    return np.sort(np.concatenate(rows))


def _members(rig: Rig, component: str, among: Flags) -> list[bb.Integers]:
    labels = rig.component(component)[1]
    check_classes(rig, component, labels[among])
    classes = in_order(labels[among])
    members = [np.flatnonzero(among & (labels == label)) for label in classes]
    for label, cycles in zip(classes, members):
        if len(cycles) < PARTS:
            raise bb.InputError(
                f"{rig.place(cycles[0])}: the {component} state {label!r} is too rare to split:"
                f" it has {len(cycles)} cycle(s) and needs {PARTS}"
            )
    return members


def _groups(rig: Rig, members: list[bb.Integers]) -> tuple[bb.Integers, str]:
    groups = rig.combinations()
    if all(len(np.unique(groups[cycles])) >= PARTS for cycles in members):
        return groups, "a quarter of the state combinations, held out whole"
    blocks = [block for cycles in members for block in np.array_split(cycles, _BLOCKS_PER_CLASS)]
    for number, block in enumerate(blocks):
        groups[block] = number
    warnings.warn(
        "too few state combinations to group by: holding out blocks of consecutive cycles",
        stacklevel=2,
    )
    return groups, "blocks of consecutive cycles, as there are too few state combinations"
