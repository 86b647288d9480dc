"""What the held-out rows say of the trees that were grown without them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Ints, batched
from sqltree.model.nodes import Nodes, Split
from sqltree.model.splits import Grouping
from sqltree.pruning.grown_tree import GrownTree
from sqltree.queries.quantities import leaf_lookup
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.splitting.growing_node import GrowingNode
from sqltree.targets.target import SupervisedTarget
from sqltree.training.table import TrainingTable


def grown_trees(
    table: TrainingTable, target: SupervisedTarget, roots: Sequence[GrowingNode]
) -> list[GrownTree]:
    """With the sums of their held-out rows, which one query finds for all."""
    trees = [root.finish(target) for root in roots]
    everything = [node for root in roots for node in root.descendants()]
    leaf_of_partition = np.full(max(max(node.partitions) for node in everything) + 1, -1)
    for index, node in enumerate(everything):
        if not node.children:
            leaf_of_partition[node.partitions] = index
    held_out = np.zeros((len(everything), 0))
    if table.has_held_out:
        means = np.array([node.mean / target.unit for nodes in trees for node in nodes])
        with table.lookup(leaf_lookup(leaf_of_partition, {"mean": means})) as leaves:
            leaf, *columns = table.count("queries/held_out.sql", leaves=leaves)
        held_out = target.unpack(len(everything), leaf, columns).T
    grown, first = [], 0
    for nodes in trees:
        end = first + len(nodes)
        is_own = (leaf_of_partition >= first) & (leaf_of_partition < end)
        own = np.where(is_own, leaf_of_partition - first, -1)
        sums = target.pool_held_out(nodes, held_out[first:end]) if table.has_held_out else held_out[first:end]
        grown.append(GrownTree(target, nodes, sums, own, table.schema.design_effect))
        first = end
    return grown


def with_held_out_values(table: TrainingTable, nodes: Nodes, leaf_of_partition: Ints) -> Nodes:
    """Each split lists the categories and NULLs that only held-out rows brought to it, where they went.

    The tree's counts take in those rows, so its rules must name their values too.
    """
    fields = table.schema.features
    split_on = sorted({node.split.feature for node in nodes if node.split})
    wanted = [f for f in split_on if fields[f].role == "nominal" or fields[f].keeps_missing]
    found: dict[int, tuple[Ints, Ints]] = {}  # by feature: leaves, ascending, and the codes that they hold
    for batch in batched(wanted, COLUMNS_PER_QUERY):
        feature, partition, code = table.count(
            "queries/held_out_values.sql",
            nominal=[f for f in batch if fields[f].role == "nominal"],
            ordered=[f for f in batch if fields[f].role != "nominal"],
        )
        order = np.argsort(leaf_of_partition[partition])
        feature, leaf, code = feature[order], leaf_of_partition[partition][order], code[order]
        found |= {f: (leaf[feature == f], code[feature == f]) for f in batch}

    # In reading order, a node's descendants follow it up to its last child's last one.
    ends, result = list(range(1, len(nodes) + 1)), list(nodes)
    for index, node in reversed(list(enumerate(nodes))):
        if node.split:
            ends[index] = ends[node.children[-1]]
        if node.split and node.split.feature in found:
            leaf, code = found[node.split.feature]
            codes = set(code[slice(*np.searchsorted(leaf, [index, ends[index]]))].tolist())
            missing_code = table.n_codes(node.split.feature)
            result[index] = replace(node, split=_listing(node.split, codes, missing_code))
    return tuple(result)


def _listing(split: Split, codes: set[int], missing_code: int) -> Split:
    split = replace(split, saw_missing=split.saw_missing or missing_code in codes)
    if not isinstance(split, Grouping) or split.unseen >= len(split.groups):
        return split
    groups = list(split.groups)
    unlisted = codes.difference([missing_code], *groups)
    groups[split.unseen] = tuple(sorted(unlisted.union(groups[split.unseen])))
    return replace(split, groups=tuple(groups))
