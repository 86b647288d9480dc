"""The split that a method chooses for a node."""

from dataclasses import dataclass

from sqltree.arrays import Array, Floats, first_best
from sqltree.model.nodes import Split, Test
from sqltree.model.splits import Grouping
from sqltree.targets.target import Target


@dataclass(frozen=True)
class BestSplit:
    split: Split  # on working values
    children: Floats  # (n_children, n_sums), of the rows that the split places
    gain: float  # the fall in weight × impurity
    test: Test | None = None


def heaviest(children: Floats, target: Target) -> int:
    """Of (n_children, n_sums); the first, among equals."""
    return int(first_best(target.weight(children.T)))


def grouping(feature: int, codes: Array, children: Array, missing_code: int, unseen: int) -> Grouping:
    """The split that sends each code to its child. NULL, if it is not among them, counts as unseen."""
    groups: list[list[int]] = [[] for _ in range(int(children.max()) + 1)]
    missing = None
    for code, child in sorted(zip(codes.tolist(), children.tolist(), strict=True)):
        if code == missing_code:
            missing = int(child)
        else:
            groups[child].append(code)
    listed = tuple(map(tuple, groups))
    return Grouping(feature, listed, unseen if missing is None else missing, unseen, missing is not None)
