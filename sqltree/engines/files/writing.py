"""A query's rows as a CSV or Parquet file, with no value changed to fit the format."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sqltree.dialects.names import distinct_names
from sqltree.engines.files.exact_types import holding_types

if TYPE_CHECKING:
    from sqltree.engines.duckdb import DuckDB

_FORMULA = r"^(\s*(=.|[-+@].*[(|!+*/^&=]))"  # what a spreadsheet would run
# DuckDB would write these to Parquet as doubles, to the millisecond, and without the offset.
_ROUNDED_IN_PARQUET = re.compile(r"\b(U?HUGEINT|INTERVAL|TIME WITH TIME ZONE)\b")


def write_file(engine: DuckDB, query: str, path: str, format: str) -> int:
    source = engine.describe(engine.dialect.render("source/subquery.sql", query=query))
    names, texts, types = list(source.columns), [], {}
    if format == "csv":
        texts = [name for name, column in source.columns.items() if not column or column.kind == "text"]
        names = distinct_names(
            [f"'{n}" if re.match(_FORMULA, n, re.DOTALL) else n for n in names], longest=None
        )
    else:
        rounded = {
            name: type_ for name, type_ in source.type_names.items() if _ROUNDED_IN_PARQUET.search(type_)
        }
        whole = {name: "DECIMAL(38, 0)" for name, type_ in rounded.items() if type_.endswith("HUGEINT")}
        types = dict.fromkeys(rounded, "VARCHAR") | holding_types(engine, source.sql, whole)
    [(n_rows,)] = engine.records(
        "files/copy.sql",
        source=source.sql,
        columns=dict(zip(source.columns, names, strict=True)),
        texts=texts,
        types=types,
        formula=_FORMULA,
        path=path,
        format=format,
    )
    return int(n_rows)
