"""Reduced-error pruning (Quinlan 1987)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqltree.errors import SqlTreeError, check_number
from sqltree.model.model import Pruning
from sqltree.pruning.grown_tree import GrownTree
from sqltree.pruning.pruner import Pruner, Reroute, Validation, bottom_up


@dataclass(frozen=True, kw_only=True)
class ReducedError(Pruner):
    """Prune every subtree that does no better than a leaf on rows that the tree did not grow on.

    holdout: the share of the rows to set aside. The default is a third.
    table: another source, with the same columns, to use instead.
    """

    holdout: float | None = None
    table: object = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_number("holdout", self.holdout, 0.01, 0.9)
        if self.holdout and self.table is not None:
            raise SqlTreeError("Give holdout or table, not both.")

    @property
    def validation_source(self) -> object:
        return self.table

    @property
    def chooses_by_validation(self) -> bool:
        return True

    def validation(self, rows: float) -> Validation | None:
        return Validation.holdout(self.holdout or 1 / 3) if self.table is None else None

    def prune(self, trees: Sequence[GrownTree], reroute: Reroute) -> tuple[GrownTree, Pruning]:
        tree = trees[0]
        collapsed = bottom_up(tree.nodes, tree.held_out_loss("error")[1])
        description = "reduced error" if self.table is None else "reduced error on a validation table"
        return tree.collapsed(collapsed), Pruning(description)
