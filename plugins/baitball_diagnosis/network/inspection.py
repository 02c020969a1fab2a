"""How well a layer's outputs keep the classes apart."""

import numpy as np

import baitball as bb
from baitball_diagnosis.kelm.algebra import squared_distances


def class_scatter(rows: bb.Floats, codes: bb.Integers) -> dict[str, float]:
    """Equations 28 and 27, summed over the columns. They add up to the total variance."""
    classes, sizes = np.unique(codes, return_counts=True)
    members = [rows[codes == code] for code in classes]
    within = [part.var(axis=0).sum() for part in members]
    between = [((part.mean(axis=0) - rows.mean(axis=0)) ** 2).sum() for part in members]
    return {
        "within": float(np.average(within, weights=sizes)),
        "between": float(np.average(between, weights=sizes)),
    }


def t_sne(rows: bb.Floats) -> bb.Floats:
    from sklearn.manifold import TSNE

    perplexity = min(30, len(rows) / 3)
    mapping = TSNE(
        perplexity=perplexity, metric="precomputed", init="random", max_iter=500, random_state=0
    )
    return np.asarray(mapping.fit_transform(np.sqrt(squared_distances(rows, rows))))
