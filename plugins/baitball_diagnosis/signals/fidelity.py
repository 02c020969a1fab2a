"""How closely a reconstruction follows its signal, and the boundary rules compared by that."""

import time
from typing import Any

import numpy as np
import pandas as pd

import baitball as bb
from baitball_diagnosis.signals.boundaries import RULES
from baitball_diagnosis.signals.ewt import EWT


def reconstruction_errors(signal: Any, reconstruction: Any) -> dict[str, float]:
    """MAE, MSE, MAPE (over samples other than zero), WMAPE and the discrete Fréchet distance."""
    x, y = (np.ascontiguousarray(values, np.float64) for values in (signal, reconstruction))
    if x.ndim != 1 or x.shape != y.shape or not x.size:
        raise bb.InputError(f"expected two signals of one length, not shapes {x.shape}, {y.shape}")
    error, size = np.abs(x - y), np.abs(x)
    return {
        "mae": float(error.mean()),
        "mse": float(np.mean(error**2)),
        "mape": float(np.mean(error[size > 0] / size[size > 0])) if size.any() else 0.0,
        "wmape": float(error.sum() / size.sum()) if size.any() else 0.0,
        "frechet": _frechet(x, y),
    }


def compare_rules(signal: Any, mode: str = "extended") -> pd.DataFrame:
    """A row per boundary rule: its boundaries, seconds and reconstruction errors."""
    signals, rows = np.asarray(signal)[None], {}
    for rule in RULES:
        EWT(mode, rule).fit(np.sin(np.arange(64.0) ** 2)[None])  # Loads what the rule needs.
        start = time.perf_counter()
        ewt = EWT(mode, rule).fit(signals)
        rebuilt = ewt.components(signals)[0].sum(axis=0)
        cost = {"boundaries": len(ewt.boundaries_), "seconds": time.perf_counter() - start}
        rows[rule] = cost | reconstruction_errors(signal, rebuilt)
    return pd.DataFrame.from_dict(rows, orient="index")


@bb.compiled(cache=True)
def _frechet(x: bb.Floats, y: bb.Floats) -> float:
    """Eiter and Mannila's recursion, a row at a time."""
    row = np.full(len(y), np.inf)
    for i in range(len(x)):
        left, diagonal = np.inf, np.inf if i else 0.0
        for j in range(len(y)):
            left = max(abs(x[i] - y[j]), min(left, diagonal, row[j]))
            diagonal, row[j] = row[j], left
    return float(row[-1])
