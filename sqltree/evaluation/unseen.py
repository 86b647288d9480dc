"""Counting, in the database, the values that training never saw."""

from sqltree.arrays import batched
from sqltree.model.conditions import MISSING, Members
from sqltree.model.splits import Expression
from sqltree.model.unseen import Unseen, check_unseen
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.schema.scoring_input import ScoringInput


def check_values(scored: ScoringInput, allow: bool) -> tuple[Unseen, ...]:
    model, cases = scored.trained, scored.cases

    def tests(feature: int) -> tuple[object, str, str]:
        column = cases.model.features[feature]
        others = Members(tuple(range(len(column.levels))), negated=bool(column.levels), missing=False)
        return (
            column,
            cases.predicate(Expression(feature), others),
            cases.predicate(Expression(feature), MISSING),
        )

    found = []
    watched = [f for f in model.used_features if model.features[f].levels or f in model.complete]
    for batch in batched(watched, COLUMNS_PER_QUERY):
        [(n_rows, *counts)] = scored.engine.records(
            "scoring/unseen.sql", source=scored.source.sql, features=list(map(tests, batch))
        )
        found += [
            Unseen.of(model, f, n_rows, *three) for f, three in zip(batch, batched(counts, 3), strict=True)
        ]
    return check_unseen(model, found, allow)
