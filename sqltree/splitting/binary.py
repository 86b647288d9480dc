"""Every feature's best binary split in every node of a level."""

from collections.abc import Callable

import numpy as np

from sqltree.arrays import Floats
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.splitting.exact import CutSearch
from sqltree.statistics.protocol import Statistics

# From the best gains so far, by node and feature, to the gains below which cuts are of no interest.
Floors = Callable[[Floats], Floats]


class BinarySplits:
    """`gains` is (n_nodes, n_features). A gain below its floor may be too low, and its split wrong."""

    def __init__(
        self,
        stats: Statistics,
        scorer: Scorer,
        subsets: SplitCandidates,
        subset_gains: Floats,
        floors: Floors,
    ) -> None:
        self._stats, self._subsets = stats, subsets
        ordered, nominal = stats.ordered, stats.nominal
        self.gains = np.full((stats.n_nodes, len(stats.features)), -np.inf)
        self.gains[:, nominal] = subset_gains.reshape(stats.n_nodes, -1)

        def floor(best: Floats) -> Floats:
            self.gains[:, ordered] = best.reshape(stats.n_nodes, -1)
            return np.broadcast_to(floors(self.gains), self.gains.shape)[:, ordered].ravel()

        cells = stats.bins() if scorer.constraints.places_missing else stats.bins().known_only()
        if stats.is_exact and ordered:
            self._cuts = CutSearch(stats, scorer, *stats.pairs(ordered)).best(cells, floor)
        else:
            self._cuts = SplitCandidates.scan(cells, scorer)
        self.gains[:, ordered] = self._cuts.best_gain.reshape(stats.n_nodes, -1)

    def choice(self, node: int, feature: int) -> BestSplit:
        block = self._stats.block(node, feature)
        if not self._stats.features[feature].is_nominal:
            return cut_split(self._stats, self._cuts, block, feature)
        edges = self._subsets
        cells, best = edges.cells.cells(block), int(edges.best[block])
        goes_left = np.arange(cells.start, cells.stop) <= best
        missing_code = self._stats.features[feature].missing_code
        return edges.grouping(best, feature, edges.cells.least[cells], goes_left, missing_code)

    def gap(self, node: int, feature: int) -> tuple[float, float]:
        """The values on the two sides of an ordered feature's best cut."""
        return self._cuts.gap(self._cuts.best[self._stats.block(node, feature)])


def cut_split(stats: Statistics, edges: SplitCandidates, block: int, feature: int) -> BestSplit:
    """A block's best cut. Unless the search is exact, its threshold keeps every bin whole."""
    cell = int(edges.best[block])
    is_free = stats.is_exact or edges.is_last(cell)
    threshold = None if is_free else stats.bins_of(feature).edge_between(*edges.gap(cell))
    return edges.cut(cell, feature, threshold)
