"""Error-based pruning with subtree raising (Quinlan 1993), as Weka's J48 does it.

Raising asks how a node's rows would fare in its heaviest child's subtree, which takes a scan of the rows.
The recursion is written as generators, so that the questions of many nodes share their scans.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from sqltree.arrays import TIE
from sqltree.errors import check_number
from sqltree.model.model import Pruning
from sqltree.pruning.grown_tree import GrownTree
from sqltree.pruning.pruner import Pruner, Reroute
from sqltree.splitting.growing_node import GrowingNode, reopen

_ALLOWANCE = 0.1 + 1e-6  # errors that a smaller tree may add

Request = tuple[Sequence[int], GrowingNode]
Pruned = Generator[list[Request], list[GrowingNode], GrowingNode]


@dataclass(frozen=True, kw_only=True)
class ErrorBased(Pruner):
    """Judge each leaf by an upper confidence limit on its error rate.

    confidence: C4.5's CF. A lower one prunes more.
    raising: let a node's heaviest subtree take the node's place.
    """

    confidence: float = 0.25
    raising: bool = True

    counts_errors: ClassVar[bool] = True
    reroutes: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_number("confidence", self.confidence, 1e-9, 0.5, required=True)

    def estimated_errors(self, rows: float, errors: float) -> float:
        if rows <= 0:
            return 0.0
        if errors < 1:
            none = rows * (1 - self.confidence ** (1 / rows))
            one = max(self.estimated_errors(rows, 1) - 1, 0) if errors > 0 else 0.0
            return float(errors + none + errors * (one - none))
        if errors + 0.5 >= rows:
            return max(rows, errors)
        z, rate = self._z, (errors + 0.5) / rows
        margin = z * math.sqrt(rate * (1 - rate) / rows + (z / rows / 2) ** 2)
        return rows * (rate + z * z / (2 * rows) + margin) / (1 + z * z / rows)

    def prune(self, trees: Sequence[GrownTree], reroute: Reroute) -> tuple[GrownTree, Pruning]:
        tree = trees[0]
        nodes = reopen(tree.nodes)
        for partition in np.flatnonzero(tree.leaf_of_partition >= 0).tolist():
            nodes[tree.leaf_of_partition[partition]].partitions.append(partition)
        for node in reversed(nodes):
            node.partitions += [partition for child in node.children for partition in child.partitions]
        steps = self._pruned(nodes[0], _Rows(nodes[0].partitions))
        try:
            requests = next(steps)
            while True:
                requests = steps.send(reroute(requests))
        except StopIteration as finished:
            pruned = finished.value.finish(tree.target)
        pruning = Pruning(f"estimated error at confidence {self.confidence:g}")
        no_rows = np.full_like(tree.leaf_of_partition, -1)
        return GrownTree(tree.target, pruned, np.zeros((len(pruned), 1)), no_rows), pruning

    @cached_property
    def _z(self) -> float:
        return NormalDist().inv_cdf(1 - self.confidence)

    def _pruned(self, node: GrowingNode, rows: _Rows) -> Pruned:
        if not node.children:
            return node
        below = [self._pruned(child, rows.of_child(node, i)) for i, child in enumerate(node.children)]
        node = replace(node, children=(yield from _in_step(below)))
        leaf, weights = GrowingNode(node.sums), [float(child.sums.sum()) for child in node.children]
        least = max(weights) * (1 - TIE)
        *_, heaviest = (c for c, weight in zip(node.children, weights, strict=True) if weight >= least)
        raised = leaf
        if self.raising and heaviest.children:
            [answer] = yield [rows.through(heaviest)]
            raised = rows.find(answer)
        as_leaf, as_is, if_raised = map(self._total_errors, (leaf, node, raised))
        if as_leaf <= min(as_is, if_raised) + _ALLOWANCE:
            return leaf
        if if_raised <= as_is + _ALLOWANCE:
            return (yield from self._pruned(raised, rows))
        return node

    def _total_errors(self, node: GrowingNode) -> float:
        leaves = (below.sums.tolist() for below in node.descendants() if not below.children)
        return sum(self.estimated_errors(sum(counts), max(sum(counts) - max(counts), 0)) for counts in leaves)


@dataclass(frozen=True)
class _Rows:
    """Those in some partitions that then follow a path. Only a raised node needs a path."""

    partitions: Sequence[int]
    path: tuple[tuple[GrowingNode, int], ...] = ()

    def of_child(self, node: GrowingNode, position: int) -> _Rows:
        if own := node.children[position].partitions:
            return _Rows(own)
        return _Rows(self.partitions, (*self.path, (node, position)))

    def through(self, node: GrowingNode) -> Request:
        for parent, position in reversed(self.path):
            children = [GrowingNode(child.sums) for child in parent.children]
            children[position] = node
            node = replace(parent, children=children)
        return self.partitions, node

    def find(self, answer: GrowingNode) -> GrowingNode:
        for _, position in self.path:
            answer = answer.children[position]
        return answer


def _in_step(generators: Sequence[Pruned]) -> Generator[list[Request], list[GrowingNode], list[GrowingNode]]:
    """Run them all, passing on their requests together."""
    results: dict[int, GrowingNode] = {}
    answers: dict[int, list[GrowingNode] | None] = dict.fromkeys(range(len(generators)))
    while True:
        asked = {}
        for index, answer in answers.items():
            try:
                asked[index] = next(generators[index]) if answer is None else generators[index].send(answer)
            except StopIteration as finished:
                results[index] = finished.value
        if not asked:
            return [results[index] for index in range(len(generators))]
        replies = iter((yield [request for requests in asked.values() for request in requests]))
        answers = {index: [next(replies) for _ in requests] for index, requests in asked.items()}
