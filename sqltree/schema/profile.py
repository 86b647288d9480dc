"""What the database can tell about a source's columns in a few scans."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqltree.arrays import batched
from sqltree.engines.engine import Engine
from sqltree.model.columns import Column, Kind, Stored

COLUMNS_PER_QUERY = 200
ESTIMATE_ERROR = 3  # no estimate of the distinct values is too low by this factor
_FIRST_ROWS = 5_000


@dataclass(frozen=True)
class Rows:
    """The rows that a fit uses: those with a positive weight and a value in each required column."""

    source: str
    required: tuple[Column, ...]
    weight: Column | None = None  # how much each of a row's cases matters
    count: Column | None = None  # how many cases a row stands for
    mean_weight: float = 1.0  # what the weights are divided by

    @property
    def factors(self) -> list[Column]:
        """The columns that a row's weight is the product of."""
        return [column for column in (self.weight, self.count) if column]


@dataclass(frozen=True)
class Profile:
    known: int
    least: Any  # stored values; None for text and booleans
    greatest: Any
    about_distinct: float | None


@dataclass(frozen=True)
class Category:
    value: Stored
    label: str  # the value as the engine prints it
    weight: float
    cases: float


def by_column(engine: Engine, template: str, columns: Sequence[Any], **context: Any) -> list[Sequence[Any]]:
    """For each column its values, from a template that gives one row with as many for each."""
    found = []
    for batch in batched(columns, COLUMNS_PER_QUERY):
        [values] = engine.records(template, columns=batch, **context)
        found += batched(values, len(values) // len(batch))
    return found


def profile(
    engine: Engine, rows: Rows, columns: Sequence[Column], estimated: Collection[str]
) -> dict[str, Profile]:
    """By column name. Distinct values are estimated only for the `estimated` names."""

    def measure(columns: Sequence[Column], check_finite: bool) -> dict[str, Profile]:
        context = {"rows": rows, "estimated": estimated, "check_finite": check_finite}
        found = by_column(engine, "source/profile.sql", columns, **context)
        return {column.name: Profile(*values) for column, values in zip(columns, found, strict=True)}

    # Plain extremes come from a table's metadata, and show which floats need a closer look.
    plain = [c for c in columns if c.kind in (Kind.FLOAT, Kind.INTEGER) and c.name not in estimated]
    profiles = measure(plain, check_finite=False)
    profiles |= measure([c for c in columns if c.name not in profiles], check_finite=False)
    floats = [(c, profiles[c.name]) for c in columns if c.kind is Kind.FLOAT and profiles[c.name].known]
    dirty = [c for c, p in floats if not (math.isfinite(p.least) and math.isfinite(p.greatest))]
    return profiles | measure(dirty, check_finite=True)


def collated_names(engine: Engine, source: str, columns: Sequence[Column]) -> set[str]:
    """Of the text columns in which the database would equate 'a' with 'A', 'á' or 'a '."""
    texts = [column for column in columns if column.kind is Kind.TEXT]
    found = by_column(engine, "source/collations.sql", texts, source=source)
    return {column.name for column, (is_collated,) in zip(texts, found, strict=True) if is_collated}


def count_distinct(engine: Engine, rows: Rows, columns: Sequence[Column]) -> dict[str, int]:
    found = by_column(engine, "source/distinct.sql", columns, rows=rows)
    return {column.name: count for column, (count,) in zip(columns, found, strict=True)}


def read_categories(
    engine: Engine, rows: Rows, columns: Sequence[Column], limit: int | None = None
) -> dict[str, list[Category]]:
    """Each column's categories, sorted; text by code point."""
    levels: dict[str, list[Category]] = {column.name: [] for column in columns}
    for batch in batched(columns, COLUMNS_PER_QUERY):
        found = engine.records("source/levels.sql", rows=rows, columns=batch, limit=limit)
        for position, label, weight, cases in found:
            column = batch[position]
            value = label == "true" if column.kind is Kind.BOOLEAN else column.kind.stored_as(label)
            levels[column.name].append(Category(value, label, float(weight), float(cases)))
    return {name: sorted(found, key=lambda level: level.value) for name, found in levels.items()}


def few_categories(engine: Engine, rows: Rows, column: Column, limit: int) -> list[Category]:
    """The column's categories, or none if there are more than `limit`."""
    # The first rows rule out most quantities, whose values would take long to group.
    [(n_values,)] = engine.records("source/first_distinct.sql", rows=rows, column=column, n=_FIRST_ROWS)
    if n_values > limit:
        return []
    found = read_categories(engine, rows, [column], limit + 1)[column.name]
    return found if len(found) <= limit else []
