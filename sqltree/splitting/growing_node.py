"""A node while its tree may still change. A finished tree is a tuple of `Node`s."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
from msgspec import structs

from sqltree.arrays import Floats
from sqltree.model.nodes import Nodes, Split, Surrogate, Test
from sqltree.targets.target import Target


@dataclass(eq=False)
class GrowingNode:
    sums: Floats = field(default_factory=lambda: np.empty(0))  # until a builder counts them
    split: Split | None = None  # on working values
    children: list[GrowingNode] = field(default_factory=list)
    gain: float = 0.0  # for each row of the tree
    test: Test | None = None
    surrogates: tuple[Surrogate, ...] = ()
    # The numbers that its rows carry in the training table: its own, then those of children that it has lost.
    partitions: list[int] = field(default_factory=list)
    centre: float = 0.0  # what a quantity is measured from

    @property
    def partition(self) -> int:
        return self.partitions[0]

    def descendants(self) -> Iterator[GrowingNode]:
        """In reading order, from this node on."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(reversed(node.children))

    def copy(self) -> GrowingNode:
        return replace(self, children=[child.copy() for child in self.children])

    def collapse(self) -> None:
        """Become a leaf, and take the rows of all below."""
        subtree = list(self.descendants())
        self.partitions = list(dict.fromkeys(partition for node in subtree for partition in node.partitions))
        for node in subtree:
            node.split, node.children = None, []

    def finish(self, target: Target) -> Nodes:
        """The tree from this node down."""
        position = {node: index for index, node in enumerate(self.descendants())}
        nodes = []
        for node in position:
            finished = target.leaf(node.sums, node.centre)
            if node.split:
                finished = structs.replace(
                    finished,
                    split=node.split,
                    children=tuple(position[child] for child in node.children),
                    gain=node.gain,
                    test=node.test,
                    surrogates=node.surrogates,
                )
            nodes.append(finished)
        return tuple(nodes)


def reopen(nodes: Nodes) -> list[GrowingNode]:
    """One for each of a finished tree's nodes. Only classes' sums can be restored; a builder counts anew."""
    growing = [GrowingNode(np.array(n.counts), n.split, [], n.gain, n.test, n.surrogates) for n in nodes]
    for node, finished in zip(growing, nodes, strict=True):
        node.children = [growing[child] for child in finished.children]
    return growing


def keep_best_splits(root: GrowingNode, max_leaves: int) -> None:
    """Undo the splits that best-first growth would not have made. Deeper levels cannot bring one back."""
    arrival, n_leaves = count(), 1
    queue = [(0.0, next(arrival), root)]
    while queue:
        *_, node = heapq.heappop(queue)
        added = max(sum(bool(child.sums.any()) for child in node.children) - 1, 0)
        if n_leaves + added > max_leaves:
            node.collapse()
            continue
        n_leaves += added
        for child in node.children:
            if child.split:
                # Rounding makes ties of gains that differ only in their last bits.
                heapq.heappush(queue, (-float(f"{child.gain:.9g}"), next(arrival), child))
