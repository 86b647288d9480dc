"""Counting, in the database, the values that training never saw."""

from sqltree.arrays import batched
from sqltree.data.profile import COLUMNS_PER_QUERY
from sqltree.export.conditions import MISSING, Members
from sqltree.model.unseen import Unseen, check_unseen
from sqltree.scoring.subject import Subject


def check_values(subject: Subject, allow: bool) -> tuple[Unseen, ...]:
    model, cases = subject.trained, subject.cases

    def tests(feature: int) -> tuple[object, str, str]:
        column = cases.model.features[feature]
        others = Members(tuple(range(len(column.levels))), negated=bool(column.levels), missing=False)
        return column, cases.predicate(feature, others), cases.predicate(feature, MISSING)

    found = []
    watched = [f for f in model.used_features if model.features[f].levels or f in model.complete]
    for batch in batched(watched, COLUMNS_PER_QUERY):
        [(n_rows, *counts)] = subject.engine.records(
            "scoring/unseen.sql", source=subject.source.sql, features=list(map(tests, batch))
        )
        found += [
            Unseen.of(model, f, n_rows, *three) for f, three in zip(batch, batched(counts, 3), strict=True)
        ]
    return check_unseen(model, found, allow)
