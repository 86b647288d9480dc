"""Where each engine's names and values depart from the standard's."""

import re
from functools import lru_cache
from typing import ClassVar

from sqltree.dialects.dialect import Dialect
from sqltree.errors import check_choice
from sqltree.model.columns import Column, Kind, Stored

_DATES = (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)


def _backslashed(text: str, quote: str, also: str = "") -> str:
    """For engines whose quoted text has C's escapes."""
    named = {"\\": "\\\\", quote: "\\" + quote, "\n": "\\n", "\r": "\\r", "\0": "\\000"}
    return quote + "".join(named.get(c, f"\\u{ord(c):04x}" if c in also else c) for c in text) + quote


@lru_cache(maxsize=64)
def _is_past_hugeint(column: Column) -> bool:
    return any(int(level) >= 2**127 for level in column.levels)


class DuckDB(Dialect):
    name = "duckdb"
    max_case_depth = 250
    time_digits = 9
    may_be_infinite = (Kind.FLOAT, *_DATES)
    time_literals: ClassVar = Dialect.time_literals | {Kind.DURATION: "INTERVAL {}"}

    def string(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def literal(self, value: Stored, column: Column) -> str:
        # In one list with plain integers, the widest would all become doubles.
        if column.kind is Kind.INTEGER and int(value) >= 0 and _is_past_hugeint(column):
            return f"UHUGEINT '{value}'"
        return super().literal(value, column)

    def moment(self, ticks: int, column: Column) -> str:
        keyword, text = super().moment(ticks, column).split(" ", 1)
        return f"{keyword}_NS {text}" if column.scale == 9 else f"{keyword} {text}"


class Postgres(Dialect):
    name = "postgres"
    max_case_depth = 250
    may_be_infinite = (Kind.FLOAT, Kind.DECIMAL, *_DATES)
    time_literals: ClassVar = DuckDB.time_literals

    def string(self, text: str) -> str:
        # The E form means the same whatever standard_conforming_strings says.
        literal = super().string(text.replace("\\", "\\\\"))
        return f"E{literal}" if "\\" in text else literal

    def decimal(self, text: str, scale: int) -> str:
        return text

    def operand(self, value: Stored, column: Column) -> str:
        # A NUMERIC without a scale was trained on as a double, and must be compared as one.
        literal = self.literal(value, column)
        return f"{literal}::float8" if column.kind is Kind.FLOAT else literal


class Sqlite(Dialect):
    name = "sqlite"
    quotes = "``"  # an unknown name in double quotes would be taken for a string
    max_case_depth = 8  # the parser's stack has 100 places, shared with the statement around

    def string(self, text: str) -> str:
        parts = [super(Sqlite, self).string(part) for part in text.split("\0")]
        return parts[0] if len(parts) == 1 else f"({' || char(0) || '.join(parts)})"

    def double(self, value: float) -> str:
        # SQLite misreads the last bit of some shorter spellings.
        return f"{value:.17e}"

    def decimal(self, text: str, scale: int) -> str:
        return self.double(float(text))

    def moment(self, ticks: int, column: Column) -> str:
        self._check_has(column)
        return self.string(column.spell(ticks))

    def operand(self, value: Stored, column: Column) -> str:
        is_time = column.kind in (Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
        return str(int(value)) if is_time else self.literal(value, column)


class MySql(Dialect):
    name = "mysql"
    quotes = "``"
    may_be_infinite = ()
    time_literals: ClassVar = Dialect.time_literals | {
        Kind.TIMESTAMPTZ: "CONVERT_TZ({}, '+00:00', @@session.time_zone)"
    }

    def string(self, text: str) -> str:
        # What a backslash means depends on sql_mode.
        return f"_utf8mb4 X'{text.encode().hex()}'" if re.search(r"[\\\0]", text) else super().string(text)

    def decimal(self, text: str, scale: int) -> str:
        return text

    def moment(self, ticks: int, column: Column) -> str:
        return super().moment(ticks, column).replace("+00:00', '", "', '")


class Spark(Dialect):
    name = "spark"
    quotes = "``"
    max_case_depth = 30
    time_literals: ClassVar = {
        Kind.DATE: "DATE {}",
        Kind.TIMESTAMP: "TIMESTAMP_NTZ {}",
        Kind.TIMESTAMPTZ: "TIMESTAMP_LTZ {}",
    }

    # Spark substitutes ${...} throughout a statement before it parses it.

    def identifier(self, name: str) -> str:
        quoted = super().identifier(name)
        return f"IDENTIFIER({self.string(quoted)})" if "${" in name else quoted

    def string(self, text: str) -> str:
        return _backslashed(text, "'", also="$" if "${" in text else "")

    def moment(self, ticks: int, column: Column) -> str:
        if column.kind is not Kind.DURATION:
            return super().moment(ticks, column)
        days, rest = divmod(abs(ticks), 86_400 * 10**column.scale)
        return f"INTERVAL '{'-' if ticks < 0 else ''}{days} {column.spell(rest)}' DAY TO SECOND"


class ClickHouse(Dialect):
    name = "clickhouse"
    max_case_depth = 30
    time_digits = 9

    def identifier(self, name: str) -> str:
        return _backslashed(self._without_nul(name), '"')

    def string(self, text: str) -> str:
        return "'" + _backslashed(text, "'")[1:-1].replace("\\\\", "\\x5c").replace("\\000", "\\x00") + "'"

    def double(self, value: float) -> str:
        return f"{value:.17e}"

    def decimal(self, text: str, scale: int) -> str:
        return f"toDecimal128({self.string(text)}, {scale})"

    def moment(self, ticks: int, column: Column) -> str:
        self._check_has(column)
        # DATE '...' would clamp at 1970, and TIMESTAMP '...' drop the fraction.
        text = self.string(column.spell(ticks).removesuffix("+00:00"))
        if column.kind is Kind.DATE:
            return f"toDate32({text})"
        if column.kind is Kind.TIME:
            return f"toTime64({text}, {column.scale})"
        zone = ", 'UTC'" if column.kind is Kind.TIMESTAMPTZ else ""
        return f"toDateTime64({text}, {column.scale}{zone})"


class Snowflake(Dialect):
    name = "snowflake"
    time_digits = 9
    time_literals: ClassVar = Dialect.time_literals | {
        Kind.TIMESTAMP: "CAST({} AS TIMESTAMP_NTZ)",
        Kind.TIMESTAMPTZ: "CAST({} AS TIMESTAMP_TZ)",
    }

    def string(self, text: str) -> str:
        return _backslashed(text, "'")

    def double(self, value: float) -> str:
        return _cast_from_text(self, value)


class BigQuery(Dialect):
    name = "bigquery"
    not_in_names = r"[^\w &%=+:'<>#|-]| $"
    time_literals: ClassVar = Dialect.time_literals | {
        Kind.TIMESTAMP: "DATETIME {}",
        Kind.TIMESTAMPTZ: "TIMESTAMP {}",
    }

    def identifier(self, name: str) -> str:
        return _backslashed(self._without_nul(name), "`")

    def string(self, text: str) -> str:
        return _backslashed(text, "'")

    def decimal(self, text: str, scale: int) -> str:
        fits = scale <= 9 and len(text.lstrip("-").partition(".")[0]) <= 29
        return f"{'NUMERIC' if fits else 'BIGNUMERIC'} {self.string(text)}"


class Redshift(Dialect):
    name = "redshift"
    text_ending = "|"

    def string(self, text: str) -> str:
        return super().string(text.replace("\\", "\\\\"))

    def double(self, value: float) -> str:
        return _cast_from_text(self, value)


class Trino(Dialect):
    name = "trino"
    time_digits = 9
    time_literals: ClassVar = Dialect.time_literals | {Kind.TIMESTAMPTZ: "TIMESTAMP {}"}

    def decimal(self, text: str, scale: int) -> str:
        return f"DECIMAL {self.string(text)}"


class SqlServer(Dialect):
    name = "sqlserver"
    quotes = "[]"
    max_case_depth = 10
    time_digits = 7
    view_name_parts = 2  # a view is made in the current database
    may_be_infinite = ()
    text_ending = "|"
    time_literals: ClassVar = {
        Kind.DATE: "CAST({} AS DATE)",
        Kind.TIME: "CAST({} AS TIME)",
        Kind.TIMESTAMP: "CAST({} AS DATETIME2)",
        Kind.TIMESTAMPTZ: "CAST({} AS DATETIMEOFFSET)",
    }

    def string(self, text: str) -> str:
        # A backslash before a line break would join the lines.
        return "N" + re.sub(r"\\(?=[\r\n])", r"\\' + N'", super().string(text))


def _cast_from_text(dialect: Dialect, value: float) -> str:
    """Where a bare number is a DECIMAL of at most 38 digits, whatever its exponent."""
    return str(dialect.fragments.double(dialect.string(repr(float(value)))))


DIALECTS = {kind.name: kind() for kind in Dialect.__subclasses__()}
_ALIASES = {"postgresql": "postgres", "mariadb": "mysql", "databricks": "spark", "mssql": "sqlserver"}


def dialect_named(name: str) -> Dialect:
    name = _ALIASES.get(name.lower(), name.lower()) if isinstance(name, str) else name
    check_choice("dialect", name, DIALECTS)
    return DIALECTS[name]
