"""Sending rows through other branches than their own, as subtree raising must."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
from msgspec import structs

from sqltree.model.model import Policy
from sqltree.model.nodes import Grouping, Node, Nodes
from sqltree.training.routing import Fork, follow_splits, leaves_rows_waiting, place_waiting
from sqltree.training.table import WorkTable

_MOST_BRANCHES_TO_ADD = 1_000


@dataclass
class Branch:
    """A node that holds its children, for pruning that moves subtrees. Its node's `children` mean nothing."""

    node: Node
    children: list["Branch"] = field(default_factory=list)

    @classmethod
    def of(cls, nodes: Nodes) -> list["Branch"]:
        """One for each node."""
        branches = [cls(node) for node in nodes]
        for branch in branches:
            branch.children = [branches[child] for child in branch.node.children]
        return branches

    def descendants(self) -> list["Branch"]:
        """In reading order, from this one on."""
        found, pending = [], [self]
        while pending:
            found.append(branch := pending.pop())
            pending.extend(reversed(branch.children))
        return found

    def nodes(self) -> Nodes:
        branches = self.descendants()
        position = {id(branch): index for index, branch in enumerate(branches)}
        return tuple(
            structs.replace(b.node, children=tuple(position[id(c)] for c in b.children)) for b in branches
        )


def recount(
    table: WorkTable, policy: Policy, requests: Sequence[tuple[Sequence[int], Branch]]
) -> list[Branch]:
    """For each request, a copy of its branch with the counts that the rows now in its slots would give it."""
    sources = np.array([(slot, goal) for goal, (slots, _) in enumerate(requests) for slot in slots], np.int32)
    with table.lookup({"slot": sources[:, 0].copy(), "destination": sources[:, 1].copy()}) as name:
        table = replace(table, name=table.engine.scratch("statistics/gather.sql", table=table, sources=name))
    roots = [Branch(branch.node, branch.children) for _, branch in requests]
    placed, slots, waits = dict(enumerate(roots)), range(len(roots)), leaves_rows_waiting(table, policy)
    sums, widened = table.slot_sums(slots), []
    while True:
        forks, below, fresh = [], dict[int, Branch](), count(slots.stop)
        for slot, branch in placed.items():
            counts = sums[:, slot - slots.start]
            branch.node = structs.replace(
                branch.node, rows=float(counts.sum()), counts=tuple(counts.tolist())
            )
            branch.children = [Branch(child.node, child.children) for child in branch.children]
            if _widen(table, branch):
                widened.append(branch)
            if split := branch.node.split:
                children = {next(fresh): child for child in branch.children}
                waiting = next(fresh) if waits else None
                forks.append(Fork(slot, split, list(children), waiting, branch.node.surrogates))
                below |= children
        if not forks:
            break
        placed, slots = below, range(slots.stop, next(fresh))
        follow_splits(table, forks, policy, strangers=True)
        sums = place_waiting(table, forks, policy, slots)
        table.settle()
    table.engine.drop(table.name)
    for branch in widened:
        _drop_empty_branches(branch)
    return roots


def _widen(table: WorkTable, branch: Branch) -> bool:
    """Where each category has a branch of its own, so must those that the new rows bring."""
    split = branch.node.split
    if not isinstance(split, Grouping) or split.unseen < len(split.groups):
        return False
    listed = {code for group in split.groups for code in group}
    added = [(code,) for code in range(table.n_codes(split.feature)) if code not in listed]
    if not added or len(added) > _MOST_BRANCHES_TO_ADD:
        return False
    branch.children[-1:-1] = [Branch(branch.children[-1].node) for _ in added]
    _regroup(branch, split, (*split.groups, *added))
    return True


def _drop_empty_branches(branch: Branch) -> None:
    split = branch.node.split
    assert isinstance(split, Grouping)
    kept = [position for position in range(len(split.groups)) if branch.children[position].node.rows]
    branch.children = [*(branch.children[position] for position in kept), branch.children[-1]]
    _regroup(branch, split, tuple(split.groups[position] for position in kept))


def _regroup(branch: Branch, split: Grouping, groups: tuple[tuple[int, ...], ...]) -> None:
    missing = len(groups) if split.missing == split.unseen else split.missing
    branch.node = structs.replace(
        branch.node, split=structs.replace(split, groups=groups, missing=missing, unseen=len(groups))
    )
