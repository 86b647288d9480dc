"""PostgreSQL: one snapshot, and temporary tables only where they are allowed."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sqltree.arrays import Array
from sqltree.dialects.catalog import dialect_named
from sqltree.dialects.names import quoted, scratch_name
from sqltree.engines.catalog import find_table, is_query, no_such_table
from sqltree.engines.engine import Function, Source, logged
from sqltree.engines.server import Server, importing, not_in_database, without_secrets
from sqltree.engines.turns import turn_on
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column, Kind
from sqltree.progress import Report

with importing("postgres"):
    import psycopg

    from sqltree.engines import postgres_replacing

_KINDS = {
    **dict.fromkeys(["int2", "int4", "int8"], Kind.INTEGER),
    **dict.fromkeys(["float4", "float8", "numeric"], Kind.FLOAT),
    **dict.fromkeys(["text", "varchar", "name", "uuid", "enum", "citext"], Kind.TEXT),
    "bool": Kind.BOOLEAN,
    "date": Kind.DATE,
    "time": Kind.TIME,
    "timestamp": Kind.TIMESTAMP,
    "timestamptz": Kind.TIMESTAMPTZ,
    "interval": Kind.DURATION,
}
_FIELD = re.compile(r"[xc]\d+")  # of the training table
_WIDEST_STORED_ROW = 900  # columns: a row must fit a page of 8 kB


@contextmanager
def connect(con: Any, writes: bool) -> Iterator[Postgres]:
    """In a caller's transaction, all happens under a savepoint."""
    try:
        with ExitStack() as cleanup:
            if isinstance(con, str):
                connection = cleanup.enter_context(psycopg.connect(con, application_name="sqltree"))
            elif not isinstance(connection := con, psycopg.Connection):
                raise SqlTreeError(f"con must be a psycopg Connection, not a {type(con).__name__}.")
            cleanup.enter_context(turn_on(connection))
            was_idle = connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
            cleanup.enter_context(connection.transaction(force_rollback=not writes))
            engine = Postgres(connection, was_idle, tunes=not writes)
            try:
                yield engine
            except ArithmeticError, LookupError, ValueError:
                engine.check_unchanged()  # counts that contradict each other come out as these
                raise
            engine.check_unchanged()
    except psycopg.Error as error:
        cause = " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")
        if isinstance(error, psycopg.errors.DependentObjectsStillExist):
            cause += f": {error.diag.message_detail}"
        message = without_secrets(f"PostgreSQL: {cause}.", con)
        if isinstance(error, psycopg.OperationalError) and "connection" not in cause and not error.sqlstate:
            message += " The connection may be lost."
        raise SqlTreeError(message) from None


