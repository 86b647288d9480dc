"""Holding rows out, and copying them for the further trees that a cross-validation grows."""

from dataclasses import replace

from sqltree.pruning.pruner import MOST_ROWS_TO_CROSS_VALIDATE, Validation
from sqltree.training.duplicates import Duplicates
from sqltree.training.table import TrainingTable


def assign_folds(duplicates: Duplicates, validation: Validation, seed: int) -> TrainingTable:
    table = duplicates.table
    schema, sql = table.schema, table.engine.dialect.macros("training/fold_hash.sql")
    if len(validation.held_out) == 1 and (schema.key or duplicates.are_rare):
        fold_hash = sql.of_key(seed) if schema.key else sql.of_values(duplicates.hashed, seed)
        table.change("training/hold_out.sql", fold_hash=fold_hash, end=validation.held_out[0][1])
        table.relation.materialize(is_costly=True)
        return replace(table, has_held_out=True)

    unit_sql = table.engine.dialect.macros("training/fold_units.sql")
    table.relation.fill(
        "training/assign_folds.sql",
        table=table,
        duplicates=duplicates,
        units=getattr(unit_sql, duplicates.unit)(table, duplicates),
        n_held_out=sql.held_by_key(seed) if schema.key else sql.held_by_chance(seed),
        ranges=validation.held_out,
        in_order=schema.n_rows <= MOST_ROWS_TO_CROSS_VALIDATE,
    )
    return replace(table, weighted=True, n_trees=len(validation.held_out), has_held_out=True)
