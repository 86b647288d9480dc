"""Drawing the rows that a tree grows on, inside the database.

A row's hash decides whether it is drawn, so the order of the rows does not. Rows that matter more have a
greater chance, and each drawn row then weighs one over its chance (Horvitz and Thompson 1952).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqltree.engines.engine import Engine, Source
from sqltree.engines.relation import Relation
from sqltree.model.columns import Column, Kind
from sqltree.schema.fields import Field
from sqltree.schema.profile import Category, Rows
from sqltree.schema.roles import Roles
from sqltree.schema.weights import Totals

_WEIGHT, _COUNT = Column("sqltree_weight", Kind.FLOAT), Column("sqltree_count", Kind.FLOAT)
_RARE_SHARE = 0.1  # of the sample, which a rarer class is raised to
_EXTREME_DEVIATIONS = 8  # a quantity that has a value this far from its mean is drawn by its distance
_USUAL_DEVIATIONS = 2  # and then a value within these has no greater chance
_MOST_ROWS_A_KEY, _MOST_COPIES = 10, 2  # on average, that may be drawn together
_STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Sampling:
    size: int  # the rows to draw
    most_unsampled: int  # a table of up to this many rows is used whole
    seed: int


@dataclass(frozen=True)
class _Chances:
    """See sql_templates/source/sample.sql."""

    base: float  # of a row of average weight
    by_class: Sequence[float] = ()  # the least chance of one case
    spread: tuple[float, float] | None = None  # of a quantity with extreme values: its mean and usual range
    least: float = 0.0  # of any row


class _Lots(NamedTuple):  # see sql_templates/source/sample_check.sql
    n_rows: float | None
    together: float
    n_distinct: float | None
    weight: float
    variance: float

    def are_representative(self, totals: Totals, most_together: int) -> bool:
        """Rows with one lot are drawn together, so a large group of them is either lost or far too heavy."""
        if not self.n_rows or self.together > most_together * self.n_rows:
            return False
        allowed = _STANDARD_ERRORS * math.sqrt(self.variance) + 1e-6 * self.weight
        return abs(self.weight - totals.n_cases) <= allowed


def snapshot_unless_sampled(
    engine: Engine, source: Source, names: list[str], sampling: Sampling | None
) -> Source:
    """A source that is to be sampled is read only a few times, and may be too large to copy."""
    if not sampling or source.scratch or source.is_stable:
        return engine.snapshot(source, names)
    if not engine.has_snapshot or not engine.most_stored_columns:
        return engine.snapshot(source, names)
    engine.expect_aggregates()
    first_rows = source
    if not source.is_quick_to_count:  # so that a slow query of few rows runs only once
        limited = engine.dialect.render("source/first.sql", source=source.sql, n=sampling.most_unsampled + 1)
        first_rows = engine.snapshot(replace(source, sql=limited), names)
    [(n_rows,)] = engine.records("source/count.sql", source=first_rows.sql)
    if n_rows <= sampling.most_unsampled:
        return engine.snapshot(first_rows, names) if first_rows is source else first_rows
    if first_rows.scratch:
        engine.drop(first_rows.scratch)
    return source


def draw_sample(
    engine: Engine,
    totals: Totals,
    roles: Roles,
    target: Field | None,
    classes: Sequence[Category],
    sampling: Sampling,
) -> Rows:
    """By key if there are many keys; else by row; and if rows repeat, by distinct row with its count."""
    rows, columns = totals.rows, roles.columns
    chances = _chances(engine, totals, target, classes, sampling.size)
    sample, sql = Relation.empty(engine, len(columns) + 3), engine.dialect.macros("source/sample.sql")
    values = [column for column in columns if column not in rows.factors]

    def draw(rows: Rows, kept: Sequence[Column], lot: str, chances: _Chances) -> Rows:
        sample.fill("source/draw.sql", rows=rows, columns=kept, lot=lot, target=target, chances=chances)
        return Rows(sample.name, (), _WEIGHT, rows.count)

    by_values = sql.lot_of_values(values, sampling.seed)
    attempts = [(by_values, _MOST_COPIES)]
    if roles.key:
        attempts.insert(0, (sql.lot_of_key(roles.key, sampling.seed), _MOST_ROWS_A_KEY))
    for lot, most_together in attempts:
        drawn = draw(rows, columns, lot, chances)
        lots = _Lots(*engine.records("source/sample_check.sql", rows=drawn)[0])
        if lots.are_representative(totals, most_together):
            return drawn
    # The last attempt shows about how many rows are distinct. If the sample has room for all, all are kept.
    chances = replace(chances, least=sampling.size / max(lots.n_distinct or 0, 1))
    kept = [column for column in columns if column != rows.count or column in roles.candidates]
    distinct = engine.dialect.render("source/distinct_rows.sql", rows=rows, columns=kept)
    return draw(
        replace(rows, source=distinct, required=(), count=_COUNT), [*kept, _COUNT], by_values, chances
    )


def _chances(
    engine: Engine, totals: Totals, target: Field | None, classes: Sequence[Category], size: int
) -> _Chances:
    base = size / totals.n_cases
    if classes:
        least_rows = size * min(_RARE_SHARE, 0.5 / len(classes))
        by_class = [least_rows / category.cases for category in classes]
        return _Chances(base, by_class if max(by_class) > base or totals.weights_vary else ())
    if not target or target.least == target.greatest:
        return _Chances(base)
    [(mean, squares)] = engine.records("source/spread.sql", rows=totals.rows, field=target)
    deviation = math.sqrt(max(squares - mean * mean, 0))
    least = target.least / target.unit
    if (
        max(mean, target.greatest / target.unit - least - mean) <= _EXTREME_DEVIATIONS * deviation
        or not deviation
    ):
        return _Chances(base)
    # To 6 digits, which the order of the rows cannot change.
    return _Chances(
        base, spread=(least + float(f"{mean:.6g}"), _USUAL_DEVIATIONS * float(f"{deviation:.6g}"))
    )
