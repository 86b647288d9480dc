"""Rows at a file's ends that are not data: notes, and sums or means, which are told by their numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.arrays import batched
from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column, Kind

_LAST_ROWS = 6
_COLUMNS_TRIED = 20
_LEAST_ADDENDS = 5
_MOST_ROUNDING = 0.02  # of a sum
_CLOSE = 0.05  # of a column's standard deviation: agreeing more loosely is no evidence
_UNLIKELY = 1e-3  # the chance that a row of data would agree so closely with the sums or the means
_NUMBER = re.compile(r"[-+−($€£¥₹\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-)%$€£¥₹\s]*")
_ONE_READING = re.compile(r"-?\d+(\.(\d\d?|\d{4,}))?|-?(0|\d{4,})\.\d+")
_ROW_COUNT = re.compile(r"\(\d+ \D+\)")  # as in (120 rows affected)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


@dataclass(frozen=True)
class _Row:
    id: int
    cells: Sequence[str]


@dataclass(frozen=True)
class _Numbers:
    """A column in one spelling: see files/end_sums.sql."""

    place: int
    ends: dict[int, float]  # by row's id
    count: int
    n_addends: int
    total: float
    squares: float
    largest: float

    def agreement(self, row: _Row, data: Sequence[_Row]) -> tuple[str, float] | None:
        """What the row's number is of the other rows and those in `data`, and the chance of that by luck."""
        others = [self.ends[other.id] for other in data if other.id in self.ends]
        n, total = self.count + len(others), self.total + sum(others)
        if row.id not in self.ends or n < 2:
            return None
        value = self.ends[row.id]
        variance = (self.squares + sum(x * x for x in others)) / n - total / n * total / n
        deviation = math.sqrt(variance) if variance > 0 else 0.0
        half_step = 10.0 ** -len(f"{value:.12g}".partition(".")[2]) / 2 + 1e-9 * abs(value)
        slack = min(half_step * (1 + math.sqrt(n)), _MOST_ROUNDING * abs(value))
        is_beyond = self.n_addends + sum(map(bool, others)) >= _LEAST_ADDENDS and abs(value) > max(
            [self.largest, *map(abs, others)]
        )
        for what, expected, tolerance in [
            ("sum", total, slack),
            ("half", total / 2, slack),
            ("mean", total / n, half_step),
        ]:
            if abs(value - expected) <= tolerance and (what != "half" or is_beyond):
                if is_beyond:
                    return what, 0.0
                return what, half_step / deviation if half_step < _CLOSE * deviation else 1.0
        return None


def drop_footers(engine: Engine, table: str, shown: str, first: Column | None, keeps_rows: bool) -> list[str]:
    """Returns a notice for each row. With `keeps_rows`, only those go that are surely no data.

    `first` is what a model expects of the first column, in which a footer has its label.
    """
    records = engine.records("files/end_rows.sql", table=table, n_last=_LAST_ROWS)
    rows = [_Row(id_, [(cell or "").strip() for cell in cells]) for id_, *cells in records]
    rows = [row for row in rows if any(row.cells)]
    if len(rows) < 2:
        return []
    judge = _Judge(engine, table, shown, rows, keeps_rows and (not first or first.kind is Kind.TEXT))
    # Each is compared with the rows above it, so that a sum does not spoil the mean below.
    footers: list[_Row] = []
    for position, row in enumerate(rows[1:], start=1):
        if judge.is_footer(row, [other for other in rows[:position] if other not in footers]):
            footers.append(row)
        else:
            footers = []
    if judge.sums_up(rows[0], [row for row in rows[1:] if row not in footers]):
        footers.append(rows[0])
    for row in footers:
        engine.execute("files/drop_row.sql", table=table, row_id=row.id)
    labels = [next(filter(None, row.cells)) for row in footers]
    notices = [f"Left out the row {label!r} of {shown!r}, as a total or a note." for label in labels]
    if not footers and _TOTAL.fullmatch(label := rows[-1].cells[0]):
        notices.append(
            f"Kept the row {label!r} at the end of {shown!r}, since it has no column's sum or mean."
        )
    return notices


