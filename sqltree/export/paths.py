"""The conditions on the way from the root to each node."""

from dataclasses import dataclass, replace

from sqltree.model.conditions import Condition
from sqltree.model.model import Model
from sqltree.model.nodes import Node, Split
from sqltree.model.splits import Expression

Conditions = dict[Expression, Condition]  # in the order first met


@dataclass(frozen=True)
class Path:
    """The way to a node."""

    exact: Conditions
    routed: tuple[tuple[Node, int], ...]  # and the branch taken at each split that has surrogates
    seen: Conditions  # shorter to read: only what training met, and no surrogates


def branch_condition(split: Split, branch: int, blends: bool) -> Condition:
    """If the tree blends, a missing value takes no branch whole."""
    condition: Condition = split.condition(branch)
    return replace(condition, missing=False) if blends else condition


def node_paths(model: Model) -> list[Path]:
    paths = [Path({}, (), {})] * len(model.nodes)
    for index, node in enumerate(model.nodes):
        for branch, child in enumerate(node.children):
            split, path = node.split, paths[index]
            assert split is not None
            exact = branch_condition(split, branch, model.missing == "fractional")
            seen = split.seen_condition(branch) if model.nodes[child].rows else exact
            paths[child] = Path(
                path.exact if node.surrogates else narrowed(path.exact, split.expression, exact),
                (*path.routed, (node, branch)) if node.surrogates else path.routed,
                narrowed(path.seen, split.expression, seen),
            )
    return paths


def narrowed(conditions: Conditions, expression: Expression, condition: Condition) -> Conditions:
    if expression in conditions:
        # An expression is split in one way only, so both conditions are of one type.
        condition = conditions[expression] & condition  # type: ignore[operator]
    return conditions | {expression: condition}
