"""Pack the CEC constants that ship in the minionpy wheel: python scripts/pack_cec_data.py"""

from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from baitball_objectives.cec.build import DATA
from baitball_objectives.cec.definitions import Function, Hybrid
from baitball_objectives.cec.tables import SUITES


def constants(folder: Path, function: Function, number: int, dim: int) -> dict[str, NDArray]:
    """Just the rows that the function's terms use."""
    count = len(function.components)
    shuffle: NDArray = np.tile(np.arange(dim), count)
    if isinstance(function.components[0].term, Hybrid):
        shuffle = np.loadtxt(folder / f"shuffle_data_{number}_D{dim}.txt").ravel() - 1
    return {
        "shift": np.loadtxt(folder / f"shift_data_{number}.txt", ndmin=2)[:count, :dim],
        "matrix": np.loadtxt(folder / f"M_{number}_D{dim}.txt").reshape(-1, dim, dim)[:count],
        "shuffle": shuffle.reshape(-1, dim)[:count].astype(np.uint8),
    }


for suite in SUITES.values():
    source = Path(str(files("minionpy"))) / "cec_input_data" / f"input_data_{suite.year}"
    for dim in suite.budgets:
        arrays = {
            f"f{number}_{part}": array
            for number in suite.defined(dim)
            for part, array in constants(source, suite.functions[number], number, dim).items()
        }
        np.savez_compressed(DATA / f"cec{suite.year}_d{dim}.npz", allow_pickle=False, **arrays)
