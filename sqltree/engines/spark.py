"""Spark: a checkpoint for a snapshot, temporary views for tables, and plain SQL throughout."""

import glob
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

import numpy as np

from sqltree.arrays import Array
from sqltree.dialects.catalog import dialect_named
from sqltree.dialects.names import name_parts, quoted, relation, scratch_name
from sqltree.engines.catalog import is_query
from sqltree.engines.engine import Source, logged, sql_log
from sqltree.engines.server import Server, importing, not_in_database, without_secrets
from sqltree.engines.turns import turn_on
from sqltree.errors import SqlTreeError, unknown
from sqltree.model.columns import Column, Kind

with importing("spark"):
    import pyarrow
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import DataFrame, SparkSession

_KINDS_AND_SCALES = {
    **dict.fromkeys(["tinyint", "smallint", "int", "bigint"], (Kind.INTEGER, 0)),
    **dict.fromkeys(["float", "double"], (Kind.FLOAT, 0)),
    **dict.fromkeys(["string", "char", "varchar"], (Kind.TEXT, 0)),
    "boolean": (Kind.BOOLEAN, 0),
    "date": (Kind.DATE, 0),
    "timestamp_ntz": (Kind.TIMESTAMP, 6),
    "timestamp": (Kind.TIMESTAMPTZ, 6),
}
_SETTINGS = {
    # Results are small, so planning in stages costs more than it saves.
    "spark.sql.adaptive.enabled": "false",
    # Inferring constraints takes time exponential in a chain of aliases.
    "spark.sql.constraintPropagation.enabled": "false",
    # The JVM does not compile a longer method, and interprets it slowly.
    "spark.sql.codegen.hugeMethodLimit": "8000",
}
_PARTITIONS, _ROWS_PER_PARTITION = "spark.sql.shuffle.partitions", 1_000_000


@contextmanager
def connect(con: Any, source: object) -> Iterator[Spark]:
    try:
        with ExitStack() as cleanup:
            if isinstance(con, str):
                session = _remote_session(con)
                cleanup.callback(session.stop)
            else:
                session = source.sparkSession if con is None and isinstance(source, DataFrame) else con
            if not hasattr(session, "catalog"):
                raise SqlTreeError(f"con must be a SparkSession, not a {type(session).__name__}.")
            cleanup.enter_context(turn_on(session))
            yield Spark(session, cleanup)
    except (PySparkException, Py4JError, ConnectionError) as error:
        cause = " ".join(str(error).split("\n\tat ")[0].split("SQLSTATE")[0].split())[:600].rstrip(".")
        raise SqlTreeError(without_secrets(f"Spark: {cause}.", con)) from None


def _remote_session(url: str) -> Any:
    with importing("spark"):
        from pyspark.sql.connect.session import SparkSession as RemoteSession

    # By default a server that is not there is tried for ten minutes.
    probe = RemoteSession(url)
    try:
        probe.client.set_retry_policies([])
        sql_log.debug("-- Spark %s", probe.version)
    finally:
        probe.client.close()
    return RemoteSession.builder.remote(url).create()


