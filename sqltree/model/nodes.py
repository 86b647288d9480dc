"""A tree is a tuple of nodes in reading order, the root first."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from sqltree.arrays import Array, Floats, Ints
from sqltree.model.record import Amount, Index, Record
from sqltree.model.splits import Cut, Grouping

Split = Cut | Grouping


class Test(Record, frozen=True):
    """The significance test that chose a split's predictor."""

    name: str
    statistic: float | None  # None where the classes separate perfectly and it is infinite
    df: tuple[float, ...]
    log_p: Annotated[float, Meta(le=0)] | None  # natural logarithm; None where p is exactly 0

    @property
    def p_value(self) -> float:
        return 0.0 if self.log_p is None else float(np.exp(self.log_p))


class Surrogate(Record, frozen=True):
    """A stand-in for a binary split, for rows that the split cannot place.

    It places only the values that it lists: its own `missing` and `unseen` mean nothing.
    """

    split: Split
    flipped: bool  # its first child is the split's second
    agreement: Amount  # the share of rows that it sends the same way
    adjusted: Amount  # the same, as a share of what the heavier child alone gets wrong


class Equation(Record, frozen=True):
    """intercept + Σ slope × (feature − its centre). A missing feature adds nothing."""

    intercept: float
    slopes: tuple[tuple[Index, float], ...]
    bounds: tuple[float, float] | None = None  # the result is held between them


class Node(Record, frozen=True):
    """A leaf without rows takes the categories that training never met, and answers as its parent."""

    rows: Amount  # the sum of weights
    counts: tuple[Amount, ...] = ()  # by class
    mean: float = 0.0  # of a quantity
    deviation: Amount = 0.0  # its root mean square about the mean
    equation: Equation | None = None
    split: Split | None = None
    children: tuple[Index, ...] = ()
    gain: float = 0.0  # the split's worth to the method that chose it, per row of the table
    test: Test | None = None
    surrogates: tuple[Surrogate, ...] = ()  # the best first

    @property
    def splits(self) -> list[Split]:
        """Its own, then its surrogates'."""
        return [self.split, *(surrogate.split for surrogate in self.surrogates)] if self.split else []

    def map_splits(self, change: Callable[[Split], Split]) -> Node:
        if not self.split:
            return self
        surrogates = tuple(replace(s, split=change(s.split)) for s in self.surrogates)
        return replace(self, split=change(self.split), surrogates=surrogates)

    def as_leaf(self) -> Node:
        return Node(self.rows, self.counts, self.mean, self.deviation, self.equation)


Nodes = tuple[Node, ...]


def parents(nodes: Sequence[Node]) -> Ints:
    """Each node's parent, and -1 for the root."""
    result = np.full(len(nodes), -1)
    for index, node in enumerate(nodes):
        for child in node.children:
            result[child] = index
    return result


def depths(nodes: Sequence[Node]) -> list[int]:
    result = [0] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.children:
            result[child] = result[index] + 1
    return result


def shares(nodes: Sequence[Node], node: Node) -> list[float]:
    """Each child's part of the rows."""
    total = sum(nodes[child].rows for child in node.children)
    return [nodes[child].rows / total for child in node.children]


def pooled_upwards(nodes: Sequence[Node], own: Floats) -> Floats:
    """(n_nodes, ...): each node's own values plus all its descendants'."""
    total = own.copy()
    for index, parent in reversed(list(enumerate(parents(nodes).tolist()))[1:]):
        total[parent] += total[index]
    return total


def subtree(nodes: Sequence[Node], collapsed: Array, root: int = 0) -> tuple[Nodes, list[int]]:
    """The tree under `root` with the `collapsed` nodes as leaves, and where each node stood before."""
    kept, pending = [], [root]
    while pending:
        kept.append(index := pending.pop())
        if not collapsed[index]:
            pending.extend(reversed(nodes[index].children))
    position = {index: new for new, index in enumerate(kept)}
    return tuple(
        nodes[index].as_leaf()
        if collapsed[index]
        else replace(nodes[index], children=tuple(position[child] for child in nodes[index].children))
        for index in kept
    ), kept
