"""A query's rows as a CSV or Parquet file, with no value changed to fit the format."""

import re
import tempfile
from pathlib import Path

from sqltree.dialects.names import distinct_names
from sqltree.engines import duckdb
from sqltree.engines.engine import Engine, Source
from sqltree.engines.server import Server
from sqltree.model.columns import Kind
from sqltree.sources.files.exact_types import decimal_types, holding_types

_FORMULA = r"^(\s*(=.|[-+@].*[(|!+*/^&=]))"  # what a spreadsheet would run
# DuckDB would write these to Parquet as doubles, to the millisecond, and without the offset.
_ROUNDED_IN_PARQUET = re.compile(r"\b(U?HUGEINT|INTERVAL|TIME WITH TIME ZONE)\b")


def export(engine: Engine, query: str, path: str, format: str) -> int:
    """Returns the number of rows. A server's pass through a temporary CSV file to DuckDB."""
    source = engine.describe(engine.dialect.render("source/subquery.sql", query=query))
    if not isinstance(engine, Server):
        return _write(engine, source, path, format)
    with tempfile.TemporaryDirectory(prefix="sqltree-") as folder, duckdb.connect(None) as writer:
        engine.dump(source, dump := Path(folder, "rows.csv"))
        names = list(source.columns)
        texts = writer.dialect.render("files/dump.sql", path=str(dump), names=names)
        types = {name: type_ for name in names if (type_ := _local_type(source, name))}
        decimals = [name for name in names if source.type_names[name] == "numeric"]
        if format != "csv":
            types = decimal_types(writer, texts, decimals) | types
        types = holding_types(writer, texts, types)
        typed = writer.dialect.render("files/cast.sql", source=texts, names=names, types=types)
        return export(writer, typed, path, format)


def _local_type(source: Source, name: str) -> str | None:
    """DuckDB's type for a column. None where it has none, or where a NUMERIC does not say its scale."""
    column, declared = source.columns[name], source.type_names[name]
    if not column or column.kind in (Kind.TEXT, Kind.DURATION):
        return None
    if column.kind is Kind.FLOAT:
        return {"numeric": None, "float4": "FLOAT"}.get(declared, "DOUBLE")
    return {Kind.INTEGER: "BIGINT", Kind.DECIMAL: f"DECIMAL(38, {column.scale})"}.get(
        column.kind, column.kind.upper()
    )


def _write(engine: Engine, source: Source, path: str, format: str) -> int:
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