class Postgres(Server):
    """See `Engine`. Rolling the transaction back undoes everything."""

    changes_worth_storing = 2

    def __init__(self, connection: psycopg.Connection[Any], owns_transaction: bool, tunes: bool) -> None:
        self.dialect = dialect_named("postgres")
        self._connection = connection
        self._cursor = psycopg.Cursor(connection, row_factory=psycopg.rows.tuple_row)
        self._tables: set[str] = set()
        self._watched: list[tuple[dict[str, Any], object]] = []
        if owns_transaction:
            self.execute("postgres/isolate.sql")
        [(self.has_snapshot, may_store, self._schema)] = self.records("postgres/state.sql")
        self.most_stored_columns: float = _WIDEST_STORED_ROW if may_store else 0
        self._callers_locks = set() if owns_transaction else self._locks()
        if tunes:
            self.execute("postgres/settings.sql")

    def open(self, source: object) -> Source:
        if not isinstance(source, str):
            raise not_in_database(source, "PostgreSQL")
        catalog = self.records("postgres/catalog.sql")
        if found := find_table(catalog, self.dialect, source):
            sql, is_table = found
            return replace(self.describe(sql), is_stable=is_table and self.has_snapshot, is_lasting=True)
        if is_query(source):
            return self.describe(self._subquery(source))
        if os.path.isfile(source):
            raise not_in_database(Path(source), "PostgreSQL")
        raise no_such_table(catalog, source, "public")

    def describe(self, sql: str) -> Source:
        # The binary protocol takes one statement only, so a source cannot smuggle in a second.
        query = self.dialect.render("postgres/describe.sql", source=sql)
        self._cursor.execute(logged(query), binary=True, prepare=False)
        described = [(c.name, c.type_code, c.scale) for c in self._cursor.description or ()]
        if len({name for name, *_ in described}) < len(described):
            raise SqlTreeError("The source has two columns of one name. Rename one in the SELECT.")
        type_of = dict(self.records("postgres/types.sql", oids={0, *(oid for _, oid, _ in described)}))
        columns = {name: _typed_column(name, type_of[oid], scale) for name, oid, scale in described}
        return Source(sql, columns, {name: type_of[oid] for name, oid, _ in described})

    def locate(self, parts: Sequence[str]) -> Sequence[str] | None:
        found = self.records("postgres/locate.sql", name=quoted(self.dialect, parts))
        return found[0] if found else None

    def locate_function(self, parts: Sequence[str]) -> Function | None:
        for schema, names, types in self.records("postgres/functions.sql", parts=parts):
            kinds = [Kind.DECIMAL if type_ == "numeric" else _KINDS.get(type_, Kind.TEXT) for type_ in types]
            return Function([schema, parts[-1]], list(map(Column, names or [], kinds, strict=True)))
        return None

    def reads_table(self, source: Source, name: Sequence[str]) -> bool:
        """By the plan, which shows no function's reads: `replace` looks for those."""
        [(plan,)] = self.records("postgres/plan.sql", source=source.sql)
        steps, family = list(_steps(plan[0]["Plan"])), self._family(name)
        scanned = {(step["Schema"], step["Relation Name"]) for step in steps if "Relation Name" in step}
        if any((schema, table) in scanned for _, schema, table, _ in family):
            return True
        # A table that can give no rows is missing from the plan, but planning has locked it.
        skips_a_table = any(step.get("One-Time Filter") == "false" for step in steps)
        return skips_a_table and not self._locks().isdisjoint(oid for oid, *_ in family)

    def replace(self, kind: str, name: Sequence[str], query: str) -> None:
        if kind == "TABLE":
            family, shown = self._family(name), ".".join(name)
            if any(inherits for *_, inherits in family):
                raise SqlTreeError(f"Cannot replace {shown!r}: other tables inherit from it.")
            draft = quoted(self.dialect, [name[0], scratch_name()])
            self.execute("scoring/create.sql", kind="UNLOGGED TABLE", name=draft, query=query)
            if not (self._locks() - self._callers_locks).isdisjoint(oid for oid, *_ in family):
                raise SqlTreeError(f"Cannot write {shown!r}: the source reads it. Choose another name.")
            postgres_replacing.refill_table(self, quoted(self.dialect, name), draft)
        else:
            postgres_replacing.replace_view(self, self._connection, name, query)

    def replace_function(self, old: Function, definition: str) -> None:
        postgres_replacing.replace_function(self, self._connection, old.name, definition)

    def guarded(self, callback: Report) -> Report:
        def report(step: str) -> None:
            with self._connection.transaction():
                before = self.records("postgres/writes.sql")
                callback(step)
                if self.records("postgres/writes.sql") != before:
                    raise SqlTreeError(
                        "The progress function wrote on the fit's connection, whose work is rolled back at "
                        "the end. Give it a connection of its own."
                    )

        return report

    def snapshot(self, source: Source, names: list[str]) -> Source:
        if source.is_stable or not names:
            return source
        if self.most_stored_columns:
            copy = self.scratch("source/columns.sql", source=source.sql, names=names)
            return replace(source, sql=copy, scratch=copy)
        context = {"source": source.sql, "names": names}
        self._watched.append((context, self.records("postgres/fingerprint.sql", **context)))
        if not source.is_lasting or self.has_snapshot:
            self.check_unchanged()
        return source

    def check_unchanged(self) -> None:
        """Of the sources that could be neither copied nor held still."""
        if any(self.records("postgres/fingerprint.sql", **read) != first for read, first in self._watched):
            raise SqlTreeError(
                "The source gave different rows when it was read again, and temporary tables are not allowed "
                "here. Use a table, outside a transaction or in a REPEATABLE READ one."
            )

    def arrays(self, template: str, dense_groups: int = 0, /, **context: Any) -> list[Array]:
        rows = self._fetch(self.dialect.render(template, **context))
        columns = zip(*rows, strict=True) if rows else [()] * len(self._cursor.description or ())
        return list(map(_array, columns))

    def batches(self, size: int, template: str, /, **context: Any) -> Iterator[list[Any]]:
        cursor = psycopg.ServerCursor(self._connection, scratch_name(), row_factory=psycopg.rows.tuple_row)
        with cursor:
            cursor.execute(logged(self.dialect.render(template, **context)))
            while rows := cursor.fetchmany(size):
                yield list(map(list, zip(*rows, strict=True)))

    def scratch(self, template: str, /, **context: Any) -> str:
        """Only one core can read a temporary table. An unlogged one that is never committed is as private."""
        table, kind = scratch_name(), "TEMPORARY TABLE"
        if self._schema and not self._schema.startswith("pg_"):
            table, kind = quoted(self.dialect, [self._schema, table]), "UNLOGGED TABLE"
        self._tables.add(table)
        self.execute(
            "scoring/create.sql", kind=kind, name=table, query=self.dialect.render(template, **context)
        )
        columns = [name for name, _ in self.records("postgres/column_types.sql", name=table)]
        self.execute("postgres/analyze.sql", table=table, columns=[c for c in columns if _FIELD.fullmatch(c)])
        return table

    @contextmanager
    def lookup(self, columns: Mapping[str, Array], joined_rows: int) -> Iterator[str]:
        typed = [(name, _array_type(values), values.tolist()) for name, values in columns.items()]
        yield self.dialect.render("postgres/lookup.sql", columns=typed)

    def drop(self, table: str) -> None:
        if table in self._tables:
            self.execute("postgres/truncate.sql", table=table)  # DROP alone frees no disk until the end
            self.execute("session/drop.sql", table=table)
            self._tables.remove(table)

    def _family(self, name: Sequence[str]) -> list[tuple[Any, ...]]:
        return self.records("postgres/family.sql", name=quoted(self.dialect, name))

    def _locks(self) -> set[int]:
        return {oid for (oid,) in self.records("postgres/locks.sql")}

    def _fetch(self, sql: str) -> list[Sequence[Any]]:
        self._cursor.execute(logged(sql), prepare=False)
        return list(self._cursor.fetchall()) if self._cursor.description else []

    def dump(self, source: Source, path: Path) -> None:
        query = self.dialect.render("source/columns.sql", source=source.sql, names=[])
        statement = self.dialect.render("postgres/copy_out.sql", query=query)
        with self._cursor.copy(logged(statement)) as rows, path.open("wb") as file:
            file.writelines(rows)


def _steps(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield plan
    for below in plan.get("Plans", ()):
        yield from _steps(below)


def _typed_column(name: str, type_name: str, scale: int | None) -> Column | None:
    if type_name == "numeric" and scale is not None and 0 <= scale <= 38:
        return Column(name, Kind.DECIMAL, scale)
    if type_name == "bpchar":
        return Column(name, Kind.TEXT, padding="after")
    kind = _KINDS.get(type_name)
    is_timed = kind in (Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.DURATION)
    return Column(name, kind, 6 if is_timed else 0) if kind else None


def _array(values: Sequence[Any]) -> Array:
    found = np.array(values, dtype=None if values else np.int64)
    return np.array(values, dtype=float) if found.dtype == object else found


def _array_type(values: Array) -> str:
    whole = "INTEGER" if values.itemsize <= 4 else "BIGINT"
    return {"b": "BOOLEAN", "f": "DOUBLE PRECISION"}.get(values.dtype.kind, whole)
