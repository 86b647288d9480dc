"""A clustering's several targets. A node's only sum is its weight.

A cell of the target histogram has more: its weight, each numeric target's known weight, each one's Σz, and
then each nominal target's weight by category.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from sqltree.arrays import Bools, Floats, ratio
from sqltree.model.nodes import Node
from sqltree.targets.target import Target

MOST_CATEGORIES_SUMMED = 64  # a target with more has its rarer ones pooled


class MultipleTargets(Target):
    """Arrays by target have the numeric ones first."""

    template = "targets/multiple.sql"
    n_sums = 1

    def __init__(self, weights: Mapping[int, float], n_categories: Mapping[int, int]) -> None:
        """Both are by field: the weight of each target, and the number of categories if it is nominal."""
        self.by_field = weights
        self.numeric = [field for field in weights if field not in n_categories]
        self.nominal = [field for field in weights if field in n_categories]
        in_order = np.array([weights[field] for field in (*self.numeric, *self.nominal)])
        self.shares: Floats = ratio(in_order, in_order.sum())
        self.is_pooled = [n_categories[field] > MOST_CATEGORIES_SUMMED for field in self.nominal]
        n = len(self.numeric)
        sizes = [min(n_categories[field], MOST_CATEGORIES_SUMMED) for field in self.nominal]
        ends = np.cumsum([1 + 2 * n, *sizes]).tolist()
        self.known, self.totals = slice(1, 1 + n), slice(1 + n, 1 + 2 * n)
        self.categories = [slice(start, end) for start, end in pairwise(ends)]
        self.n_cell_sums: int = ends[-1]

    def varies(self, sums: Floats) -> Bools:
        return np.ones(sums.shape[1], dtype=bool)

    def leaf(self, sums: Floats, centre: float) -> Node:
        return Node(max(float(sums[0]), 0.0))

    def impurities(self, cell_sums: Floats) -> Floats:
        """(n_nominal, n_cells): weight × Gini impurity."""
        found = np.zeros((len(self.categories), cell_sums.shape[1]))
        for row, counts in zip(found, (cell_sums[part] for part in self.categories), strict=True):
            n = counts.sum(axis=0)
            row[:] = ratio((counts * (n - counts)).sum(axis=0), n)
        return found
