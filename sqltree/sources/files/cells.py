"""The cells of one file or several, as a table of text."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass

from sqltree.dialects.names import distinct_names
from sqltree.engines.engine import Engine
from sqltree.model.columns import Column, Kind
from sqltree.sources.files.layout import Layout
from sqltree.sources.files.options import Expected, File

_CELLS_COMPARED = 5  # to tell a repeat of the header


@dataclass(frozen=True)
class Field:
    """A column of the files."""

    name: str
    key: str  # its name in the table of cells, such as c3
    has_heading: bool
    expected: Column | None
    is_passed_on: bool  # to the output, and not otherwise used

    @property
    def is_text(self) -> bool:
        """Whatever its cells look like."""
        return self.expected.kind is Kind.TEXT if self.expected else self.is_passed_on

    @property
    def keeps_spaces(self) -> bool:
        """A model that was trained on a frame or a table may have categories such as ' Gov'."""
        levels = self.expected.levels if self.expected else ()
        return self.is_passed_on or any(str(level) != str(level).strip() for level in levels)


class CellLoader:
    """Files are joined by their columns' names, in any letter case."""

    def __init__(self, engine: Engine, file: File, expected: Expected) -> None:
        self._engine, self._output = engine, expected.output
        self._sql = engine.dialect.macros("files/csv.sql")
        self._na = [file.na] if isinstance(file.na, str) else file.na
        self._scans: list[str] = []
        self._filters: set[str] = set()
        self._own_keys: set[str] = set()  # of the columns that are in a file, not in its folder's name
        self.known = {column.name.casefold(): column for column in expected.columns}
        self.fields: dict[str, Field] = {}

    def add(self, layout: Layout, partition: Mapping[str, str]) -> None:
        names = distinct_names([h or f"column{i + 1}" for i, h in enumerate(layout.header)], longest=None)
        header = {self._key(name, bool(h)): h for name, h in zip(names, layout.header, strict=True)}
        # DuckDB's hive_partitioning would overwrite a file's own column of the same name.
        constants = {self._key(name): value for name, value in partition.items()}
        constants = {key: value for key, value in constants.items() if key not in header}
        self._scans.append(self._sql.scan(glob.escape(layout.path), layout, header, constants))
        self._own_keys.update(header)
        if len(header) > 1:
            named_first = sorted(header.items(), key=lambda cell: not cell[1])
            self._filters.add(self._sql.differs(named_first[:_CELLS_COMPARED]))

    def load(self, numbers: Mapping[str, str], limit: int | None = None) -> str:
        """`numbers` gives the type, by key, of columns to cast on the way. See files/cells.sql."""
        cells, trimmed = {}, []
        for field in self.fields.values():
            cell = field.key
            # A cast passes over spaces, but a comparison with a word for missing does not.
            if not field.keeps_spaces and (self._na or field.key not in numbers):
                cell = self._sql.trimmed(cell)
                trimmed.append(field.key)
            if self._na and not (field.is_passed_on and self._output == "text"):
                cell = self._sql.unless_among(cell, self._na)
            cells[field.key] = cell
            if field.expected and self._output:
                cells[f"sqltree_{field.key}"] = field.key
        filters = sorted(self._filters)
        if not self._output:
            filters.append(self._sql.has_any([key for key in cells if key in self._own_keys]))
        return self._engine.scratch(
            "files/cells.sql",
            scans=self._scans,
            cells=cells,
            trimmed=trimmed,
            numbers=numbers,
            texts=[key for key in cells if key not in numbers],
            filters=filters,
            limit=limit,
        )

    def _key(self, name: str, has_heading: bool = True) -> str:
        key, expected = f"c{len(self.fields)}", self.known.get(name.casefold())
        field = Field(name, key, has_heading, expected, is_passed_on=bool(self._output and not expected))
        return self.fields.setdefault(name.casefold(), field).key


def any_cell(engine: Engine, table: str, key: str) -> str:
    """Empty only if the whole column is."""
    return "".join(str(cell) for (cell,) in engine.records("files/any_cell.sql", table=table, key=key))
