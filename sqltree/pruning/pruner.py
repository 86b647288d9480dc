"""A tree on its way from growth to the model, and what a pruning method must offer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import TIE, Bools, Floats, Ints
from sqltree.model.model import Pruning
from sqltree.model.nodes import Node, Nodes, parents, pooled_upwards, subtree
from sqltree.model.tasks import Supervised
from sqltree.statistics.recount import Branch
from sqltree.training.folds import Validation


@dataclass(frozen=True)
class Grown:
    nodes: Nodes  # with splits on working values, and the counts of the rows that the tree grew on
    # By node, the other rows: their weight by class or, for a quantity, Σw·r^k about the node's mean.
    held_out: Floats
    homes: Ints  # by slot: the leaf whose rows are there, or -1

    @classmethod
    def from_leaves(cls, nodes: Nodes, held_out: Floats, homes: Ints, unit: float) -> "Grown":
        """Given only the leaves' held-out sums."""
        if nodes[0].counts or not held_out.any():
            return cls(nodes, pooled_upwards(nodes, held_out), homes)
        powers = held_out.tolist()
        for index, parent in reversed(list(enumerate(parents(nodes).tolist()))[1:]):
            shift, own = nodes[index].mean / unit - nodes[parent].mean / unit, powers[index]
            for k in range(len(own) if own[0] else 0):
                powers[parent][k] += sum(math.comb(k, i) * own[i] * shift ** (k - i) for i in range(k + 1))
        return cls(nodes, np.array(powers), homes)

    def collapsed(self, is_leaf: Bools) -> "Grown":
        nodes, kept = subtree(self.nodes, is_leaf)
        # In reading order, a node that is cut off follows the one that takes its rows.
        return Grown(nodes, self.held_out[kept], np.searchsorted(kept, self.homes, "right") - 1)

    def with_all_rows(self, unit: float) -> Nodes:
        if not self.held_out.any():
            return self.nodes
        return tuple(
            _with_rows(node, extra, unit) for node, extra in zip(self.nodes, self.held_out, strict=True)
        )


def _with_rows(node: Node, extra: Floats, unit: float) -> Node:
    if node.counts:
        return replace(
            node, rows=node.rows + float(extra.sum()), counts=tuple((extra + node.counts).tolist())
        )
    weight, total, squares, *_ = extra.tolist()
    rows = node.rows + weight
    squares += node.rows * (node.deviation / unit) ** 2 - total * total / rows
    return replace(
        node,
        rows=rows,
        mean=node.mean + total / rows * unit,
        deviation=math.sqrt(max(squares, 0) / rows) * unit,
    )


@dataclass(frozen=True)
class Grove:
    """What a pruning method works with. The first tree is the one to prune."""

    trees: Sequence[Grown]
    task: Supervised
    # For pairs of slots and a branch: the branch, with the counts of those slots' rows.
    recount: Callable[[Sequence[tuple[Sequence[int], Branch]]], list[Branch]]
    # The first tree, with another source's rows as its held-out ones.
    tested_on: Callable[[object], Grown]
    design_effect: float = 1.0  # unequal weights make the rows worth so many times fewer


# From leaves, and for each the root of its tree, to whether pruning might keep a split of it.
Prospects = Callable[[Nodes, Nodes], Bools]


class Pruner(ABC):
    # Whether it judges by counting training errors, and so takes only classes, without priors or costs.
    counts_errors: ClassVar[bool] = False
    recounts: ClassVar[bool] = False  # and so needs every row in its leaf's slot

    @property
    def leeway(self) -> float:
        """How far a long threshold may be rounded for people to read. A textbook's tree allows none."""
        return 0.0

    def validation(self, rows: float) -> Validation | None:
        """The rows to hold out, and the further trees to grow, for a table of this weight."""
        return None

    def prospects(self, task: Supervised) -> Prospects | None:
        """What lets growth stop early, if the pruning can be foreseen."""
        return None

    @abstractmethod
    def prune(self, grove: Grove) -> tuple[Grown, Pruning]: ...


def bottom_up(nodes: Nodes, as_leaf: Floats) -> Bools:
    """The nodes that cost no more as a leaf than their subtree does, once that is pruned."""
    best, collapsed = as_leaf.tolist(), np.zeros(len(nodes), dtype=bool)
    for index in reversed(range(len(nodes))):
        if children := nodes[index].children:
            below = sum(best[child] for child in children)
            collapsed[index] = best[index] <= below + TIE * abs(below)
            best[index] = min(best[index], below)
    return collapsed
