"""From what a user calls the source to a DuckDB relation, and from DuckDB's types to ours."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import duckdb

from sqltree.engines.duckdb_inputs import Inputs
from sqltree.engines.engine import Expected, Source
from sqltree.engines.files.folders import files_in
from sqltree.engines.files.options import File
from sqltree.engines.files.reading import TABULAR, read_tabular
from sqltree.engines.sources import Catalog, find_table, is_query, named, no_such_table
from sqltree.errors import SqlTreeError
from sqltree.files import no_such_file
from sqltree.model.columns import Column, Kind

if TYPE_CHECKING:
    from sqltree.engines.duckdb import DuckDB

_PARQUET = re.compile(r"\.(parquet|pq)$", re.IGNORECASE)

_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_KINDS_AND_SCALES = {
    **{sign + name: (Kind.INTEGER, 0) for name in _INTEGERS for sign in ("", "u")},
    **dict.fromkeys(["float", "double"], (Kind.FLOAT, 0)),
    **dict.fromkeys(["varchar", "enum", "uuid", "null"], (Kind.TEXT, 0)),
    **dict.fromkeys(["timestamp", "timestamp_s", "timestamp_ms"], (Kind.TIMESTAMP, 6)),
    "timestamp_ns": (Kind.TIMESTAMP, 9),
    "timestamp with time zone": (Kind.TIMESTAMPTZ, 6),
    "date": (Kind.DATE, 0),
    "time": (Kind.TIME, 6),
    "time_ns": (Kind.TIME, 9),
    "interval": (Kind.DURATION, 6),
    "boolean": (Kind.BOOLEAN, 0),
}


def typed_column(name: str, type_: Any) -> Column | None:
    if type_.id == "decimal":
        return Column(name, Kind.DECIMAL, dict(type_.children)["scale"])
    if type_.id not in _KINDS_AND_SCALES or str(type_) == "JSON":
        return None
    return Column(name, *_KINDS_AND_SCALES[type_.id])


def locate(engine: DuckDB, source: str | os.PathLike[str] | File, expected: Expected) -> Source:
    """A table, a query or a file."""
    if not isinstance(source, str):
        return _file(engine, source if isinstance(source, File) else File(source), expected)
    catalog = engine.records("duckdb/catalog.sql")
    if found := find_table(catalog, engine.dialect, source):
        return replace(engine.describe(found[0]), is_stable=found[1], is_lasting=True)
    exists = os.path.exists(os.path.expanduser(source))
    if is_query(source) and not exists:
        query = engine.describe(_subquery(engine, source))
        _check_guessed_types(engine, query)
        return query
    if exists or os.sep in source or _PARQUET.search(source) or TABULAR.search(source):
        return _file(engine, File(source), expected)
    if not catalog:
        raise SqlTreeError(
            f"There is no table or file {source!r}. To read a table, name its database with con= or --db."
        )
    raise no_such_table(catalog, source, "main")


def resolved(catalog: Catalog, parts: Sequence[str]) -> Sequence[str] | None:
    """The full name of the entry that a statement would find. The last column is its search order."""
    found = [entry for entry in named(catalog, parts) if len(parts) > 1 or entry[-1] is not None]
    return found[0][:3] if found else None


def _check_guessed_types(engine: DuckDB, query: Source) -> None:
    """DuckDB types a CSV from its first rows, and rounds a later 2.7 to 3."""
    for path in Inputs(engine, query.sql).files_without_options:
        if re.search(r"\.[ct]sv(\.gz)?$", path, re.IGNORECASE) and glob.glob(path):
            for (name,) in engine.records("files/guessed_types.sql", path=path):
                raise SqlTreeError(
                    f"DuckDB would round the fractions in column {name!r} of {path!r}, whose first rows have "
                    "none. In the SELECT, read it by read_csv(path, sample_size = -1)."
                )


def _subquery(engine: DuckDB, query: str) -> str:
    if engine.statement_types(query) != [duckdb.StatementType.SELECT]:
        raise SqlTreeError("A query used as the source must be a single SELECT.")
    tokens = [offset for offset, kind in duckdb.tokenize(query) if kind != duckdb.token_type.comment]
    text = query.encode()  # the offsets count bytes
    while text[tokens[-1] : tokens[-1] + 1] == b";":
        text = text[: tokens.pop()]
    return engine.dialect.render("source/subquery.sql", query=text.decode())


def _file(engine: DuckDB, file: File, expected: Expected) -> Source:
    path = os.path.expanduser(file.path)
    if os.path.isdir(path):
        paths, pattern = files_in(path)
    else:
        pattern = glob.escape(path) if os.path.exists(path) else path
        paths = sorted(glob.glob(pattern, recursive=True))
    if _PARQUET.search(pattern) and (paths or "://" in path):
        listed = list(map(glob.escape, paths)) or [path]
        return replace(
            engine.describe(engine.dialect.render("files/parquet.sql", paths=listed)), files=(pattern,)
        )
    if not paths:
        raise no_such_file("file", path)
    if TABULAR.search(pattern):
        return replace(read_tabular(engine, paths, file, expected), files=(pattern,))
    raise SqlTreeError(
        f"{path!r} is not a .csv, .tsv, .txt, .xlsx or .parquet file. "
        "If it is a database, pass it as con= or --db, and name a table as the source."
    )