class Spark(Server):
    """See `Engine`. Everything to be undone is pushed on `cleanup`."""

    most_stored_columns = math.inf
    changes_worth_storing = 4

    def __init__(self, session: SparkSession, cleanup: ExitStack) -> None:
        self.dialect = dialect_named("spark")
        self._session, self._cleanup = session, cleanup
        self._views: dict[str, DataFrame | None] = {}  # each with the checkpoint that holds its rows, if any
        cleanup.callback(self._drop_all)
        self._cancel_jobs_on_failure()
        for name, value in _SETTINGS.items():
            self._set(name, value)
        self._most_partitions = str(session.conf.get(_PARTITIONS))

    def open(self, source: object) -> Source:
        if isinstance(source, DataFrame):
            return self.describe(self._view(source))
        if not isinstance(source, str):
            raise not_in_database(source, "Spark")
        if is_query(source):
            return self.describe(self._subquery(source))
        if source.lower().endswith(".parquet"):
            return self.open(self._session.read.parquet(source))
        if not self.locate(name_parts(source)):
            names = [table.name for table in self._session.catalog.listTables()]
            raise unknown("table or view", source, names)
        return replace(self.describe(relation(self.dialect, source)), is_lasting=True)

    def describe(self, sql: str) -> Source:
        fields = self._read(sql).schema.fields
        columns = {field.name: _typed_column(field.name, field.dataType) for field in fields}
        types = {field.name: field.dataType.simpleString() for field in fields}
        return Source(sql, columns, types, is_quick_to_count=True)

    def locate(self, parts: Sequence[str]) -> Sequence[str] | None:
        return parts if self._session.catalog.tableExists(quoted(self.dialect, parts)) else None

    def reads_table(self, source: Source, name: Sequence[str]) -> bool:
        files = self._read(quoted(self.dialect, name)).inputFiles()
        return not set(files).isdisjoint(self._read(source.sql).inputFiles())

    def files_read(self, source: Source) -> Sequence[str]:
        urls = map(urlparse, self._read(source.sql).inputFiles())
        return [glob.escape(unquote(url.path)) for url in urls if url.scheme == "file"]

    def replace(self, kind: str, name: Sequence[str], query: str) -> None:
        if kind == "VIEW":
            super().replace(kind, name, query)
            return
        final, draft = quoted(self.dialect, name), quoted(self.dialect, [*name[:-1], scratch_name()])
        # Without transactions, the old table must stay until the new one is complete.
        try:
            self.execute("scoring/create.sql", kind=kind, name=draft, query=query)
            self.execute("scoring/drop.sql", kind=kind, name=final)
        except BaseException:
            self.drop(draft)
            raise
        self.execute("scoring/rename.sql", kind=kind, name=draft, new_name=final)

    def snapshot(self, source: Source, names: list[str]) -> Source:
        copy = self._store(self._read(source.sql, names))
        return replace(source, sql=copy, scratch=copy)

    def expect_aggregates(self) -> None:
        self._shuffle_for(0)

    def arrays(self, template: str, dense_groups: int = 0, /, **context: Any) -> list[Array]:
        frame = self._frame(self.dialect.render(template, **context))
        table = frame.toDF(*map("c{}".format, range(len(frame.columns)))).toArrow()
        columns = [column.to_numpy() for column in table.columns]
        return [np.array(values, dtype=float if values.dtype == object else None) for values in columns]

    def batches(self, size: int, template: str, /, **context: Any) -> Iterator[list[Any]]:
        rows = self._frame(self.dialect.render(template, **context)).toLocalIterator()
        while batch := list(islice(rows, size)):
            yield list(map(list, zip(*batch, strict=True)))

    def scratch(self, template: str, /, **context: Any) -> str:
        return self._store(self._frame(self.dialect.render(template, **context)))

    def define(self, query: str) -> str:
        return self._view(self._frame(query))

    @contextmanager
    def lookup(self, columns: Mapping[str, Array], joined_rows: int) -> Iterator[str]:
        signed = {name: v.astype(np.int32) if v.dtype.kind == "u" else v for name, v in columns.items()}
        name = self._view(self._session.createDataFrame(pyarrow.table(signed)).hint("broadcast"))
        yield name
        self.drop(name)

    def drop(self, table: str) -> None:
        if table not in self._views:
            self._quietly(self._fetch, self.dialect.render("session/drop.sql", table=table))
            return
        self._quietly(self._session.catalog.dropTempView, table)
        if (checkpoint := self._views.pop(table)) is not None:
            self._quietly(_release, checkpoint)

    def _cancel_jobs_on_failure(self) -> None:
        session, tag = self._session, scratch_name()
        if context := getattr(session, "sparkContext", None):
            # A classic session's own tags belong to a JVM thread, which Ctrl-C cuts off.
            add, remove, cancel = context.addJobTag, context.removeJobTag, context.cancelJobsWithTag
        else:
            add, remove, cancel = session.addTag, session.removeTag, session.interruptTag
        add(tag)
        self._cleanup.callback(self._quietly, remove, tag)
        self._cleanup.push(lambda failure, *_: self._quietly(cancel, tag) if failure else None)

    def _read(self, source: str, names: Sequence[str] = ()) -> DataFrame:
        return self._frame(self.dialect.render("source/columns.sql", source=source, names=names))

    def _drop_all(self) -> None:
        for name in list(self._views):
            self.drop(name)

    def _store(self, frame: DataFrame) -> str:
        """The name of a view of the stored rows."""
        # Unlike a cache, a checkpoint is not refreshed when the source changes, and forgets its long plan.
        frame = frame.localCheckpoint(eager=False)
        name = self._view(frame)
        self._views[name] = frame
        n_rows = frame.count()  # which fills it only now, so that it is released even if interrupted
        self._shuffle_for(n_rows)
        return name

    def _shuffle_for(self, n_rows: int) -> None:
        """Aggregates are small, and each partition of a shuffle costs a task."""
        if self._most_partitions.isdigit():
            self._set(_PARTITIONS, str(min(int(self._most_partitions), 2 + n_rows // _ROWS_PER_PARTITION)))

    def _view(self, frame: DataFrame) -> str:
        self._views[name := scratch_name()] = None
        frame.createTempView(name)
        return name

    def _set(self, name: str, value: str) -> None:
        conf = self._session.conf
        before = conf.get(name, None)
        undo = (conf.unset, name) if before is None else (conf.set, name, before)
        self._cleanup.callback(self._quietly, *undo)
        self._quietly(conf.set, name, value)  # a managed cluster may forbid it

    def _frame(self, sql: str) -> DataFrame:
        return self._session.sql(logged(sql))

    def _fetch(self, sql: str) -> list[Sequence[Any]]:
        return list(self._frame(sql).collect())

    def dump(self, source: Source, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            query = self.dialect.render("spark/readable.sql", source=source)
            for row in self._frame(query).toLocalIterator():
                cells = ("" if cell is None else '"' + cell.replace('"', '""') + '"' for cell in row)
                file.write(",".join(cells) + "\n")

    @staticmethod
    def _quietly(step: Any, *arguments: object) -> None:
        """Tidying must not hide the error that is being raised, such as a lost connection."""
        with suppress(PySparkException, Py4JError, ConnectionError):
            step(*arguments)


def _release(checkpoint: DataFrame) -> None:
    """Spark Connect frees a checkpoint when its frame is collected; the classic API has no public way."""
    if "_jdf" in vars(checkpoint):
        checkpoint._jdf.queryExecution().analyzed().rdd().unpersist(False)


def _typed_column(name: str, type_: Any) -> Column | None:
    simple = type_.simpleString().replace("(", " ").split()[0]
    if simple == "interval" and type_.typeName() == "daytimeinterval":
        return Column(name, Kind.DURATION, 6)
    if simple == "decimal":
        return Column(name, Kind.DECIMAL, type_.scale)
    return Column(name, *_KINDS_AND_SCALES[simple]) if simple in _KINDS_AND_SCALES else None
