"""A query's rows as a CSV or Parquet file, with no value changed to fit the format."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from sqltree.dialects.names import distinct_names
from sqltree.engines import duckdb
from sqltree.engines.engine import Engine, Source
from sqltree.engines.server import Server
from sqltree.model.columns import Kind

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
        if decimals and format != "csv":
            [scales] = writer.records("files/scales.sql", source=texts, names=decimals)
            found = {name: f"DECIMAL(38, {n})" for name, n in zip(decimals, scales, strict=True) if n <= 38}
            types = found | types
        types = _holding(writer, texts, types)
        typed = writer.dialect.render("files/select.sql", source=texts, values=_cast(writer, names, types))
        return export(writer, typed, path, format)


def _local_type(source: Source, name: str) -> str | None:
    """DuckDB's type for a column. None where it has none, or where a NUMERIC does not say its scale."""
    column, declared = source.columns[name], source.type_names[name]
    if not column or column.kind in (Kind.TEXT, Kind.DURATION):
        return None
    if column.kind is Kind.FLOAT:
        return {"numeric": None, "float4": "FLOAT"}.get(declared, "DOUBLE")
    numbers = {Kind.INTEGER: "BIGINT", Kind.DECIMAL: f"DECIMAL(38, {column.scale})"}
    return numbers.get(column.kind, column.kind.upper())


def _holding(engine: Engine, source: str, types: Mapping[str, str]) -> dict[str, str]:
    """The types that can hold every value of their column."""
    results = engine.records("files/holds.sql", source=source, types=types)[0] if types else ()
    return {name: types[name] for name, holds in zip(types, results, strict=True) if holds}


def _cast(engine: Engine, names: Iterable[str], types: Mapping[str, str]) -> dict[str, str]:
    """SQL for each column, which keeps its type unless `types` has another."""
    cast, quoted = engine.dialect.macros("files/formats.sql").cast, engine.dialect.identifier
    return {name: cast(quoted(name), types[name]) if name in types else quoted(name) for name in names}


def _write(engine: Engine, source: Source, path: str, format: str) -> int:
    if format == "csv":
        values = _cast(engine, source.columns, {})
        for name, column in source.columns.items():
            if not column or column.kind is Kind.TEXT:
                values[name] = engine.dialect.render("files/no_formula.sql", x=values[name], formula=_FORMULA)
        headings = [f"'{name}" if re.match(_FORMULA, name, re.DOTALL) else name for name in values]
        values = dict(zip(distinct_names(headings, longest=None), values.values(), strict=True))
    else:
        rounded = [name for name, type_ in source.type_names.items() if _ROUNDED_IN_PARQUET.search(type_)]
        whole = {name: "DECIMAL(38, 0)" for name in rounded if source.type_names[name].endswith("HUGEINT")}
        types = dict.fromkeys(rounded, "VARCHAR") | _holding(engine, source.sql, whole)
        values = _cast(engine, source.columns, types)
    [(n_rows,)] = engine.records("files/copy.sql", source=source.sql, values=values, path=path, format=format)
    return int(n_rows)
