"""Rows at a file's ends that are not data: notes, and sums or means, which are told by their numbers."""

import math
import re
from dataclasses import dataclass

from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError
from sqltree.sources.files.cells import Field

_LAST_ROWS = 15
_COLUMNS_TRIED = 20
_OTHER_STATISTICS = 3  # full rows that may follow one of means
_MOST_ROUNDING = 0.02  # of a sum
_CLOSE = 0.05  # of a column's standard deviation: agreeing more loosely is no evidence
_UNLIKELY, _SURE = 1e-3, 1e-6  # chances that a row of data would agree so closely with the sums or the means
_NUMBER = re.compile(r"[-+−($€£¥₹\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-)%$€£¥₹\s]*")
_PLAIN = re.compile(r"-?\d+(\.(\d\d?|\d{4,}))?|-?(0|\d{4,})\.\d+")  # unlike 1.234, it has one meaning
_ROW_COUNT = re.compile(r"\(\d+ \D+\)")  # as in (120 rows affected)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def drop_footers(engine: Engine, table: str, fields: list[Field], shown: str, keeps_rows: bool) -> list[str]:
    """Returns a notice for each row. With `keeps_rows`, only those go that are surely no data."""
    keys = [field.key for field in fields]
    records = engine.records("files/end_rows.sql", table=table, keys=keys, n_last=_LAST_ROWS)
    rows = {id_: [cell.strip() for cell in cells] for id_, *cells in records if "".join(cells).strip()}
    if len(rows) < 2:
        return []
    # A footer's label would spoil a first column that the model needs to be numbers or dates.
    ends = _Ends(engine, table, keys, rows, must_be_sure=keeps_rows and fields[0].is_text)
    ids, labels = list(rows), [next(filter(None, cells)) for cells in rows.values()]
    for row, label in enumerate(labels):
        if ends.has_sums(row, slice(row), _SURE, "half"):
            raise SqlTreeError(
                f"The row {label!r} of {shown!r} is half the sum of the others, so the file seems to hold "
                "subtotals. Save it without them."
            )
    footers = ends.footers()
    for row in footers:
        engine.execute("files/drop_row.sql", table=table, row_id=ids[row])
    if not footers and _TOTAL.fullmatch(label := rows[ids[-1]][0]):
        return [f"Kept the row {label!r} at the end of {shown!r}, since it has no column's sum or mean."]
    return [f"Left out the row {labels[row]!r} of {shown!r}, as a total or a note." for row in footers]


@dataclass(frozen=True)
class _Numbers:
    """A column in one format. See files/end_sums.sql."""

    column: int
    ends: list[float | None]
    count: int
    total: float
    squares: float
    largest: float

    def chance(self, statistic: str, row: int, data: slice) -> float | None:
        """If the row has the "sum", "half" of it or the "mean" of the data, how likely that is by luck."""
        value, others = self.ends[row], [x for x in self.ends[data] if x is not None]
        n, total = self.count + len(others), self.total + sum(others)
        if value is None or n < 2:
            return None
        slack = half_step = 10.0 ** -len(f"{value:.12g}".partition(".")[2]) / 2 + 1e-9 * abs(value)
        if statistic != "mean":  # a sum may be that of the numbers before they were rounded
            slack = min(half_step * (1 + math.sqrt(n)), _MOST_ROUNDING * abs(value))
        if not abs(value - total / {"sum": 1, "half": 2, "mean": n}[statistic]) <= slack:
            return None
        largest = max([self.largest, *map(abs, others)])
        if abs(value) > largest:
            return (largest / value) ** 2 * 2 * max(slack, half_step) / abs(value)
        variance = (self.squares + sum(x * x for x in others)) / n - total / n * total / n
        deviation = math.sqrt(variance) if variance > 0 else 0.0
        return half_step / deviation if half_step < _CLOSE * deviation else 1.0


