"""The clustering tree: the split that most lowers the dispersion of many targets at once.

Absolute deviation follows from no fixed sums. So every candidate is first judged by the variance
that it explains, and then the best ones, or on a small table all, are measured exactly.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sqltree.arrays import TIE, Floats, first_best
from sqltree.methods.clustering.candidates import (
    FEWEST_MEASURED,
    Candidates,
    all_candidates,
    as_split,
    shortlist,
)
from sqltree.methods.clustering.dispersion import Dispersions
from sqltree.methods.method import Method, Traits
from sqltree.splitting.best_split import BestSplit, heaviest
from sqltree.splitting.constraints import SplitConstraints
from sqltree.statistics.protocol import Encoding, Statistics
from sqltree.targets.multiple import MultipleTargets

_BINS = 64
# Measuring a candidate visits each row of its node once for each target.
_VISITS_FOR_EXACT_SEARCH, _MOST_ROWS_FOR_EXACT_SEARCH = 2e8, 2_000
_VISITS_OTHERWISE = 2e7


@dataclass(kw_only=True)
class Clusterer(Method[MultipleTargets]):
    """Made for one fit, of whose root it remembers the dispersion."""

    n_targets: int
    n_rows: int
    n_features: int
    absolute: bool  # or else variance
    by_root: bool  # gains are relative to the root's dispersion, or else to the node's
    min_gain: float | None
    _root_dispersion: Floats | None = None

    traits = Traits("Clustering", ("clustering",), ("learn",), None)

    def encoding(self, max_bins: int | None) -> Encoding:
        return Encoding(max_bins or (max(self.n_rows, _BINS) if self._is_exact else _BINS), exact=False)

    def choose(
        self, stats: Statistics, target: MultipleTargets, constraints: SplitConstraints
    ) -> list[BestSplit | None]:
        dispersion = Dispersions(stats, target, self.absolute, self.by_root, self._root_dispersion)
        self._root_dispersion = dispersion.root
        shortlists = [self._shortlist(stats, dispersion, node, constraints) for node in range(stats.n_nodes)]
        choices: list[BestSplit | None] = [None] * stats.n_nodes
        measured = dispersion.measure(shortlists)
        for node, (candidates, falls) in enumerate(zip(shortlists, measured, strict=True)):
            gains = dispersion.gain(node, falls)
            if gains.max(initial=0) >= max(self.least_gain * (1 - TIE), 1e-12):
                best = int(first_best(gains))
                children = np.array([candidates.left[:1, best], candidates.right[:1, best]])
                split = as_split(stats, candidates, best, heaviest(children, target))
                explained = dispersion.share_of_root(falls[:, best])
                choices[node] = BestSplit(split, children, explained * stats.size.weight)
        return choices

    @property
    def least_gain(self) -> float:
        """By default lower with many targets, since clear groups may show in only a few."""
        return min(0.01, 0.1 / self.n_targets) if self.min_gain is None else self.min_gain

    @property
    def _is_exact(self) -> bool:
        visits = self.n_rows**2 * self.n_features * self.n_targets
        return visits <= _VISITS_FOR_EXACT_SEARCH and self.n_rows <= _MOST_ROWS_FOR_EXACT_SEARCH

    def _shortlist(
        self, stats: Statistics, dispersion: Dispersions, node: int, constraints: SplitConstraints
    ) -> Candidates:
        cells = [dispersion.cells(node, feature) for feature in range(self.n_features)]
        found = all_candidates(
            stats, node, cells, constraints.min_leaf, partial(dispersion.first_component, node)
        )
        if self._is_exact:
            return found
        size = max(int(_VISITS_OTHERWISE / (self.n_rows * self.n_targets)), FEWEST_MEASURED)
        return shortlist(found, dispersion.gain(node, dispersion.estimate(node, found)), size)
