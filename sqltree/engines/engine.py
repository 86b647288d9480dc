"""What the rest of sqltree may ask of a database."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

from sqltree.arrays import Array
from sqltree.dialects.dialect import Dialect
from sqltree.dialects.names import quoted
from sqltree.errors import without_passwords
from sqltree.model.columns import Column
from sqltree.progress import Report

sql_log = logging.getLogger("sqltree.sql")


def logged(sql: str) -> str:
    if sql_log.isEnabledFor(logging.DEBUG):
        sql_log.debug("%s;", without_passwords(sql) if "://" in sql else sql)
    return sql


@dataclass(frozen=True)
class Source:
    """A relation, and the types of its columns."""

    sql: str  # what follows FROM
    columns: dict[str, Column | None]  # None for a type that sqltree cannot use
    type_names: dict[str, str]
    scratch: str = ""  # the scratch table that holds its rows, if one does
    is_stable: bool = False  # a table that the transaction holds still
    is_lasting: bool = False  # a table or view of the database
    is_quick_to_count: bool = False  # though it is not stable, such as a Parquet file
    notices: tuple[str, ...] = ()  # on how a file was read
    warnings: dict[str, ParseWarning] = field(default_factory=dict)  # by column of a file
    # The columns that a frame declares to be categories, each with its order if it has one.
    categories: dict[str, Sequence[object]] = field(default_factory=dict)
    # By column of a file that is to be scored: the one in `sql` that holds its cells as they were saved.
    originals: dict[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()  # a glob of the files that were read


@dataclass(frozen=True)
class ParseWarning:
    """Why a column of a file may not be what it was read as."""

    message: str
    is_grave: bool  # it must be settled before the column is used
    is_grave_in_target: bool = False


@dataclass(frozen=True)
class Function:
    name: Sequence[str]  # in full
    parameters: Sequence[Column]


class Engine(Protocol):
    """One snapshot of one database. Whatever it creates is gone when the fit ends.

    Statements are named by their template, and filled from the keyword arguments.
    """

    dialect: Dialect
    most_stored_columns: float  # in a scratch table; 0 if none is allowed
    # How many changes may be stacked as queries before their rows are stored. With 0, tables change in place.
    changes_worth_storing: int
    has_snapshot: bool = True  # unless the caller's transaction sees what others commit meanwhile

    def open(self, source: object) -> Source:
        """Something that only this engine can read. Callers use `sources.opening.open_source`."""

    def describe(self, sql: str) -> Source:
        """The types of the columns of whatever may follow FROM."""

    def locate(self, parts: Sequence[str]) -> Sequence[str] | None:
        """The full name of the table or view that a query would take this name for, if there is one."""

    def locate_function(self, parts: Sequence[str]) -> Function | None:
        return None

    def reads_table(self, source: Source, name: Sequence[str]) -> bool:
        """Whether the source's rows come from the table of this full name, also through views."""

    def files_read(self, source: Source) -> Sequence[str]:
        """Globs of the local files that the source's rows come from."""
        return source.files

    def replace(self, kind: str, name: Sequence[str], query: str) -> None:
        """Give a TABLE or VIEW new contents, whole or not at all. Its rights and the views over it stay."""
        self.execute("scoring/replace.sql", kind=kind, name=quoted(self.dialect, name), query=query)

    def replace_function(self, old: Function, definition: str) -> None:
        """Likewise, by a CREATE OR REPLACE statement."""
        self.execute("session/statement.sql", sql=definition)

    def guarded(self, callback: Report) -> Report:
        """A user's function that may run on this connection, with nothing that it writes lost in silence."""
        return callback

    def snapshot(self, source: Source, names: list[str]) -> Source:
        """The named columns, copied if the source could change or is slow to read again."""

    def expect_aggregates(self) -> None:
        """A hint that a source is about to be summed without a snapshot."""
        return

    def expect_columns(self, n_columns: int) -> None:
        """A hint that queries are about to compute so many columns."""
        return

    def execute(self, template: str, /, **context: Any) -> None:
        self.records(template, **context)

    def records(self, template: str, /, **context: Any) -> list[tuple[Any, ...]]:
        """A small result, as exact Python values."""

    def arrays(self, template: str, dense_groups: int = 0, /, **context: Any) -> list[Array]:
        """A numeric result by column, with NaN for NULL.

        `dense_groups` hints that a narrow GROUP BY may use an array of up to that many entries.
        """

    def batches(self, size: int, template: str, /, **context: Any) -> Iterator[list[Any]]:
        """A result of any length and types, by column, up to so many rows at a time."""

    def scratch(self, template: str, /, **context: Any) -> str:
        """Store a query's rows and return the table's name."""

    def define(self, query: str) -> str:
        """What may follow FROM to read the query's rows, which are not stored."""
        return self.dialect.render("source/subquery.sql", query=query)

    def lookup(self, columns: Mapping[str, Array], joined_rows: int) -> AbstractContextManager[str]:
        """Upload a small table for the length of a `with` block, to be joined to so many rows."""

    def drop(self, table: str) -> None:
        """Of `scratch` or `define`."""
