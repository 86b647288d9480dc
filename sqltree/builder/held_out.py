"""A tree's counts take in the held-out rows, so its rules must name their values too."""

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Ints, batched
from sqltree.model.nodes import Grouping, Nodes, Split
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.training.table import WorkTable


def with_held_out_values(table: WorkTable, nodes: Nodes, homes: Ints) -> Nodes:
    """Each split lists the categories and NULLs that only held-out rows brought to it, where they went."""
    fields = table.schema.features
    split_on = sorted({node.split.feature for node in nodes if node.split})
    wanted = [f for f in split_on if fields[f].role == "nominal" or fields[f].keeps_missing]
    found: dict[int, tuple[Ints, Ints]] = {}  # by feature: leaves, ascending, and the codes that they hold
    for batch in batched(wanted, COLUMNS_PER_QUERY):
        feature, slot, code = table.count(
            "statistics/held_out_values.sql",
            nominal=[f for f in batch if fields[f].role == "nominal"],
            ordered=[f for f in batch if fields[f].role != "nominal"],
        )
        order = np.argsort(homes[slot])
        feature, leaf, code = feature[order], homes[slot][order], code[order]
        found |= {f: (leaf[feature == f], code[feature == f]) for f in batch}

    # In reading order, a node's descendants follow it up to its last child's last one.
    ends, result = list(range(1, len(nodes) + 1)), list(nodes)
    for index, node in reversed(list(enumerate(nodes))):
        if node.split:
            ends[index] = ends[node.children[-1]]
        if node.split and node.split.feature in found:
            leaf, code = found[node.split.feature]
            codes = set(code[slice(*np.searchsorted(leaf, [index, ends[index]]))].tolist())
            result[index] = replace(
                node, split=_listing(node.split, codes, table.n_codes(node.split.feature))
            )
    return tuple(result)


def _listing(split: Split, codes: set[int], missing_code: int) -> Split:
    split = replace(split, saw_missing=split.saw_missing or missing_code in codes)
    if not isinstance(split, Grouping) or split.unseen >= len(split.groups):
        return split
    groups = list(split.groups)
    unlisted = codes.difference([missing_code], *groups)
    groups[split.unseen] = tuple(sorted(unlisted.union(groups[split.unseen])))
    return replace(split, groups=tuple(groups))
