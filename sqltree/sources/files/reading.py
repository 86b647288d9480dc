"""A file is parsed into text, and then typed from all of its rows."""

import csv
import glob
import os
import re
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from sqltree.dialects.names import distinct_names
from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column, Kind
from sqltree.sources.files.exact_types import reprinting_types
from sqltree.sources.files.footers import drop_footers
from sqltree.sources.files.layout import Layout, lay_out
from sqltree.sources.files.options import Expected, File
from sqltree.sources.files.spellings import Reading, choose_readings

TABULAR = re.compile(r"\.((csv|tsv|tab|txt)(\.gz)?|xlsx|xlsm|xls|ods)$", re.IGNORECASE)
MAX_COLUMNS = 10_000

_BYTES_WORTH_A_SAMPLE = 2**18  # for each column, since planning the second pass costs by the column
_SAMPLE_ROWS = 1_000
_REMEDIES = {"unicode": "Name its encoding with --encoding", "line size": "A row may have up to 2 MB"}
_USUAL_REMEDY = "Mend that row, or pass --delimiter"


def read_tabular(engine: Engine, paths: Sequence[str], file: File, expected: Expected) -> Source:
    """Several files are joined by their columns' names."""
    shown, known_names = str(file.path), {column.name.casefold() for column in expected.columns}
    is_part = list(paths) != [os.path.expanduser(file.path)]
    with tempfile.TemporaryDirectory(prefix="sqltree-") as folder, _naming_faults(shown):
        layouts = [
            lay_out(path, file, Path(folder, f"{i}.csv"), known_names, is_part)
            for i, path in enumerate(paths)
        ]
        reader = _Reader(engine, file, layouts, expected)
        cells, settled = reader.parse()
    notices = [notice for layout in layouts for notice in layout.notices][:10]
    notices += drop_footers(engine, cells, shown, reader.expected[0], keeps_rows=bool(expected.output))
    named = enumerate(zip(reader.names, reader.readings(cells, settled), strict=True))
    kept = [(i, name, reading) for i, (name, reading) in named if name or reader.has_cells(cells, i)]
    names = distinct_names([name or f"column{i + 1}" for i, name, _ in kept], longest=None)
    columns = [(i, name, reading) for name, (i, _, reading) in zip(names, kept, strict=True)]
    originals = {
        name: f"r{i}"
        for i, name, reading in columns
        if i in reader.saved_too and (expected.output == "text" or reading.kind is Kind.TEXT)
    }
    passed = [f"c{i}" for i, *_ in columns if i in reader.passed and expected.output == "typed"]
    context = {
        "table": cells,
        "columns": columns,
        "originals": originals.values(),
        "exact_types": reprinting_types(engine, cells, passed),
    }
    padded = {place for (place,) in engine.records("files/padded.sql", table=cells)}
    if all(reading.is_done for *_, reading in columns):
        query = engine.dialect.render("files/typed.sql", **context)
        scratch, sql = cells, engine.dialect.render("source/subquery.sql", query=query)
    else:
        scratch = sql = engine.scratch("files/typed.sql", **context)
        engine.drop(cells)
    source = engine.describe(sql)
    typed = {name: source.columns[name] for name in names}
    for i, name, reading in columns:
        if i in padded and reading.kind is Kind.TEXT:
            typed[name] = Column(name, Kind.TEXT, padding="around")
    return replace(
        source,
        columns=typed,
        scratch=scratch,
        notices=tuple(notices),
        warnings={name: reading.warning for _, name, reading in columns if reading.warning},
        originals={name: f"sqltree_{original}" for name, original in originals.items()},
    )