def _read_numbers(
    engine: Engine, table: str, readings: Sequence[tuple[int, str]], rows: Sequence[_Row]
) -> list[_Numbers]:
    records = engine.records(
        "files/end_sums.sql", table=table, readings=readings, row_ids=[row.id for row in rows]
    )
    by_row = {id_: batched(values, 5) for id_, *values in records}
    between = by_row.pop(None, [[0] * 5] * len(readings))
    columns = []
    for i, (place, _) in enumerate(readings):
        ends = {id_: x for id_, sums in by_row.items() if (x := sums[i][2]) is not None and math.isfinite(x)}
        columns.append(_Numbers(place, ends, *(value or 0 for value in between[i])))
    return columns


class _Judge:
    def __init__(
        self, engine: Engine, table: str, shown: str, rows: Sequence[_Row], must_be_sure: bool
    ) -> None:
        self._engine, self._table, self._shown, self._must_be_sure = engine, table, shown, must_be_sure
        columns = enumerate(zip(*(row.cells for row in rows), strict=True))
        numbers = {
            place: found for place, cells in columns if (found := list(filter(_NUMBER.fullmatch, cells)))
        }
        self._places = list(numbers)[:_COLUMNS_TRIED]
        # What DuckDB prints of a parsed number, or a file of a plain one, can be read in only one way.
        readings = [
            (place, spelling)
            for place in self._places
            for spelling in (
                ["plain"] if all(map(_ONE_READING.fullmatch, numbers[place])) else ["point", "comma"]
            )
        ]
        self._columns = _read_numbers(engine, table, readings, rows) if readings else []

    def is_footer(self, row: _Row, above: Sequence[_Row]) -> bool:
        first, *others = row.cells
        if not any(others) and _ROW_COUNT.fullmatch(first):
            return True
        if self.sums_up(row, above):
            return True
        if self._must_be_sure:
            return False
        is_note = len(others) > 1 and not any(others) and " " in first
        # A table that was filtered after it was summed. Total is also a company, whose row is full.
        is_total = _TOTAL.fullmatch(first) and (not all(others) or self._agreements(row, above))
        return bool(is_note or is_total) and self._is_alone(row, 0)

    def sums_up(self, row: _Row, data: Sequence[_Row]) -> bool:
        if not (agreements := self._agreements(row, data)):
            return False
        is_mostly = 2 * len(agreements) > sum(bool(_NUMBER.fullmatch(row.cells[p])) for p in self._places)
        if beyond := {what for what, chance in agreements if not chance}:
            found = is_mostly or self._is_labelled(row)
        else:
            bar = _UNLIKELY**2 if self._must_be_sure else _UNLIKELY
            found = (
                is_mostly and math.prod(chance for _, chance in agreements) < bar and self._is_labelled(row)
            )
        if found and beyond == {"half"}:
            raise SqlTreeError(
                f"The row {next(filter(None, row.cells))!r} of {self._shown!r} is half the sum of the "
                "others, so the file seems to hold subtotals. Save it without them."
            )
        return found

    def _agreements(self, row: _Row, data: Sequence[_Row]) -> list[tuple[str, float]]:
        by_place = {column.place: found for column in self._columns if (found := column.agreement(row, data))}
        return list(by_place.values())

    def _is_labelled(self, row: _Row) -> bool:
        """Whether its first cell that is no number is empty, or a word that no other row has."""
        place = next((i for i, cell in enumerate(row.cells) if not _NUMBER.fullmatch(cell)), None)
        return place is not None and (not row.cells[place] or self._is_alone(row, place))

    def _is_alone(self, row: _Row, place: int) -> bool:
        [(is_alone,)] = self._engine.records(
            "files/is_alone.sql", table=self._table, place=place, cell=row.cells[place]
        )
        return bool(is_alone)
