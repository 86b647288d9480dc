"""A table that a tree is to be applied to, checked against what the tree was trained on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from sqltree.engines.connect import connect
from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError
from sqltree.export.cases import Cases
from sqltree.export.predicates import predicate
from sqltree.model.columns import Column, Kind
from sqltree.model.conditions import MISSING, Condition, Members
from sqltree.model.model import Model
from sqltree.model.tasks import Clustering
from sqltree.progress import tell
from sqltree.schema.fields import Field
from sqltree.schema.profile import Rows, collated_names
from sqltree.schema.roles import find_column, usable_column, weighing_columns
from sqltree.schema.weights import check_weights
from sqltree.sources.files.options import Expected
from sqltree.sources.opening import open_source

_COMPARABLE = [{Kind.FLOAT, Kind.INTEGER, Kind.DECIMAL}, {Kind.DATE, Kind.TIMESTAMP}]


@dataclass(frozen=True)
class ScoringInput:
    engine: Engine
    source: Source
    trained: Model

    def __post_init__(self) -> None:
        for feature in self.trained.used_features:
            self.own(self.trained.features[feature])

    def has(self, column: Column | str) -> bool:
        try:
            return bool(find_column(self.source, column if isinstance(column, str) else column.name))
        except SqlTreeError:
            return False

    def own(self, column: Column) -> Column:
        """The source's column of that name, which must hold values that compare with the model's."""
        found = usable_column(self.source, column.name)
        if found.kind != column.kind and not any({found.kind, column.kind} <= alike for alike in _COMPARABLE):
            if warning := self.source.warnings.get(found.name):
                raise SqlTreeError(warning.message)
            raise SqlTreeError(
                f"Column {found.name!r} held {column.kind} values in training, and now has the type "
                f"{self.source.type_names[found.name]}. Cast it in a SELECT."
            )
        return found

    def matched(self, column: Column) -> Column:
        """The model's column, with the source's spelling of its name, and its collation."""
        name = self.own(column).name
        return replace(column, name=name, collated=name in self._collated)

    @cached_property
    def cases(self) -> Cases:
        """The tree's SQL, with guards for whatever types and collations the source's columns now have."""
        used = {f: self.matched(self.trained.features[f]) for f in self.trained.used_features}
        features = tuple(used.get(feature, column) for feature, column in enumerate(self.trained.features))
        floating = [column.name for column in used.values() if self.own(column).kind is Kind.FLOAT]
        return Cases(replace(self.trained, features=features), self.engine.dialect, floating)

    def coded(self, column: Column) -> Field:
        """The source's column, as a field with the levels of the model's."""
        own = self.own(column)
        levels = column.levels
        if (own.kind, own.scale) != (column.kind, column.scale):
            levels = tuple(float(level) * tick_ratio(own, column) for level in levels)
        labels = tuple(map(str, levels)) if own.kind is Kind.TEXT else ()
        return Field(replace(own, levels=levels, padding=column.padding), "nominal", True, labels=labels)

    @cached_property
    def _collated(self) -> set[str]:
        wanted = {find_column(self.source, c.name) for c in known_columns(self.trained) if self.has(c)}
        columns = list(filter(None, map(self.source.columns.get, wanted)))
        return collated_names(self.engine, self.source.sql, columns)

    def rows(self, weight: str | None = None, count: str | None = None) -> Rows:
        """Weighted and counted by the named columns or, if neither is, by those of training that it has."""
        if weight is None and count is None:
            trained = self.trained.weight, self.trained.count
            weight, count = (name if name and self.has(name) else None for name in trained)
        rows = Rows(self.source.sql, (), *weighing_columns(self.source, weight, count))
        check_weights(self.engine, rows)
        return rows

    def predicate(self, column: Column, condition: Condition) -> str:
        """For any of the model's columns, whether the tree tests it or not."""
        dialect, matched = self.engine.dialect, self.matched(column)
        check_finite = self.own(column).kind in dialect.may_be_infinite
        return predicate(dialect, dialect.identifier(matched.name), matched, condition, check_finite)

    def level_position(self, column: Column) -> str:
        """SQL for a value's position among the column's levels: after them if new, and -1 if missing."""
        choices = [(self.predicate(column, MISSING), -1)]
        for code in range(len(column.levels)):
            choices.append((self.predicate(column, Members((code,), False, False)), code))
        return self.cases.first_of(choices, len(column.levels))


@contextmanager
def open_for_scoring(
    model: Model,
    source: object,
    con: object,
    *,
    writes: bool = False,
    output: Literal["text", "typed"] | None = None,
) -> Iterator[ScoringInput]:
    """With `output`, a file is read so that all of it can be passed on: see `Expected`."""
    with connect(con, source, writes=writes) as engine:
        found = open_source(engine, source, Expected(known_columns(model), output))
        tell(found.notices)
        yield ScoringInput(engine, found, model)


def snapshot(scored: ScoringInput, also: Iterable[str | None] = ()) -> ScoringInput:
    """For work that reads the source more than once."""
    wanted = [*known_columns(scored.trained), *also, scored.trained.weight, scored.trained.count]
    names = [find_column(scored.source, getattr(c, "name", c)) for c in wanted if c and scored.has(c)]
    source = scored.engine.snapshot(scored.source, list(dict.fromkeys(names)))
    return ScoringInput(scored.engine, source, scored.trained)


def known_columns(model: Model) -> list[Column]:
    task = model.task
    if isinstance(task, Clustering):
        return list(task.columns)
    return [*(model.features[feature] for feature in model.used_features), task.target]


def tick_ratio(own: Column, trained: Column) -> float:
    """The source may have another type, and so other ticks, than training had."""
    per_unit = [1 / 86_400 if c.kind is Kind.DATE else float(10**c.scale) for c in (own, trained)]
    return per_unit[0] / per_unit[1]
