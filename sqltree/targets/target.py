"""What every kind of target must say about itself.

A target describes any group of rows by a few sums. Arrays of them are (n_sums, ...), the weights first.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from sqltree.arrays import Array, Bools, Floats, Ints
from sqltree.model.nodes import Node, Nodes
from sqltree.model.tasks import Supervised
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.requests import Side
from sqltree.statistics.significance import Tests
from sqltree.targets.criteria import Criterion

# From a criterion and the sums before a cell, inside it and after it: the most that a cut inside can gain.
Bound = Callable[[Criterion, Floats, Floats, Floats], Floats]


class Target(ABC):
    template: ClassVar[str]  # its SQL: see sql_templates/targets/classes.sql
    n_sums: int
    n_weights = 1  # how many of the first sums are weights
    unit = 1.0  # what its values are divided by in the training table

    def unpack(self, n_groups: int, group: Array, columns: Sequence[Array]) -> Floats:
        """The sums by group, from a query's result: each row's group, and its other columns."""
        sums = np.zeros((len(columns), n_groups))
        for row, column in zip(sums, columns, strict=True):
            row[group] = column
        return sums

    def weight(self, sums: Floats) -> Floats:
        return np.asarray(sums[0])

    @abstractmethod
    def varies(self, sums: Floats) -> Bools:
        """Whether there may be anything left to split by."""

    def is_imprecise(self, sums: Floats, measured: Floats) -> Bools:
        """Whether sums that were found by subtraction from `measured` have lost too many digits."""
        return np.zeros(sums.shape[1], dtype=bool)

    @abstractmethod
    def leaf(self, sums: Floats, centre: float) -> Node:
        """From one node's sums, and the value that they were measured from."""


class SupervisedTarget(Target):
    """One column to predict: its splits can be searched by a criterion, and its tree pruned by a loss."""

    task: Supervised
    criterion: ClassVar[Criterion]  # the usual one
    factors: Floats  # by sum: what it counts for when splits compete

    def side(self, sums: Floats) -> Side:
        scaled = sums if (self.factors == 1).all() else (sums.T * self.factors).T
        return Side(self.weight(scaled), list(scaled))

    def impurity(self, criterion: Criterion, sums: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num(criterion.impurity(self.side(sums)))

    def gain(self, criterion: Criterion, left: Floats, right: Floats) -> Floats:
        """Whatever the sides' sizes. It may be NaN where one is empty."""
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return np.asarray(criterion.gain(self.side(left), self.side(right)))

    @abstractmethod
    def bounds(self) -> list[Bound]:
        """For the exact search, the quickest first."""

    @abstractmethod
    def category_means(self, sums: Floats) -> Floats | None:
        """Values in whose order the best split of the categories is a cut, if there are such."""

    @abstractmethod
    def category_scores(self, sums: Floats) -> Floats:
        """Of one feature in one node: scores that put categories with a like target near each other."""

    @abstractmethod
    def dimensions(self, sums: Floats) -> Array:
        """In how many independent ways the target's mean can differ between groups of these rows."""

    @abstractmethod
    def association(self, groups: Histogram) -> Tests:
        """Whether the target differs between each block's cells."""

    def sparse_association(self, groups: Histogram, n_categories: Ints) -> Tests:
        """The same, where the cells may be many and small."""
        return self.association(groups)

    @abstractmethod
    def difference_log_p(self, a: Floats, b: Floats) -> Floats:
        """Likewise between pairs of groups."""

    @abstractmethod
    def suggests_leak(self, share_removed: float, parts: Floats) -> bool:
        """Whether a feature that parts the rows so, and removes this share of impurity, is too good."""

    @abstractmethod
    def choose_loss(self, loss: str | None, root: Node, validating: bool) -> str:
        """The user's, or else the default."""

    @abstractmethod
    def training_loss(self, nodes: Nodes, loss: str) -> Floats:
        """What each node would lose, as a leaf, on all its own rows."""

    @abstractmethod
    def held_out_loss(self, nodes: Nodes, held_out: Floats, loss: str) -> Floats:
        """(3, n_nodes): the held-out weight, the total loss, and the total of its square."""

    @abstractmethod
    def pool_held_out(self, nodes: Nodes, in_leaves: Floats) -> Floats:
        """Every node's held-out sums, from the leaves'. Both are (n_nodes, n_held_out_sums)."""

    @abstractmethod
    def with_held_out(self, node: Node, held_out: Floats) -> Node:
        """With these rows counted too."""
