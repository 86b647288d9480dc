"""The clustering tree: the split that most lowers the dispersion of many targets at once.

Absolute deviation follows from no fixed sums. So every candidate is first judged by the variance
that it explains, and then the best ones, or on a small table all, are measured exactly.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from sqltree.arrays import TIE, first_best
from sqltree.methods.clustering.candidates import (
    FEWEST_MEASURED,
    Candidates,
    all_candidates,
    as_split,
    shortlist,
)
from sqltree.methods.clustering.dispersion import Judge
from sqltree.methods.method import Choice, Search, Traits
from sqltree.queries.nodes import Level
from sqltree.splitting.candidates import heaviest
from sqltree.training.table import Layout

_BINS = 64
# Measuring a candidate visits each row of its node once for each target.
_VISITS_FOR_EXACT_SEARCH, _MOST_ROWS_FOR_EXACT_SEARCH = 2e8, 2_000
_VISITS_OTHERWISE = 2e7


@dataclass(frozen=True, kw_only=True)
class Clusterer:
    weights: Mapping[int, float]  # by field, for each target
    n_rows: int
    n_features: int
    absolute: bool  # or else variance
    by_root: bool  # gains are relative to the root's dispersion, or else to the node's
    min_gain: float | None

    traits: ClassVar[Traits] = Traits("Clustering", ("clustering",), ("learn",), None)

    def layout(self, max_bins: int | None) -> Layout:
        return Layout(max_bins or (max(self.n_rows, _BINS) if self._is_exact else _BINS), exact=False)

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        judge = Judge(level, self.weights, self.absolute, self.by_root)
        shortlists = [self._shortlist(level, judge, node, search) for node in range(level.n_nodes)]
        choices: list[Choice | None] = [None] * level.n_nodes
        for node, (candidates, falls) in enumerate(zip(shortlists, judge.measure(shortlists), strict=True)):
            gains = judge.gain(node, falls)
            if gains.max(initial=0) >= max(self.least_gain * (1 - TIE), 1e-12):
                best = int(first_best(gains))
                children = np.array([candidates.left[:1, best], candidates.right[:1, best]])
                split = as_split(level, candidates, best, heaviest(children, search))
                explained = judge.share_of_root(falls[:, best])
                choices[node] = Choice(split, children, explained * level.table.schema.total_weight)
        return choices

    @property
    def least_gain(self) -> float:
        """By default lower with many targets, since clear groups may show in only a few."""
        return min(0.01, 0.1 / len(self.weights)) if self.min_gain is None else self.min_gain

    @property
    def _is_exact(self) -> bool:
        visits = self.n_rows**2 * self.n_features * len(self.weights)
        return visits <= _VISITS_FOR_EXACT_SEARCH and self.n_rows <= _MOST_ROWS_FOR_EXACT_SEARCH

    def _shortlist(self, level: Level, judge: Judge, node: int, search: Search) -> Candidates:
        cells = [judge.cells(node, feature) for feature in range(self.n_features)]
        found = all_candidates(level, node, cells, search.min_leaf, partial(judge.first_component, node))
        if self._is_exact:
            return found
        size = max(int(_VISITS_OTHERWISE / (self.n_rows * len(self.weights))), FEWEST_MEASURED)
        return shortlist(found, judge.gain(node, judge.estimate(node, found)), size)
