"""What a tree predicts, and how a node's counts become a prediction."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from sqltree.arrays import Floats, Ints, first_best, ratio
from sqltree.model.columns import Column
from sqltree.model.nodes import Node, parents
from sqltree.model.record import Amount, Index, Record


class Classification(Record, frozen=True, tag="classification"):
    """Priors and costs as in rpart's introductory vignette, section 3.2."""

    target: Column  # its levels are the classes
    # What one row of each class counts for: its prior over its observed share. Empty without priors.
    prior_weights: tuple[Amount, ...] = ()
    costs: tuple[tuple[Amount, ...], ...] = ()  # [true][predicted]; empty for 0/1 costs
    label: Index | None = None  # the class of interest, if the user chose one

    @property
    def n_classes(self) -> int:
        return len(self.target.levels)

    @property
    def class_weights(self) -> Floats:
        return np.array(self.prior_weights or [1.0] * self.n_classes)

    @property
    def cost_matrix(self) -> Floats:
        return np.array(self.costs) if self.costs else 1 - np.eye(self.n_classes)

    def counts(self, nodes: Sequence[Node]) -> Floats:
        """(n_nodes, n_classes), as observed."""
        return np.array([node.counts for node in nodes])

    def probabilities(self, nodes: Sequence[Node]) -> Floats:
        """(n_nodes, n_classes), adjusted for the priors. A node without rows has its parent's."""
        adjusted = self.counts(nodes) * self.class_weights
        if (empty := ~adjusted.any(axis=1)).any():
            adjusted[empty] = adjusted[parents(nodes)[empty]]
        return ratio(adjusted, adjusted.sum(axis=1, keepdims=True))

    def predictions(self, nodes: Sequence[Node]) -> Ints:
        """Each node's class of least expected cost; the first, among equals."""
        return first_best(-self.probabilities(nodes) @ self.cost_matrix)

    def impurities(self, nodes: Sequence[Node]) -> Floats:
        """Each node's weight times its Gini impurity, adjusted for the priors."""
        adjusted = self.counts(nodes) * self.class_weights
        return np.asarray((adjusted * (1 - self.probabilities(nodes))).sum(axis=1))


class Regression(Record, frozen=True, tag="regression"):
    target: Column
    # A power of two near the target's size. Squares are taken in this unit, and so cannot overflow.
    unit: Annotated[float, Meta(gt=0)] = 1.0
    centres: tuple[tuple[Index, float], ...] = ()  # by feature: its mean, for the leaves' equations

    def impurities(self, nodes: Sequence[Node]) -> Floats:
        """Each node's sum of squares, in `unit`s."""
        return np.array([node.rows * (node.deviation / self.unit) ** 2 for node in nodes])


class Summary(Record, frozen=True):
    """One column within one segment."""

    known: Amount  # the weight of the rows that have a value
    mean: float = 0.0  # of an ordered column's stored values
    deviation: Amount = 0.0
    counts: tuple[Amount, ...] = ()  # of a column with levels, by level


class Clustering(Record, frozen=True, tag="clustering"):
    columns: tuple[Column, ...]  # the features, then the targets that are not features
    weights: tuple[Amount, ...]  # by column: its weight as a target, or 0
    profiles: tuple[tuple[Summary, ...], ...] = ()  # of all rows, then of each segment; by column


Supervised = Classification | Regression
Task = Classification | Regression | Clustering
