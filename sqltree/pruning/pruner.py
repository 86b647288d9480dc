"""What a pruning method is given, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sqltree.arrays import TIE, Bools, Floats
from sqltree.model.model import Pruning
from sqltree.model.nodes import Nodes
from sqltree.pruning.grown_tree import GrownTree
from sqltree.splitting.growing_node import GrowingNode
from sqltree.targets.target import SupervisedTarget

N_HASHES = 10_000  # as in sql_templates/training/fold_hash.sql
MOST_ROWS_TO_CROSS_VALIDATE = 10_000  # by default

# The one question that pruning may ask about the rows. For each pair of some partitions and a subtree, it
# gives a copy of the subtree with the sums that those partitions' rows would give it.
Reroute = Callable[[Sequence[tuple[Sequence[int], GrowingNode]]], list[GrowingNode]]


@dataclass(frozen=True)
class Validation:
    """Each row has a hash below N_HASHES. Tree t holds out the rows whose hash is within held_out[t].

    Tree 0 is the one to be pruned and returned.
    """

    held_out: tuple[tuple[int, int], ...]
    description: str

    @property
    def growing_share(self) -> float:
        """Of the rows, that tree 0 grows on."""
        first, end = self.held_out[0]
        return 1 - (end - first) / N_HASHES

    @classmethod
    def folds(cls, n_folds: int) -> Validation:
        folds = [(N_HASHES * fold // n_folds, N_HASHES * (fold + 1) // n_folds) for fold in range(n_folds)]
        return cls(((0, 0), *folds), f"{n_folds}-fold cross-validation")

    @classmethod
    def holdout(cls, share: float) -> Validation:
        return cls(((0, round(N_HASHES * share)),), f"a {share:.0%} holdout")


class Pruner(ABC):
    # Whether it judges by counting training errors, and so takes only classes, without priors or costs.
    counts_errors: ClassVar[bool] = False
    reroutes: ClassVar[bool] = False  # and so needs every row in its leaf's partition

    @property
    def rounding(self) -> float:
        """How far a long threshold may be rounded for people to read. A textbook's tree allows none."""
        return 0.0

    @property
    def chooses_by_validation(self) -> bool:
        """If not, its tree is a textbook's, which by default is grown on every row."""
        return False

    @property
    def validation_source(self) -> object:
        """Another table, whose rows are to stand as the held-out ones."""
        return None

    def validation(self, rows: float) -> Validation | None:
        """The rows to hold out, and the further trees to grow, for a table of this weight."""
        return None

    @property
    def stops_early(self) -> bool:
        """Whether `may_keep_split` is worth asking."""
        return False

    def may_keep_split(self, target: SupervisedTarget, leaves: Nodes, roots: Nodes) -> Bools:
        """For leaves, each with the root of its tree: whether a split of it could survive pruning."""
        return np.ones(len(leaves), dtype=bool)

    @abstractmethod
    def prune(self, trees: Sequence[GrownTree], reroute: Reroute) -> tuple[GrownTree, Pruning]:
        """The first tree is the one to prune. Any others are those of a cross-validation."""


def bottom_up(nodes: Nodes, as_leaf: Floats) -> Bools:
    """The nodes that cost no more as a leaf than their subtree does, once that is pruned."""
    best, collapsed = as_leaf.tolist(), np.zeros(len(nodes), dtype=bool)
    for index in reversed(range(len(nodes))):
        if children := nodes[index].children:
            below = sum(best[child] for child in children)
            collapsed[index] = best[index] <= below + TIE * abs(below)
            best[index] = min(best[index], below)
    return collapsed
