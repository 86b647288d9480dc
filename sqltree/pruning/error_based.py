"""Error-based pruning with subtree raising (Quinlan 1993), as Weka's J48 does it.

Raising asks how a node's rows would fare in its heaviest child's subtree, which takes the database.
The recursion is written as generators, so that the questions of many nodes share their scans.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from sqltree.arrays import TIE
from sqltree.errors import check_number
from sqltree.model.model import Pruning
from sqltree.pruning.pruner import Grove, Grown, Pruner
from sqltree.statistics.recount import Branch

_ALLOWANCE = 0.1 + 1e-6  # errors that a smaller tree may add

Request = tuple[Sequence[int], Branch]
Pruned = Generator[list[Request], list[Branch], Branch]


@dataclass(frozen=True, kw_only=True)
class ErrorBased(Pruner):
    """Judge each leaf by an upper confidence limit on its error rate.

    confidence: C4.5's CF. A lower one prunes more.
    raising: let a node's heaviest subtree take the node's place.
    """

    confidence: float = 0.25
    raising: bool = True

    counts_errors: ClassVar[bool] = True
    recounts: ClassVar[bool] = True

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

    def prune(self, grove: Grove) -> tuple[Grown, Pruning]:
        tree = grove.trees[0]
        branches = Branch.of(tree.nodes)
        slots: dict[int, list[int]] = {id(branch): [] for branch in branches}
        for slot in np.flatnonzero(tree.homes >= 0).tolist():
            slots[id(branches[tree.homes[slot]])].append(slot)
        for branch in reversed(branches):
            slots[id(branch)] += [slot for child in branch.children for slot in slots[id(child)]]
        steps = self._pruned(branches[0], _Rows(slots[id(branches[0])], own_slots=slots))
        try:
            requests = next(steps)
            while True:
                requests = steps.send(grove.recount(requests))
        except StopIteration as finished:
            nodes = finished.value.nodes()
        pruning = Pruning(f"estimated error at confidence {self.confidence:g}")
        return Grown(nodes, np.zeros((len(nodes), 1)), np.full_like(tree.homes, -1)), pruning

    @cached_property
    def _z(self) -> float:
        return NormalDist().inv_cdf(1 - self.confidence)

    def _pruned(self, branch: Branch, rows: "_Rows") -> Pruned:
        if not branch.children:
            return branch
        below = [self._pruned(child, rows.of_child(branch, i)) for i, child in enumerate(branch.children)]
        branch = Branch(branch.node, (yield from _in_step(below)))
        leaf = Branch(branch.node.as_leaf())
        most = max(child.node.rows for child in branch.children)
        heaviest = next(child for child in reversed(branch.children) if child.node.rows >= most * (1 - TIE))
        raised = leaf
        if self.raising and heaviest.children:
            [answer] = yield [rows.through(heaviest)]
            raised = rows.find(answer)
        as_leaf, as_is, if_raised = map(self._total_errors, (leaf, branch, raised))
        if as_leaf <= min(as_is, if_raised) + _ALLOWANCE:
            return leaf
        if if_raised <= as_is + _ALLOWANCE:
            return (yield from self._pruned(raised, _Rows(rows.slots, rows.path)))
        return branch

    def _total_errors(self, branch: Branch) -> float:
        leaves = (below.node for below in branch.descendants() if not below.children)
        return sum(self.estimated_errors(leaf.rows, max(leaf.rows - max(leaf.counts), 0)) for leaf in leaves)


@dataclass(frozen=True)
class _Rows:
    """Those in some slots that then follow a path. Until a subtree is raised, each node has its own slots."""

    slots: Sequence[int]
    path: tuple[tuple[Branch, int], ...] = ()
    own_slots: dict[int, list[int]] | None = None  # by the id of a branch

    def of_child(self, branch: Branch, position: int) -> "_Rows":
        if self.own_slots:
            return _Rows(self.own_slots[id(branch.children[position])], own_slots=self.own_slots)
        return _Rows(self.slots, (*self.path, (branch, position)))

    def through(self, branch: Branch) -> Request:
        for parent, position in reversed(self.path):
            children = [Branch(child.node.as_leaf()) for child in parent.children]
            children[position] = branch
            branch = Branch(parent.node, children)
        return self.slots, branch

    def find(self, answer: Branch) -> Branch:
        for _, position in self.path:
            answer = answer.children[position]
        return answer


def _in_step(generators: Sequence[Pruned]) -> Generator[list[Request], list[Branch], list[Branch]]:
    """Run them all, passing on their requests together."""
    results: dict[int, Branch] = {}
    answers: dict[int, list[Branch] | None] = dict.fromkeys(range(len(generators)))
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