class _Reader:
    def __init__(self, engine: Engine, file: File, layouts: Sequence[Layout], expected: Expected) -> None:
        self._engine, self._file, self._layouts, self._output = engine, file, layouts, expected.output
        self.names, self._places = _joined_names(layouts, str(file.path))
        by_name = {column.name.casefold(): column for column in expected.columns}
        self.expected = [by_name.get(name.casefold()) for name in self.names]
        known = {i: column for i, column in enumerate(self.expected) if column}
        # Columns that only pass through are not read at all, and those that do both are kept twice.
        self.passed = {i for i in range(len(self.names)) if i not in known and expected.output}
        self.saved_too = set(known) if expected.output else set()
        texts = {i: column for i, column in known.items() if column.kind is Kind.TEXT}
        self._texts = {i: Reading() for i in (*texts, *self.passed)}
        # A model trained on another reading of the file may have categories such as ' Gov'.
        self._untrimmed = self.passed | {
            i
            for i, column in texts.items()
            if any(str(level) != str(level).strip() for level in column.levels)
        }

    def parse(self) -> tuple[str, dict[int, Reading]]:
        """A table of the cells, and the readings that are settled.

        A large file's plain numbers are parsed in the same pass, if all its rows bear out the first.
        """
        size = sum(os.path.getsize(layout.path) for layout in self._layouts)
        if size >= _BYTES_WORTH_A_SAMPLE * len(self.names):
            sample = self._cells({}, _SAMPLE_ROWS)
            likely = enumerate(self.readings(sample, self._texts))
            self._engine.drop(sample)
            numbers = {i: parsed for i, reading in likely if (parsed := reading.as_parsed())}
            cells = self._cells(numbers)
            if not self._engine.records("files/misread.sql", table=cells)[0][0]:
                return cells, self._texts | numbers
            self._engine.drop(cells)
        return self._cells({}), self._texts

    def readings(self, cells: str, settled: Mapping[int, Reading]) -> list[Reading]:
        delimiter = self._layouts[0].delimiter
        return choose_readings(self._engine, cells, self.names, self.expected, self._file, delimiter, settled)

    def has_cells(self, cells: str, place: int) -> bool:
        return bool(self._engine.records("files/filled.sql", table=cells, place=place)[0][0])

    def _cells(self, numbers: Mapping[int, Reading], limit: int | None = None) -> str:
        parts = zip(self._layouts, self._places, strict=True)
        missing = [self._file.na] if isinstance(self._file.na, str) else list(self._file.na)
        is_verbatim = self._output == "text"
        return self._engine.scratch(
            "files/cells.sql",
            parts=[(glob.escape(layout.path), layout, places) for layout, places in parts],
            n_columns=len(self.names),
            missing={i: [] if is_verbatim and i in self.passed else missing for i in range(len(self.names))},
            untrimmed=self._untrimmed | (set() if missing else set(numbers)),
            saved_too=sorted(self.saved_too),
            numbers={i: reading.kind for i, reading in numbers.items()},
            keeps_empty_rows=bool(self._output),
            limit=limit,
        )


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
        raise _unparsable(shown, error) from None


def _joined_names(layouts: Sequence[Layout], shown: str) -> tuple[list[str], list[list[int]]]:
    """All the files' names, and where each file's columns stand among them."""
    place_of: dict[tuple[str, int], int] = {}
    names, places = list[str](), list[list[int]]()
    for layout in layouts:
        places.append([])
        repeats: dict[str, int] = {}
        for name in (*layout.names, *layout.partition):
            repeats[name.casefold()] = repeat = repeats.get(name.casefold(), 0) + 1
            places[-1].append(place_of.setdefault((name.casefold(), repeat), len(names)))
            names += [name] * (len(place_of) - len(names))
    if len(names) > MAX_COLUMNS:
        raise SqlTreeError(f"{shown!r} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}.")
    return names, places


def _unparsable(shown: str, error: Exception) -> SqlTreeError:
    lines = [line.strip() for line in str(error).split("Possible")[0].splitlines() if line.strip()]
    lines = [*lines[:2], *lines[2:][-1:]]
    fault = "; ".join(line[:200] for line in lines).removeprefix("Invalid Input Error: ").rstrip(".")
    remedy = next((text for word, text in _REMEDIES.items() if word in fault.lower()), _USUAL_REMEDY)
    return SqlTreeError(f"Cannot read {shown!r}: {fault}. {remedy}.")
