"""Pruning by corrections to the errors on the training rows, which needs no rows held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sqltree.arrays import Floats, ratio, reaches
from sqltree.errors import check_number
from sqltree.model.model import Pruning
from sqltree.model.nodes import Nodes, pooled_upwards
from sqltree.pruning.grown_tree import GrownTree
from sqltree.pruning.pruner import Pruner, Reroute, bottom_up


@dataclass(frozen=True)
class Pessimistic(Pruner):
    """Top down, prune unless a subtree is over a standard error better than a leaf (Quinlan 1987).

    Each leaf is charged half an error.
    """

    counts_errors: ClassVar[bool] = True

    def prune(self, trees: Sequence[GrownTree], reroute: Reroute) -> tuple[GrownTree, Pruning]:
        tree = trees[0]
        rows = np.array([node.rows for node in tree.nodes])
        as_leaf = _errors(tree.nodes) + np.where(rows > 0, 0.5, 0)
        below = _over_leaves(tree.nodes, as_leaf)
        standard_error = np.sqrt(np.maximum(ratio(below * (rows - below), rows), 0))
        return tree.collapsed(reaches(below + standard_error, as_leaf)), Pruning("pessimistic error")


@dataclass(frozen=True, kw_only=True)
class MinimumError(Pruner):
    """Bottom up, keep whichever has the lower expected error (Niblett and Bratko 1986).

    m: how many rows the table's class shares count for in each node (Cestnik and Bratko 1991).
        The default is one row of each class.
    """

    m: float | None = None

    counts_errors: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_number("m", self.m, 0)

    def prune(self, trees: Sequence[GrownTree], reroute: Reroute) -> tuple[GrownTree, Pruning]:
        tree = trees[0]
        counts = np.array([node.counts for node in tree.nodes])
        smoothed = counts + (1.0 if self.m is None else self.m * counts[0] / counts[0].sum())
        expected = counts.sum(axis=1) * (1 - ratio(smoothed.max(axis=1), smoothed.sum(axis=1)))
        return tree.collapsed(bottom_up(tree.nodes, expected)), Pruning("minimum error")


def without_idle_subtrees(tree: GrownTree) -> GrownTree:
    """C4.5's collapsing: of the subtrees that do not lower the errors on the training rows."""
    errors = _errors(tree.nodes)
    return tree.collapsed(_over_leaves(tree.nodes, errors) >= errors - 1e-3)


def _errors(nodes: Nodes) -> Floats:
    return np.array([node.rows - max(node.counts) for node in nodes])


def _over_leaves(nodes: Nodes, values: Floats) -> Floats:
    return pooled_upwards(nodes, np.where([not node.children for node in nodes], values, 0))
