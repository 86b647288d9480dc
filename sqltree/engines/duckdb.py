"""DuckDB: one transaction, temporary tables, and statements that Ctrl-C can stop."""

import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import duckdb
import numpy as np

from sqltree.arrays import Array
from sqltree.dialects.catalog import dialect_named
from sqltree.dialects.names import scratch_name
from sqltree.engines.catalog import resolved
from sqltree.engines.duckdb_inputs import Inputs
from sqltree.engines.duckdb_types import typed_column
from sqltree.engines.engine import Engine, Function, Source, logged
from sqltree.engines.turns import turn_on
from sqltree.errors import SqlTreeError
from sqltree.files import no_such_file
from sqltree.model.columns import Column, Kind
from sqltree.progress import Report

_MAX_DENSE_BITS = 21
_MOST_COLUMNS_TO_OPTIMIZE = 300
_ROWS_WORTH_A_COPY = 200_000


@contextmanager
def connect(con: object, source: object = None, writes: bool = False) -> Iterator[DuckDB]:
    """An engine on the caller's connection, on a database file, or on nothing."""
    with ExitStack() as cleanup:
        if con is None and isinstance(source, duckdb.DuckDBPyRelation):
            con = source._con  # DuckDB has no public way from a relation to its connection
        if isinstance(con, duckdb.DuckDBPyConnection):
            cleanup.enter_context(turn_on(con))
        else:
            con = cleanup.enter_context(_own_connection(con, writes))
        engine = DuckDB(con, cleanup)
        try:
            engine.begin()
            yield engine
            if writes or engine.may_have_written:
                engine.commit()
        except duckdb.Error as error:
            raise SqlTreeError(engine.explain(error)) from None


