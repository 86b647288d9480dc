"""Rows at a file's ends that are not data: notes, and sums or means, which are told by their numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from sqltree.arrays import batched
from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column, Kind

_LAST_ROWS = 15
_COLUMNS_TRIED = 20
_OTHER_STATISTICS = 3  # full rows that may follow one of means
_MOST_ROUNDING = 0.02  # of a sum
_CLOSE = 0.05  # of a column's standard deviation: agreeing more loosely is no evidence
# Chances that a row of data would agree so closely with the sums or the means.
_UNLIKELY, _SURE = 1e-3, 1e-6
_NUMBER = re.compile(r"[-+−($€£¥₹\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-)%$€£¥₹\s]*")
_ONE_READING = re.compile(r"-?\d+(\.(\d\d?|\d{4,}))?|-?(0|\d{4,})\.\d+")  # unlike 1.234
_ROW_COUNT = re.compile(r"\(\d+ \D+\)")  # as in (120 rows affected)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


@dataclass(frozen=True)
class _Row:
    id: int
    cells: Sequence[str]

    @property
    def label(self) -> str:
        return next(filter(None, self.cells))


@dataclass(frozen=True)
class _Numbers:
    """A column in one spelling: see files/end_sums.sql."""

    place: int
    ends: dict[int, float]  # by row's id
    count: int  # of the rows between
    total: float
    squares: float
    largest: float

    def chance(self, what: str, row: _Row, data: Sequence[_Row]) -> float | None:
        """If the row has the "sum", "half" of it or the "mean" of the data, how likely that is by luck."""
        others = [self.ends[other.id] for other in data if other.id in self.ends]
        n, total = self.count + len(others), self.total + sum(others)
        if row.id not in self.ends or n < 2:
            return None
        value = self.ends[row.id]
        half_step = 10.0 ** -len(f"{value:.12g}".partition(".")[2]) / 2 + 1e-9 * abs(value)
        # A sum may be that of the numbers before they were rounded.
        slack = (
            half_step if what == "mean" else min(half_step * (1 + math.sqrt(n)), _MOST_ROUNDING * abs(value))
        )
        if not abs(value - total / {"sum": 1, "half": 2, "mean": n}[what]) <= slack:
            return None
        if abs(value) > (largest := max([self.largest, *map(abs, others)])):
            return (largest / value) ** 2 * 2 * max(slack, half_step) / abs(value)
        variance = (self.squares + sum(x * x for x in others)) / n - total / n * total / n
        deviation = math.sqrt(variance) if variance > 0 else 0.0
        return half_step / deviation if half_step < _CLOSE * deviation else 1.0


def drop_footers(engine: Engine, table: str, shown: str, first: Column | None, keeps_rows: bool) -> list[str]:
    """Returns a notice for each row. With `keeps_rows`, only those go that are surely no data.

    `first` is what a model expects of the first column, in which a footer has its label.
    """
    records = engine.records("files/end_rows.sql", table=table, n_last=_LAST_ROWS)
    rows = [_Row(id_, [(cell or "").strip() for cell in cells]) for id_, *cells in records]
    rows = [row for row in rows if any(row.cells)]
    if len(rows) < 2:
        return []
    ends = _Ends(engine, table, rows, must_be_sure=keeps_rows and (not first or first.kind is Kind.TEXT))
    if grand_total := ends.total_of_subtotals():
        raise SqlTreeError(
            f"The row {grand_total.label!r} of {shown!r} is half the sum of the others, so the file seems to "
            "hold subtotals. Save it without them."
        )
    footers = ends.footers()
    for row in footers:
        engine.execute("files/drop_row.sql", table=table, row_id=row.id)
    notices = [f"Left out the row {row.label!r} of {shown!r}, as a total or a note." for row in footers]
    if not footers and _TOTAL.fullmatch(label := rows[-1].cells[0]):
        notices.append(
            f"Kept the row {label!r} at the end of {shown!r}, since it has no column's sum or mean."
        )
    return notices


class _Ends:
    """A file's first row and its last few."""

    def __init__(self, engine: Engine, table: str, rows: list[_Row], must_be_sure: bool) -> None:
        self._rows, self._must_be_sure = rows, must_be_sure
        columns = enumerate(zip(*(row.cells for row in rows), strict=True))
        numbers = {
            place: found for place, cells in columns if (found := list(filter(_NUMBER.fullmatch, cells)))
        }
        self._places = list(numbers)[:_COLUMNS_TRIED]
        readings = [
            (place, spelling)
            for place in self._places
            for spelling in (
                ["plain"] if all(map(_ONE_READING.fullmatch, numbers[place])) else ["point", "comma"]
            )
        ]
        self._columns = _read_numbers(engine, table, readings, rows) if readings else []

        @cache
        def is_alone(place: int, cell: str) -> bool:
            return bool(engine.records("files/is_alone.sql", table=table, place=place, cell=cell)[0][0])

        self._is_alone = is_alone

    def footers(self) -> list[_Row]:
        rows, end = self._rows, self._end_of_data()
        while end > 1 and self._is_note(rows[end - 1], rows[: end - 1]):
            end -= 1
        has_sums_on_top = self._has_sums("sum", rows[0], rows[1:end], _SURE)
        return [rows[0], *rows[end:]] if has_sums_on_top else rows[end:]

    def total_of_subtotals(self) -> _Row | None:
        rows = self._rows
        return next((row for i, row in enumerate(rows) if self._has_sums("half", row, rows[:i], _SURE)), None)

    def _end_of_data(self) -> int:
        """Sums or means end the data, with whatever stands beside them: a count, a maximum, a note."""
        rows = self._rows
        for position in range(1, len(rows)):
            for end in range(position, 0, -1):
                row, data = rows[position], rows[:end]
                if self._has_sums("sum", row, data, _SURE):
                    return end
                is_likely = not self._must_be_sure and (
                    self._has_sums("sum", row, data, _UNLIKELY) or self._has_means(row, data)
                )
                if end == position and is_likely and self._are_all_footers(rows[position + 1 :]):
                    return end
        return len(rows)

    def _are_all_footers(self, rows: Sequence[_Row]) -> bool:
        """Each has a label, and few are as full as a row of data."""
        return all(map(self._is_labelled, rows)) and sum(all(row.cells) for row in rows) <= _OTHER_STATISTICS

    def _is_note(self, row: _Row, above: Sequence[_Row]) -> bool:
        first, *others = row.cells
        if not any(others) and _ROW_COUNT.fullmatch(first):
            return True
        if self._must_be_sure:
            return False
        is_sentence = len(others) > 1 and not any(others) and " " in first
        # The table may be tiny, or filtered after it was summed. Total is also a company, whose row is full.
        is_total = _TOTAL.fullmatch(first) and (
            not all(others) or self._chances("sum", row, above) or self._chances("mean", row, above)
        )
        return bool(is_sentence or is_total) and self._is_alone(0, first)

    def _has_sums(self, what: str, row: _Row, data: Sequence[_Row], bar: float) -> bool:
        chances = self._chances(what, row, data)
        if 2 * len(chances) > self._n_numbers(row):
            return math.prod(chances) < bar
        return math.prod(chances) < bar * _UNLIKELY and self._is_labelled(row)

    def _has_means(self, row: _Row, data: Sequence[_Row]) -> bool:
        chances = self._chances("mean", row, data)
        return (
            len(chances) == self._n_numbers(row) and math.prod(chances) < _UNLIKELY and self._is_labelled(row)
        )

    def _chances(self, what: str, row: _Row, data: Sequence[_Row]) -> list[float]:
        """One for each column that agrees, in either spelling."""
        found = {c.place: chance for c in self._columns if (chance := c.chance(what, row, data)) is not None}
        return list(found.values())

    def _n_numbers(self, row: _Row) -> int:
        return sum(bool(_NUMBER.fullmatch(row.cells[place])) for place in self._places)

    def _is_labelled(self, row: _Row) -> bool:
        """Whether its first cell that is no number is empty, or a word that no other row has."""
        place = next((i for i, cell in enumerate(row.cells) if not _NUMBER.fullmatch(cell)), None)
        return place is not None and (not row.cells[place] or self._is_alone(place, row.cells[place]))


def _read_numbers(
    engine: Engine, table: str, readings: Sequence[tuple[int, str]], rows: Sequence[_Row]
) -> list[_Numbers]:
    records = engine.records(
        "files/end_sums.sql", table=table, readings=readings, row_ids=[row.id for row in rows]
    )
    by_row = {id_: batched(values, 4) for id_, *values in records}
    between = by_row.pop(None, [[0] * 4] * len(readings))
    columns = []
    for i, (place, _) in enumerate(readings):
        ends = {id_: x for id_, sums in by_row.items() if (x := sums[i][1]) is not None and math.isfinite(x)}
        columns.append(_Numbers(place, ends, *(value or 0 for value in between[i])))
    return columns
