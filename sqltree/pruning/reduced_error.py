"""Reduced-error pruning (Quinlan 1987)."""

from dataclasses import dataclass, field

from sqltree.errors import SqlTreeError, check_number
from sqltree.model.model import Pruning
from sqltree.pruning.losses import held_out_loss
from sqltree.pruning.pruner import Grove, Grown, Pruner, bottom_up
from sqltree.training.folds import Validation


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

    def validation(self, rows: float) -> Validation | None:
        return Validation.holdout(self.holdout or 1 / 3) if self.table is None else None

    def prune(self, grove: Grove) -> tuple[Grown, Pruning]:
        tree = grove.trees[0]
        tested = tree if self.table is None else grove.tested_on(self.table)
        collapsed = bottom_up(tree.nodes, held_out_loss(tested, grove.task, "error")[1])
        return tree.collapsed(collapsed), Pruning(
            "reduced error" + " on a validation table" * (tested is not tree)
        )
