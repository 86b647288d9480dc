"""From what a user passes as `con` to an engine."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqltree.engines.engine import Engine
from sqltree.signals import unwinding_on_signals
lazy from sqltree.engines.duckdb import connect as to_duckdb
lazy from sqltree.engines.postgres import connect as to_postgres
lazy from sqltree.engines.spark import connect as to_spark


@contextmanager
def connect(con: object, source: object = None, *, writes: bool = False) -> Iterator[Engine]:
    """With `writes`, what the block creates lasts if it succeeds."""
    with unwinding_on_signals(), _engine_for(con, source, writes) as engine:
        yield engine


def _engine_for(con: object, source: object, writes: bool) -> AbstractContextManager[Engine]:
    library = type(con).__module__.partition(".")[0]
    scheme = con.partition("://")[0].lower() if isinstance(con, str) and "://" in con else None
    if library == "psycopg" or scheme in ("postgres", "postgresql"):
        return to_postgres(con, writes)
    is_spark_frame = con is None and type(source).__module__.startswith("pyspark")
    if library == "pyspark" or scheme == "sc" or is_spark_frame:
        return to_spark(con, source)
    return to_duckdb(con, source, writes)
