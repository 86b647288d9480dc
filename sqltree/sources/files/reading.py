"""A file is parsed into text, and then typed from all of its rows."""

import csv
import os
import re
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column, Kind
from sqltree.sources.files.cells import CellLoader, Field, any_cell
from sqltree.sources.files.folders import partition_values
from sqltree.sources.files.footers import drop_footers
from sqltree.sources.files.inference import Conversion, infer_types, lossless_type
from sqltree.sources.files.layout import lay_out
from sqltree.sources.files.options import Expected, File

TABULAR = re.compile(r"\.((csv|tsv|tab|txt)(\.gz)?|xlsx|xlsm|xls|ods)$", re.IGNORECASE)
MAX_COLUMNS = 10_000

_BYTES_WORTH_A_SAMPLE = 2**18  # for each column, since planning the second pass costs by the column
_SAMPLE_ROWS = 1_000
_REMEDIES = {"unicode": "Name its encoding with --encoding", "line size": "A row may have up to 2 MB"}
_USUAL_REMEDY = "Mend that row, or pass --delimiter"


def read_tabular(engine: Engine, paths: Sequence[str], file: File, expected: Expected) -> Source:
    shown, loader = str(file.path), CellLoader(engine, file, expected)
    with tempfile.TemporaryDirectory(prefix="sqltree-") as folder, _naming_faults(shown):
        layouts = [lay_out(p, file, Path(folder, f"{i}.csv"), loader.known) for i, p in enumerate(paths)]
        for path, layout in zip(paths, layouts, strict=True):
            loader.add(layout, {} if path == os.path.expanduser(file.path) else partition_values(path))
        fields, file = list(loader.fields.values()), replace(file, delimiter=layouts[0].delimiter)
        if len(fields) > MAX_COLUMNS:
            raise SqlTreeError(f"{shown!r} has {len(fields):,} columns; the limit is {MAX_COLUMNS:,}.")
        engine.expect_columns(len(fields))
        # A large file's plain numbers are cast as they are parsed, if all its rows agree with the first.
        numbers = {}
        if sum(os.path.getsize(layout.path) for layout in layouts) >= _BYTES_WORTH_A_SAMPLE * len(fields):
            sample = loader.load({}, _SAMPLE_ROWS)
            likely = infer_types(engine, sample, fields, file, {})
            numbers = {key: conversion.type for key, conversion in likely.items() if conversion.is_sure}
            engine.drop(sample)
        table = loader.load(numbers)
        if misread := _flagged(engine, table, "misread"):
            engine.drop(table)
            numbers = {key: type_ for key, type_ in numbers.items() if key not in misread}
            table = loader.load(numbers)

    notices = [notice for layout in layouts for notice in layout.notices][:10]
    notices += drop_footers(engine, table, fields, shown, keeps_rows=bool(expected.output))
    fields = [field for field in fields if field.has_heading or any_cell(engine, table, field.key)]
    conversions = infer_types(engine, table, fields, file, numbers)
    typed = _typed(engine, table, {field: conversions[field.key] for field in fields}, expected.output)
    return replace(typed, notices=tuple(notices))


def _typed(engine: Engine, table: str, conversions: Mapping[Field, Conversion], output: str | None) -> Source:
    formats, padded = engine.dialect.macros("files/formats.sql"), _flagged(engine, table, "padded")
    values, originals, warnings, trimmed = {}, {}, {}, {}
    for field, (format, type_, warning, _) in conversions.items():
        if field.is_passed_on and output == "typed":
            type_ = lossless_type(engine, table, field.key)
        values[field.name] = formats.cast(getattr(formats, format)(field.key), type_)
        if warning:
            warnings[field.name] = warning
        if field.key in padded and type_ == "VARCHAR":
            trimmed[field.name] = Column(field.name, Kind.TEXT, padding="around")
        if field.expected and output and (output == "text" or type_ == "VARCHAR"):
            originals[field.name] = f"sqltree_{field.key}"
    context = {"source": table, "values": values | {name: name for name in originals.values()}}
    if all(conversion.format == "as_is" for conversion in conversions.values()):
        query = engine.dialect.render("files/select.sql", **context)
        scratch, sql = table, engine.dialect.render("source/subquery.sql", query=query)
    else:
        scratch = sql = engine.scratch("files/select.sql", **context)
        engine.drop(table)
    source = engine.describe(sql)
    columns = {name: source.columns[name] for name in values} | trimmed
    return replace(source, columns=columns, scratch=scratch, warnings=warnings, originals=originals)


def _flagged(engine: Engine, table: str, flag: str) -> set[str]:
    return {key for (key,) in engine.records("files/flagged.sql", table=table, flag=flag)}


@contextmanager
def _naming_faults(shown: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise SqlTreeError(
            f"{shown!r} is not {getattr(error, 'encoding', 'valid')} text. Name its encoding with --encoding "
            "(in Python, sqltree.File), such as cp1252 for Western languages, cp1251, gbk or shift_jis."
        ) from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise SqlTreeError(f"Cannot read {shown!r}: {getattr(error, 'strerror', None) or error}.") from None
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        # DuckDB gives the line's number, the line, the fault, and then advice on options that users lack.
        lines = [line.strip()[:200] for line in str(error).split("Possible")[0].splitlines() if line.strip()]
        fault = "; ".join(lines[:2] + lines[2:][-1:]).removeprefix("Invalid Input Error: ").rstrip(".")
        remedy = next((text for word, text in _REMEDIES.items() if word in fault.lower()), _USUAL_REMEDY)
        raise SqlTreeError(f"Cannot read {shown!r}: {fault}. {remedy}.") from None
