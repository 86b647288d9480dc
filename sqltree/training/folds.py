"""Which rows are held out, and the further trees that a cross-validation grows."""

from dataclasses import dataclass, replace

from sqltree.training.duplicates import Copies
from sqltree.training.table import WorkTable

N_DRAWS = 10_000  # as in prepare/draws.sql

MOST_ROWS_TO_CROSS_VALIDATE = 10_000  # by default


@dataclass(frozen=True)
class Validation:
    """Each row draws a number below N_DRAWS. Tree t holds out the rows that draw within held_out[t].

    Tree 0 is the one to be pruned and returned.
    """

    held_out: tuple[tuple[int, int], ...]
    description: str

    @classmethod
    def folds(cls, n_folds: int) -> "Validation":
        folds = [(N_DRAWS * fold // n_folds, N_DRAWS * (fold + 1) // n_folds) for fold in range(n_folds)]
        return cls(((0, 0), *folds), f"{n_folds}-fold cross-validation")

    @classmethod
    def holdout(cls, share: float) -> "Validation":
        return cls(((0, round(N_DRAWS * share)),), f"a {share:.0%} holdout")


def divide(copies: Copies, validation: Validation, seed: int) -> WorkTable:
    table = copies.table
    engine, schema = table.engine, table.schema
    if len(validation.held_out) == 1 and (schema.key or copies.are_rare):
        table.change("prepare/hold_out.sql", end=validation.held_out[0][1], copies=copies, seed=seed)
        return replace(table, has_held_out=True)
    dealt = engine.scratch(
        "prepare/deal.sql",
        table=table,
        copies=copies,
        dealing=copies.dealing,
        draws=validation.held_out,
        in_order=schema.n_rows <= MOST_ROWS_TO_CROSS_VALIDATE,
        seed=seed,
    )
    engine.drop(table.name)
    return replace(table, name=dealt, weighted=True, n_trees=len(validation.held_out), has_held_out=True)
