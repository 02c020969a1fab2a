"""Cross-validating a KELM many times over, with the distances computed once."""

import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.linalg import lapack

import baitball as bb
from baitball_diagnosis.kelm import algebra, refinement
from baitball_diagnosis.threads import one_blas_thread

# Accuracy is flat over wide plateaus. This much squared error gives a search a slope.
_SMOOTHING = 0.1


class Validation:
    """Held-out outputs and loss at any (C, gamma). `folds` holds each row's fold, from 0."""

    def __init__(self, codes: bb.Integers, folds: bb.Integers) -> None:
        self.order = np.argsort(folds, kind="stable")
        self.codes, self.targets = codes[self.order], algebra.one_hot(codes[self.order])
        ends = np.cumsum([0, *np.bincount(folds)]).tolist()
        self.folds = [slice(*pair) for pair in itertools.pairwise(ends)]

    def __call__(self, point: Mapping[str, float]) -> float:
        return self.scores(point["C"], point["gamma"])[1]

    def scores(self, C: float, gamma: float) -> tuple[float, float]:
        """The error rate, and the loss: that plus a tenth of the outputs' squared error."""
        try:
            with one_blas_thread():
                outputs, predicted = self.held_out(C, gamma)
        except np.linalg.LinAlgError:
            return np.nan, np.nan
        error = float(np.mean(predicted != self.codes))
        squared = ((outputs - self.targets) ** 2).sum() / len(outputs)
        return error, error + _SMOOTHING * float(squared)

    def held_out(self, C: float, gamma: float) -> tuple[bb.Floats, bb.Integers]:
        """Each row's outputs and class, from a KELM fitted on the other folds, in fold order."""
        raise NotImplementedError


class SharedFeatures(Validation):
    """For features that owe nothing to the labels: the folds share one factorisation."""

    def __init__(self, features: bb.Floats, codes: bb.Integers, folds: bb.Integers) -> None:
        super().__init__(codes, folds)
        with one_blas_thread():
            self.distances = algebra.squared_distances(features[self.order], features[self.order])

    def held_out(self, C: float, gamma: float) -> tuple[bb.Floats, bb.Integers]:
        system = algebra.system(self.distances, C, gamma, np.empty(self.distances.shape))
        outputs = None
        if refinement.pays(self.targets, len(self.folds)):
            sizes = [fold.stop - fold.start for fold in self.folds]
            outputs = refinement.refined_outputs(system, C, self.targets, sizes)
        if outputs is None:
            outputs = self._by_inverse(algebra.factorise(system, C))
        return outputs, outputs.argmax(axis=1)

    def _by_inverse(self, factor: bb.Floats) -> bb.Floats:
        weights = algebra.solve(factor, self.targets)
        inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        outputs = self.targets.copy()
        for fold in self.folds:
            # A fold's residuals are its weights, over its own block of (I/C + K)^-1.
            inverse[fold, fold] = np.tril(inverse[fold, fold])
            columns = inverse[fold.start :, fold]
            block = (columns.T @ columns).T
            outputs[fold] -= lapack.dposv(block, weights[fold], lower=True, overwrite_a=True)[1]
        return outputs


class FoldFeatures(Validation):
    """For features learnt from labels: `features[k]` has all rows, learnt without fold k."""

    def __init__(
        self, features: Sequence[bb.Floats], codes: bb.Integers, folds: bb.Integers, jobs: int = 1
    ) -> None:
        super().__init__(codes, folds)
        self.jobs = jobs
        self.parts = []
        with one_blas_thread():
            for fold, rows in zip(self.folds, features):
                train = rows[np.delete(self.order, fold)]
                inner = algebra.squared_distances(train, train)
                outer = algebra.squared_distances(rows[self.order[fold]], train)
                self.parts.append((inner, outer, np.delete(self.targets, fold, axis=0)))

    def held_out(self, C: float, gamma: float) -> tuple[bb.Floats, bb.Integers]:
        def fit_and_predict(part: tuple[bb.Floats, ...]) -> tuple[bb.Floats, bb.Floats]:
            inner, outer, targets = part
            factor = algebra.factorise(algebra.system(inner, C, gamma, np.empty(inner.shape)), C)
            return algebra.outputs(outer, gamma, algebra.solve(factor, targets))

        with ThreadPoolExecutor(self.jobs) as threads:
            outputs, scaled = zip(*threads.map(fit_and_predict, self.parts))
        return np.vstack(outputs), np.vstack(scaled).argmax(axis=1)
