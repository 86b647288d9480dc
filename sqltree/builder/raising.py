"""Sending rows down other branches than their own, as subtree raising must."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from sqltree.builder.builder import TreeBuilder
from sqltree.builder.limits import Limits
from sqltree.engines.relation import Relation
from sqltree.methods.method import Method
from sqltree.model.splits import Grouping
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.growing_node import GrowingNode
from sqltree.training.table import TrainingTable

_MOST_BRANCHES_TO_ADD = 1_000
_NO_GROWTH = Limits(max_depth=0, max_leaves=None, min_split=0, min_leaf=0, min_gain=0)


def reroute(
    table: TrainingTable,
    method: Method[Any],
    constraints: SplitConstraints,
    requests: Sequence[tuple[Sequence[int], GrowingNode]],
) -> list[GrowingNode]:
    """See `Reroute`. The builder starts from the subtrees, on a copy of the rows, and grows nothing."""
    pairs = [(partition, goal) for goal, (partitions, _) in enumerate(requests) for partition in partitions]
    sources, goals = np.array(pairs, np.int32).T.copy()
    copy = replace(table, relation=Relation(table.engine, table.relation.is_storable))
    with table.lookup({"partition_id": sources, "destination": goals}) as name:
        copy.relation.fill("training/gather.sql", table=table, sources=name)
    roots = [subtree.copy() for _, subtree in requests]
    nodes = [node for root in roots for node in root.descendants()]
    widened = [node for node in nodes if _add_branches(table, node)]
    TreeBuilder(copy, method, constraints, _NO_GROWTH).grow(roots, report=lambda step: None)
    copy.relation.drop()
    for node in widened:
        _drop_empty_branches(node)
    for node in (node for root in roots for node in root.descendants()):
        node.partitions = []  # they were those of the copy
    return roots


def _add_branches(table: TrainingTable, node: GrowingNode) -> bool:
    """Where each category has a branch of its own, so must those that the new rows bring."""
    split = node.split
    if not isinstance(split, Grouping) or split.unseen < len(split.groups):
        return False
    listed = {code for group in split.groups for code in group}
    added = [(code,) for code in range(table.n_codes(split.feature)) if code not in listed]
    if not added or len(added) > _MOST_BRANCHES_TO_ADD:
        return False
    node.children[-1:-1] = [GrowingNode(node.children[-1].sums) for _ in added]
    _regroup(node, split, (*split.groups, *added))
    return True


def _drop_empty_branches(node: GrowingNode) -> None:
    split = node.split
    assert isinstance(split, Grouping)
    kept = [position for position in range(len(split.groups)) if node.children[position].sums.any()]
    node.children = [*(node.children[position] for position in kept), node.children[-1]]
    _regroup(node, split, tuple(split.groups[position] for position in kept))


def _regroup(node: GrowingNode, split: Grouping, groups: tuple[tuple[int, ...], ...]) -> None:
    missing = len(groups) if split.missing == split.unseen else split.missing
    node.split = structs.replace(split, groups=groups, missing=missing, unseen=len(groups))
