"""The Gaussian process, the trust region and BFGS in turns, each for as long as it pays."""

import math

import baitball as bb
from baitball_optimizers.models.archive import Archive
from baitball_optimizers.models.descent import follow
from baitball_optimizers.models.gp import Surrogate
from baitball_optimizers.models.probe import Probe
from baitball_optimizers.models.trust import TrustRegion

_RADIUS, _NEAR_RADIUS, _POLISH_RADIUS = 0.25, 0.1, 0.02
_TURN = 4
_HOPELESS = 1e-3
_FEWEST_SLOPES = 20  # That BFGS needs to catch up with the trust region.


class Turns:
    """Descents and a surrogate, which share all the points that either evaluates."""

    def __init__(self, search: bb.Search) -> None:
        self._search, self._archive = search, Archive(search)
        self._surrogate = Surrogate(self._archive)
        self._region: TrustRegion | None = None
        self._reached = math.inf
        self.is_discrete = self._archive.is_discrete

    def explore(self, evaluations: float) -> None:
        """By the surrogate alone."""
        self._surrogate.spread()
        self._surrogate.advance(evaluations - self._search.used)

    def alternate(self, evaluations: int) -> None:
        """Descend until steps keep failing, then explore: twice as long if they gained nothing.

        A better point that exploring finds starts a new descent. Equal scores or a jump show
        terraces, after which it takes a wider sample and only explores.
        """
        search, archive, turn = self._search, self._archive, _TURN
        known = len(archive)
        start = archive.best if known else archive.add(archive.near_middle()[None])
        region = TrustRegion(archive, start, _NEAR_RADIUS if known else _RADIUS)
        if known <= 2 * archive.dim:
            region.survey()
        while not search.done and search.used < evaluations:
            before = region.score
            region.misses = 0
            while search.used < evaluations and not (
                region.done or region.is_terraced or region.misses > archive.dim + 2
            ):
                region.step()
            if region.is_terraced:
                self._surrogate.spread(len(archive) + archive.dim + 4)
                self._surrogate.advance(evaluations - search.used)
            turn = _TURN if region.score < before else 2 * turn
            self._surrogate.advance(min(turn, evaluations - search.used))
            if archive.scores.min() < region.score and not region.is_terraced:
                region = TrustRegion(archive, archive.best, _NEAR_RADIUS)
        self._region, self._reached = region, region.score

    def finish_descent(self) -> None:
        """Go on with the last one, or begin one if another search has found a better point."""
        search, archive = self._search, self._archive
        if self._region is None or search.best_score < self._reached:
            start = archive.add(archive.in_cube(search.best[None]))
            self._region = TrustRegion(archive, start, _POLISH_RADIUS)
            self._region.survey()
        self._descend(self._region)
        self._reached = search.best_score

    def restart(self) -> None:
        """Descend from random points, and from near the best, until the budget ends."""
        search, archive = self._search, self._archive
        while not search.done:
            start = 0.1 + 0.8 * search.random((1, archive.dim))
            if search.random() < 0.5:
                start = archive.in_cube(search.best[None]) + 0.1 * search.normal(start.shape)
            region = TrustRegion(archive, archive.add(start.clip(0, 1)), _RADIUS)
            region.survey()
            self._descend(region, to_beat=search.best_score)

    def _descend(self, region: TrustRegion, to_beat: float = math.inf) -> None:
        """Until it converges, has long gained nothing, meets a plateau, or settles in a basin whose
        floor is clearly above `to_beat`.

        One that takes long has many variables, or is far from quadratic. BFGS then finishes it,
        unless the values are too rough for differences. It also tells a plateau from variables
        that have no effect.
        """
        search, dim = self._search, region.dim
        region.misses, patience, most_tries = 0, 4 * dim + 10, max(6 * dim, 1200 / max(dim, 1))
        while not (region.done or region.misses > patience):
            is_stuck = region.is_flat or region.tries > most_tries
            if is_stuck and search.budget - search.used > _FEWEST_SLOPES * dim:
                centre = self._archive.in_box(self._archive.points[[region.centre]])
                region.converged = follow(Probe(search), centre, region.radius)
                most_tries *= 2
            if region.done or region.is_flat:
                return
            region.step()
            if region.radius < 0.01 and region.gain < _HOPELESS * (region.score - to_beat):
                return