class _Ends:
    """A file's first row and its last few, by position. The rows between them always count as data."""

    def __init__(
        self, engine: Engine, table: str, keys: list[str], rows: dict[int, list[str]], must_be_sure: bool
    ) -> None:
        self._engine, self._table, self._keys = engine, table, keys
        self._rows, self._must_be_sure = list(rows.values()), must_be_sure
        numbers = [list(filter(_NUMBER.fullmatch, cells)) for cells in zip(*self._rows, strict=True)]
        self._columns = [column for column, found in enumerate(numbers) if found][:_COLUMNS_TRIED]
        formats, column_of = engine.dialect.macros("files/formats.sql"), {}
        for column in self._columns:
            is_plain = all(map(_PLAIN.fullmatch, numbers[column]))
            for read in [formats.as_is] if is_plain else [formats.point, formats.comma]:
                column_of[read(keys[column])] = column
        self._numbers = []
        if column_of:
            sums = engine.records("files/end_sums.sql", table=table, numbers=column_of, row_ids=list(rows))
            for column, between, *ends in zip(column_of.values(), *sums, strict=True):
                values = [x if count and math.isfinite(x) else None for count, x, *_ in ends]
                self._numbers.append(_Numbers(column, values, *between))

    def footers(self) -> list[int]:
        end = self._end_of_data()
        while end > 1 and self._is_note(end - 1):
            end -= 1
        footers = list(range(end, len(self._rows)))
        return [0, *footers] if self.has_sums(0, slice(1, end), _SURE) else footers

    def has_sums(self, row: int, data: slice, bar: float, statistic: str = "sum") -> bool:
        """In most of its numbers or, on much stronger evidence, in some."""
        chances = self._chances(statistic, row, data)
        if 2 * len(chances) > self._n_numbers(row):
            return math.prod(chances) < bar
        return math.prod(chances) < bar * _UNLIKELY and self._is_labelled(row)

    def _end_of_data(self) -> int:
        """Sums or means end the data, with whatever stands beside them: a count, a maximum, a note."""
        for row in range(1, len(self._rows)):
            if not self._must_be_sure and self._starts_summary(row):
                return row
            for end in range(row, 0, -1):
                if self.has_sums(row, slice(end), _SURE):
                    return end
        return len(self._rows)

    def _starts_summary(self, row: int) -> bool:
        """It is likely the sums or the means. Each later row has a label, and few are as full as data."""
        means = self._chances("mean", row, slice(row))
        has_means = len(means) == self._n_numbers(row) and math.prod(means) < _UNLIKELY
        return (
            (self.has_sums(row, slice(row), _UNLIKELY) or (has_means and self._is_labelled(row)))
            and all(map(self._is_labelled, range(row + 1, len(self._rows))))
            and len(list(filter(all, self._rows[row + 1 :]))) <= _OTHER_STATISTICS
        )

    def _is_note(self, row: int) -> bool:
        first, *others = self._rows[row]
        if not any(others) and _ROW_COUNT.fullmatch(first):
            return True
        if self._must_be_sure:
            return False
        is_sentence = len(others) > 1 and not any(others) and " " in first
        # The table may be tiny, or filtered after it was summed. Total is also a company, whose row is full.
        adds_up = self._chances("sum", row, slice(row)) or self._chances("mean", row, slice(row))
        is_total = _TOTAL.fullmatch(first) and (adds_up or not all(others))
        return bool(is_sentence or is_total) and self._is_unique(0, first)

    def _chances(self, statistic: str, row: int, data: slice) -> list[float]:
        """One for each column that agrees, in either format."""
        chances = [(numbers.column, numbers.chance(statistic, row, data)) for numbers in self._numbers]
        return list({column: chance for column, chance in chances if chance is not None}.values())

    def _n_numbers(self, row: int) -> int:
        return sum(1 for column in self._columns if _NUMBER.fullmatch(self._rows[row][column]))

    def _is_labelled(self, row: int) -> bool:
        """Whether its first cell that is no number is empty, or a word that no other row has."""
        for column, cell in enumerate(self._rows[row]):
            if not _NUMBER.fullmatch(cell):
                return not cell or self._is_unique(column, cell)
        return False

    def _is_unique(self, column: int, cell: str) -> bool:
        context = {"table": self._table, "key": self._keys[column], "cell": cell}
        return bool(self._engine.records("files/is_unique.sql", **context)[0][0])
