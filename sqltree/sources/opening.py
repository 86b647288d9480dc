"""From what a user calls the source to a relation with typed columns."""

import glob
import os
import re
from dataclasses import replace

import duckdb

from sqltree.engines.catalog import find_table, is_query, no_such_table
from sqltree.engines.duckdb import DuckDB
from sqltree.engines.duckdb_inputs import Inputs
from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError
from sqltree.files import no_such_file
from sqltree.sources.files.folders import files_in
from sqltree.sources.files.options import ANYTHING, Expected, File
from sqltree.sources.files.reading import TABULAR, read_tabular
from sqltree.sources.frames import scannable

_PARQUET = re.compile(r"\.(parquet|pq)$", re.IGNORECASE)


def open_source(engine: Engine, source: object, expected: Expected = ANYTHING) -> Source:
    """Any engine finds its own tables and runs a query. DuckDB also reads files and frames."""
    if not isinstance(engine, DuckDB):
        return engine.open(source)
    if isinstance(source, str):
        return _named(engine, source, expected)
    if isinstance(source, File):
        return _file(engine, source, expected)
    if isinstance(source, os.PathLike):
        return _file(engine, File(source), expected)
    return _frame(engine, source, expected)


def _frame(engine: DuckDB, source: object, expected: Expected) -> Source:
    known = {column.name.casefold() for column in expected.columns}
    frame = scannable(source, lambda name: bool(expected.output) and name.casefold() not in known)
    if frame.has_mixed_objects:
        # By default DuckDB types such a column from 1,000 of its values, and rounds the others to fit.
        engine.configure("pandas_analyze_sample", 2**62)
    found = engine.open(frame.rows)
    if frame.is_stream:
        found = engine.snapshot(found, [])
    return replace(found, categories=frame.categories, files=frame.files)


def _named(engine: DuckDB, source: str, expected: Expected) -> Source:
    """A table, a query or a file."""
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
        scan = engine.dialect.render("files/parquet.sql", paths=listed)
        return replace(engine.describe(scan), files=(pattern,), is_quick_to_count=True)
    if not paths:
        raise no_such_file("file", path)
    if TABULAR.search(pattern):
        return replace(read_tabular(engine, paths, file, expected), files=(pattern,))
    raise SqlTreeError(
        f"{path!r} is not a .csv, .tsv, .txt, .xlsx or .parquet file. "
        "If it is a database, pass it as con= or --db, and name a table as the source."
    )
