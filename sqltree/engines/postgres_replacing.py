"""New contents for a PostgreSQL table, view or function, whose owner, rights and dependent views stay."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psycopg

from sqltree.dialects.names import quoted, scratch_name
from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError

Connection = psycopg.Connection[Any]


def refill_table(engine: Engine, table: str, draft: str) -> None:
    """With the draft's rows, in place, so that indexes and row security stay too. New columns come last."""
    old, new = (dict(engine.records("postgres/column_types.sql", name=each)) for each in (table, draft))
    engine.execute("postgres/truncate.sql", table=table)
    if old != new:
        engine.execute(
            "postgres/alter_columns.sql",
            name=table,
            dropped=[column for column in old if column not in new],
            retyped={column: type_ for column, type_ in new.items() if old.get(column, type_) != type_},
            added={column: type_ for column, type_ in new.items() if column not in old},
        )
    engine.execute("postgres/insert.sql", name=table, columns=new, source=draft)
    engine.execute("session/drop.sql", table=draft)


def replace_view(engine: Engine, connection: Connection, name: Sequence[str], query: str) -> None:
    view = quoted(engine.dialect, name)
    [(options,)] = engine.records("postgres/view_options.sql", name=view)
    definition = engine.dialect.render(
        "scoring/replace.sql", kind="VIEW", name=view, options=options, query=query
    )
    with suppress(psycopg.errors.InvalidTableDefinition), connection.transaction():
        engine.execute("session/statement.sql", sql=definition)
        return
    _swap(engine, "VIEW", name, definition)


def replace_function(engine: Engine, connection: Connection, name: Sequence[str], definition: str) -> None:
    with suppress(psycopg.errors.InvalidFunctionDefinition), connection.transaction():
        engine.execute("session/statement.sql", sql=definition)
        if len(engine.records("postgres/functions.sql", parts=name)) == 1:
            return
        raise psycopg.Rollback  # other parameters have made a second function of that name
    _swap(engine, "FUNCTION", name, definition)


def _swap(engine: Engine, kind: str, name: Sequence[str], definition: str) -> None:
    """For changes that CREATE OR REPLACE refuses. The old one steps aside until nothing depends on it."""
    own, aside = quoted(engine.dialect, name), scratch_name()
    old = quoted(engine.dialect, [name[0], aside])
    dependents = engine.records("postgres/dependents.sql", kind=kind, name=own)
    engine.execute("scoring/rename.sql", kind=kind, name=own, new_name=aside)
    engine.execute("session/statement.sql", sql=definition)
    for (statement,) in engine.records("postgres/rights.sql", kind=kind, old=old, new=own):
        engine.execute("session/statement.sql", sql=statement)
    for (statement,) in dependents:
        try:
            engine.execute("session/statement.sql", sql=statement)
        except psycopg.ProgrammingError as error:
            raise SqlTreeError(
                f"Nothing was replaced, since a view over {'.'.join(name)!r} would break "
                f"({error.diag.message_primary}). Change it first: {' '.join(statement.split())[:200]}"
            ) from None
    engine.execute("scoring/drop.sql", kind=kind, name=old)
