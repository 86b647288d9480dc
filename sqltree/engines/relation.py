"""The one place that decides whether rows are stored in a table or are a query."""

from dataclasses import dataclass
from typing import Any

from sqltree.engines.engine import Engine


@dataclass
class Relation:
    """Rows that can be changed on any engine.

    Where a table cannot be updated cheaply, a change is a query over the rows as they were. Every few changes
    the result is stored. Where nothing may be stored, the queries stack up over the source.
    """

    engine: Engine
    is_storable: bool
    name: str = ""  # what follows FROM
    _table: str = ""  # the stored rows that `name` reads
    _n_changes: int = 0  # since they were stored

    @classmethod
    def empty(cls, engine: Engine, n_columns: int) -> Relation:
        return cls(engine, is_storable=n_columns <= engine.most_stored_columns)

    def fill(self, template: str, /, **context: Any) -> None:
        """Replace the rows by those of a query, which may read the old ones."""
        if self.is_storable:
            stored = self.engine.scratch(template, **context)
            self.drop()
            self.name, self._table, self._n_changes = stored, stored, 0
        else:
            self._redefine(template, **context)

    def change(self, template: str, /, **context: Any) -> None:
        """By a template that takes its macros from the file `form`."""
        if self.engine.changes_worth_storing:
            self._redefine(template, form="training/as_query.sql", **context)
        else:
            self.engine.execute(template, form="training/in_place.sql", **context)

    def materialize(self, is_costly: bool = False) -> None:
        """Call it when many scans are to come before the next change. One costly change is enough."""
        is_due = is_costly or self._n_changes >= self.engine.changes_worth_storing
        if self.is_storable and self._n_changes and is_due:
            self.fill("source/columns.sql", source=self.name, names=[])

    def drop(self) -> None:
        for name in filter(None, dict.fromkeys([self.name, self._table])):
            self.engine.drop(name)

    def _redefine(self, template: str, /, **context: Any) -> None:
        old, self.name = self.name, self.engine.define(self.engine.dialect.render(template, **context))
        self._n_changes += 1
        if old != self._table:
            self.engine.drop(old)
