"""Counting, in the database, the values that training never saw."""

from collections.abc import Sequence
from typing import NamedTuple

from sqltree.model.columns import Column
from sqltree.model.conditions import Members
from sqltree.model.unseen import Unseen, check_unseen
from sqltree.schema.profile import Rows, by_column
from sqltree.schema.scoring_input import ScoringInput


class ValueCounts(NamedTuple):
    rows: int
    new: int  # the rows with a category that the column does not list
    missing: int


def count_values(scored: ScoringInput, rows: Rows, columns: Sequence[Column]) -> list[ValueCounts]:
    tests = [(scored.coded(column), _is_new(scored, column)) for column in columns]
    found = by_column(scored.engine, "scoring/unseen.sql", tests, rows=rows)
    return [ValueCounts(*counts) for counts in found]


def check_values(scored: ScoringInput, allow: bool) -> tuple[Unseen, ...]:
    model, rows = scored.trained, Rows(scored.source.sql, ())
    watched = [f for f in model.used_features if model.features[f].levels or f in model.complete]
    columns, found = [model.features[feature] for feature in watched], []
    for feature, column, counts in zip(watched, columns, count_values(scored, rows, columns), strict=True):
        example = None
        if counts.new:
            context = {"rows": rows, "column": scored.own(column), "is_new": _is_new(scored, column)}
            [(example,)] = scored.engine.records("scoring/first_unseen.sql", **context)
        found.append(Unseen.of(model, feature, *counts, example))
    return check_unseen(model, found, allow)


def _is_new(scored: ScoringInput, column: Column) -> str:
    others = Members(tuple(range(len(column.levels))), negated=bool(column.levels), missing=False)
    return scored.predicate(column, others)