@contextmanager
def _own_connection(path: object, writes: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    if path is not None and not isinstance(path, str | os.PathLike):
        raise SqlTreeError(
            "con must be a DuckDB or psycopg 3 connection, a Spark session, a URL or a DuckDB file's path, "
            f"not a {type(path).__name__}."
        )
    if isinstance(path, str) and re.search(r"://|\bpassword\s*=", path):
        raise SqlTreeError("A database URL must start with postgresql:// or sc://.")
    if path is None and writes:
        raise SqlTreeError("A table needs a database. Name one with con= or --db, or else write to a file.")
    if path is not None and not os.path.isfile(path):
        raise no_such_file("database file", os.fspath(path))
    with tempfile.TemporaryDirectory(prefix="sqltree-") as spill:
        try:
            con = duckdb.connect() if path is None else duckdb.connect(os.fspath(path), read_only=not writes)
        except duckdb.Error as error:
            raise SqlTreeError(
                f"Cannot open {str(path)!r}{' for writing' if writes else ''}: {_first_paragraph(error)} "
                "If this program has it open, pass that connection as con."
            ) from None
        with con:
            settings = {"enable_progress_bar": "false"}  # it would be drawn among the results, on stdout
            if path is None:
                settings["temp_directory"] = spill  # not the working folder, which may be shared or read-only
            for name, value in settings.items():
                con.execute(dialect_named("duckdb").render("duckdb/set.sql", name=name, value=value))
            yield con


class DuckDB(Engine):
    """See `Engine`. Everything to be undone is pushed on `cleanup`."""

    most_stored_columns = math.inf
    changes_worth_storing = 0

    def __init__(self, con: duckdb.DuckDBPyConnection, cleanup: ExitStack) -> None:
        self.dialect = dialect_named("duckdb")
        self._con = con
        self._cleanup = cleanup
        # DuckDB ignores Ctrl-C while it computes, so statements run beside the main thread.
        self._worker = cleanup.enter_context(ThreadPoolExecutor(1))
        self._tables: set[str] = set()
        self._in_callers_transaction = False
        self._dense_bits = self._default_dense_bits = 0
        self._may_configure = False
        self._settings = ExitStack()  # restored last, since an aborted transaction would refuse that
        self._changed_settings: set[str] = set()
        self.may_have_written = False

    def begin(self) -> None:
        (first, *_), (second, bits, locked) = (self.records("duckdb/state.sql")[0] for _ in range(2))
        self._default_dense_bits = bits
        self._may_configure = not locked
        self._cleanup.enter_context(self._settings)
        self._in_callers_transaction = first == second
        if self._in_callers_transaction:
            self._cleanup.callback(self._undo, self._drop_all)
        else:
            self._cleanup.callback(self._undo, self._con.rollback)  # which drops the scratch tables too
            self._con.begin()

    def explain(self, error: duckdb.Error) -> str:
        message = f"DuckDB: {_first_paragraph(error)}"
        if self._in_callers_transaction:
            try:
                self.records("duckdb/state.sql")
            except duckdb.Error:
                message += " DuckDB has aborted your transaction: roll it back before you go on."
        return message

    def commit(self) -> None:
        if not self._in_callers_transaction:
            self._drop_all()
            self._con.commit()

    def open(self, source: object) -> Source:
        """A relation or a frame."""
        return self.describe(self._cleanup.enter_context(self._registered(source)))

    def locate(self, parts: Sequence[str]) -> Sequence[str] | None:
        return resolved(self.records("duckdb/catalog.sql"), parts)

    def locate_function(self, parts: Sequence[str]) -> Function | None:
        catalog = self.records("duckdb/functions.sql")
        if not (name := resolved(catalog, parts)):
            return None
        parameters = next(entry[3] for entry in catalog if entry[:3] == name)
        return Function(name, [Column(each, Kind.TEXT) for each in parameters])  # a macro has no types

    def reads_table(self, source: Source, name: Sequence[str]) -> bool:
        return tuple(name) in Inputs(self, source.sql).tables

    def files_read(self, source: Source) -> Sequence[str]:
        return [*source.files, *Inputs(self, source.sql).files]

    def guarded(self, callback: Report) -> Report:
        self.may_have_written = True
        return callback

    def describe(self, sql: str) -> Source:
        # Unlike execute(), sql() only binds, and its errors leave the caller's transaction alive.
        relation = self._call(self._con.sql, self.dialect.render("source/columns.sql", source=sql, names=[]))
        types = dict(zip(relation.columns, relation.types, strict=True))
        columns = {name: typed_column(name, type_) for name, type_ in types.items()}
        return Source(sql, columns, {name: str(type_) for name, type_ in types.items()})

    def snapshot(self, source: Source, names: list[str]) -> Source:
        if source.scratch or source.is_stable:
            return source
        copy = self.scratch("source/columns.sql", source=source.sql, names=names)
        return replace(source, sql=copy, scratch=copy)

    def expect_columns(self, n_columns: int) -> None:
        """The search for common subexpressions takes the square of their number: 13 s for 1,500 columns."""
        if n_columns > _MOST_COLUMNS_TO_OPTIMIZE and self._may_configure:
            self.configure("disabled_optimizers", "common_subexpressions")

    def statement_types(self, sql: str) -> list[duckdb.StatementType]:
        return [statement.type for statement in self._con.extract_statements(sql)]

    def records(self, template: str, /, **context: Any) -> list[tuple[Any, ...]]:
        return self._call(lambda sql: self._con.execute(sql).fetchall(), self._logged(template, context))

    def arrays(self, template: str, dense_groups: int = 0, /, **context: Any) -> list[Array]:
        self._allow_dense_groups(dense_groups)
        result = self._call(lambda sql: self._con.execute(sql).fetchnumpy(), self._logged(template, context))
        return [
            np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)
            for values in result.values()
        ]

    def batches(self, size: int, template: str, /, **context: Any) -> Iterator[list[Any]]:
        table = self.scratch(template, **context)
        [(first, last)] = self.records("duckdb/row_ids.sql", table=table)
        for start in range(first, last + 1, size) if first is not None else ():
            sql = self._logged("duckdb/page.sql", {"table": table, "start": start, "end": start + size})
            yield list(self._call(lambda sql: self._con.execute(sql).fetchnumpy(), sql).values())
        self.drop(table)

    def scratch(self, template: str, /, **context: Any) -> str:
        table = scratch_name()
        self._tables.add(table)
        self.execute("session/create.sql", table=table, query=self.dialect.render(template, **context))
        return table

    @contextmanager
    def lookup(self, columns: Mapping[str, Array], joined_rows: int) -> Iterator[str]:
        with self._registered(dict(columns)) as view:
            if joined_rows < _ROWS_WORTH_A_COPY:
                yield view
                return
            # A real table has statistics, with which DuckDB joins by array index, four times as fast.
            table = self.scratch("source/columns.sql", source=view, names=[])
        yield table
        self.drop(table)

    def drop(self, table: str) -> None:
        self._undo(partial(self.execute, "session/drop.sql", table=table))
        self._tables.discard(table)

    def _drop_all(self) -> None:
        for table in list(self._tables):
            self.drop(table)

    @contextmanager
    def _registered(self, frame: object) -> Iterator[str]:
        view = scratch_name()
        try:
            self._con.register(view, frame)
            yield view
        finally:
            self._undo(lambda: self._con.unregister(view))

    def _allow_dense_groups(self, n_groups: int) -> None:
        bits = max(min(n_groups.bit_length(), _MAX_DENSE_BITS), self._default_dense_bits)
        if not self._may_configure or bits == (self._dense_bits or self._default_dense_bits):
            return
        self._dense_bits = bits
        self.configure("perfect_ht_threshold", bits)

    def configure(self, name: str, value: int | str) -> None:
        """Change a setting until the engine closes."""
        setting = partial(self.execute, "duckdb/set.sql", name=name)
        if name not in self._changed_settings:
            self._changed_settings.add(name)
            [(before,)] = self.records("duckdb/setting.sql", name=name)
            self._settings.callback(self._undo, partial(setting, value=before))
        setting(value=str(value))

    def _logged(self, template: str, context: Mapping[str, Any]) -> str:
        return logged(self.dialect.render(template, **context))

    def _call[T](self, function: Callable[[str], T], sql: str) -> T:
        running = self._worker.submit(function, sql)
        try:
            return running.result()
        finally:
            while not running.done():
                self._con.interrupt()
                wait([running], timeout=0.05)

    @staticmethod
    def _undo(step: Callable[[], object]) -> None:
        # In an aborted transaction nothing runs, and the rollback will do the undoing.
        with suppress(duckdb.Error):
            step()


def _first_paragraph(error: duckdb.Error) -> str:
    """The message without the SQL that DuckDB quotes under it."""
    return " ".join(str(error).split("\n\n")[0].split()).rstrip(".") + "."
