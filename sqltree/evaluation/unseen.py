"""Counting, in the database, the values that training never saw."""

from sqltree.model.conditions import MISSING, Members
from sqltree.model.splits import Expression
from sqltree.model.unseen import Unseen, check_unseen
from sqltree.schema.profile import by_column
from sqltree.schema.scoring_input import ScoringInput


def check_values(scored: ScoringInput, allow: bool) -> tuple[Unseen, ...]:
    model, cases = scored.trained, scored.cases

    def tests(feature: int) -> tuple[object, str, str]:
        column = cases.model.features[feature]
        others = Members(tuple(range(len(column.levels))), negated=bool(column.levels), missing=False)
        value = Expression(feature)
        return column, cases.predicate(value, others), cases.predicate(value, MISSING)

    watched = [f for f in model.used_features if model.features[f].levels or f in model.complete]
    columns = list(map(tests, watched))
    counts = by_column(scored.engine, "scoring/unseen.sql", columns, source=scored.source.sql)
    found = [Unseen.of(model, feature, *values) for feature, values in zip(watched, counts, strict=True)]
    return check_unseen(model, found, allow)
