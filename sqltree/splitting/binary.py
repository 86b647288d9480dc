"""Every feature's best binary split in every node of a level."""

from collections.abc import Callable

import numpy as np

from sqltree.arrays import Floats
from sqltree.methods.method import Choice
from sqltree.queries.nodes import Level
from sqltree.splitting.candidates import Edges, Scorer
from sqltree.splitting.exact import CutSearch

# From the best gains so far, by node and feature, to the gains below which cuts are of no interest.
Floors = Callable[[Floats], Floats]


class BinarySplits:
    """`gains` is (n_nodes, n_features). A gain below its floor may be too low, and its split wrong."""

    def __init__(
        self, level: Level, scorer: Scorer, subsets: Edges, subset_gains: Floats, floors: Floors
    ) -> None:
        self._level, self._subsets = level, subsets
        ordered, nominal = level.ordered, level.nominal
        self._position = {feature: i for features in (ordered, nominal) for i, feature in enumerate(features)}
        self._counts = len(ordered), len(nominal)
        self.gains = np.full((level.n_nodes, len(level.fields)), -np.inf)
        self.gains[:, nominal] = subset_gains.reshape(level.n_nodes, -1)

        def floor(best: Floats) -> Floats:
            self.gains[:, ordered] = best.reshape(level.n_nodes, -1)
            return np.broadcast_to(floors(self.gains), self.gains.shape)[:, ordered].ravel()

        cells = level.bins() if scorer.search.places_missing else level.bins().known_only()
        if level.is_exact and ordered:
            self._cuts = CutSearch(level, scorer, *level.pairs(ordered)).best(cells, floor)
        else:
            self._cuts = Edges.scan(cells, scorer)
        self.gains[:, ordered] = self._cuts.best_gain.reshape(level.n_nodes, -1)

    def choice(self, node: int, feature: int) -> Choice:
        field = self._level.fields[feature]
        if field.role != "nominal":
            return cut_choice(
                self._level, self._cuts, node * self._counts[0] + self._position[feature], feature
            )
        segment, edges = node * self._counts[1] + self._position[feature], self._subsets
        cells, best = edges.cells.cells(segment), int(edges.best[segment])
        goes_left = np.arange(cells.start, cells.stop) <= best
        return edges.grouping(best, feature, edges.cells.least[cells], goes_left, len(field.column.levels))

    def gap(self, node: int, feature: int) -> tuple[float, float]:
        """The values on the two sides of an ordered feature's best cut."""
        return self._cuts.gap(self._cuts.best[node * self._counts[0] + self._position[feature]])


def cut_choice(level: Level, edges: Edges, segment: int, feature: int) -> Choice:
    """A segment's best cut. Unless the search is exact, its threshold keeps every bin whole."""
    cell = int(edges.best[segment])
    is_free = level.is_exact or edges.is_last(cell)
    return edges.cut(
        cell, feature, None if is_free else level.bins_of(feature).edge_between(*edges.gap(cell))
    )
