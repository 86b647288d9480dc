"""Python values and data frame columns in their stored form."""

import datetime as dt
import math
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from numbers import Number
from typing import Any

import numpy as np

from sqltree.arrays import Array, Bools, Ints
from sqltree.errors import SqlTreeError, unknown
from sqltree.model.columns import Column, Kind, Stored

MISSING, UNSEEN = -1, -2  # codes beside a column's levels

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}
_INFINITIES = ("nan", "infinity", "-infinity")
_UNITS = {0: "D", 6: "us", 9: "ns"}  # NumPy's, by scale
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_MICROSECOND = dt.timedelta(microseconds=1)


def to_stored(column: Column, value: Any) -> Stored | Fraction | None:
    """None for a missing value, and a Fraction for one that lies between two ticks."""
    is_spelled = column.kind is not Kind.TEXT and isinstance(value, str | Decimal)
    if _is_missing(value) or (is_spelled and str(value).lower() in _INFINITIES):
        return None
    try:
        match column.kind:
            case Kind.TEXT:
                return _unpadded(column, str(value))
            case Kind.BOOLEAN:
                return _BOOLEANS[str(value).lower()]
            case Kind.FLOAT:
                return float(value) if math.isfinite(float(value)) else None
            case Kind.INTEGER | Kind.DECIMAL:
                # Through text, so that the double nearest 0.1 counts as the decimal 0.1.
                ticks = Fraction(str(value)) * 10**column.scale
            case Kind.DATE:
                ticks = _since_1970(column, value) / 86_400
            case Kind.TIME | Kind.DURATION:
                ticks = _elapsed(value) * 10**column.scale
            case _:
                ticks = _since_1970(column, value) * 10**column.scale
    except KeyError, TypeError, ValueError:
        raise SqlTreeError(
            f"Column {column.name!r} holds {column.kind} values, and {value!r} is not one."
        ) from None
    return int(ticks) if ticks.denominator == 1 else ticks


def level_code(column: Column, label: object, what: str) -> int:
    """The position among the column's levels of a label that the user wrote."""
    try:
        return column.levels.index(to_stored(column, label))
    except SqlTreeError, ValueError:
        raise unknown(what, label, map(column.spell, column.levels)) from None


def exceeds(values: Array, threshold: float) -> Bools:
    """Of stored values. NumPy would make a double of a whole number, which may be too large for one."""
    if values.dtype.kind == "f" and abs(threshold) > sys.float_info.max:
        return np.full(len(values), threshold < 0)
    return np.asarray(values > threshold)


def native_array(column: Column, values: Sequence[Stored]) -> Array:
    natives = [column.native(value) for value in values]
    # NumPy's own strings lose trailing NULs, and its mixed-size integers become doubles.
    is_plain = all(isinstance(v, float) or (isinstance(v, int) and abs(v) < 2**63) for v in natives)
    return np.array(natives, dtype=None if is_plain else object)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, np.datetime64) and _is_infinite(value):
        return True
    # pandas.NA refuses to be compared; NaN and NaT differ from themselves.
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _unpadded(column: Column, text: str) -> str | None:
    if column.padding == "around":
        return text.strip(" ") or None
    return text.rstrip(" ") if column.padding == "after" else text


def _since_1970(column: Column, moment: Any) -> Fraction:
    """In seconds. NumPy's own times cannot hold a zone, and are in UTC where the column has one."""
    if isinstance(moment, np.datetime64):
        whole = moment.astype("M8[s]")
        return int(whole.astype(np.int64)) + _elapsed(moment - whole)
    nanoseconds = getattr(moment, "nanosecond", 0)
    if not isinstance(moment, dt.datetime):
        moment = dt.datetime.fromisoformat(str(moment))
    if (moment.tzinfo is not None) != (column.kind is Kind.TIMESTAMPTZ):
        had, has = ("no", "one") if moment.tzinfo else ("a", "none")
        raise SqlTreeError(
            f"Column {column.name!r} had {had} time zone in training, and {str(moment)!r} has {has}. "
            "Convert it, as by pandas' tz_convert and tz_localize."
        )
    plain = dt.datetime.combine(moment.date(), moment.timetz(), moment.tzinfo or dt.UTC)
    return Fraction((plain - _EPOCH) // _MICROSECOND * 1000 + nanoseconds, 10**9)


def _elapsed(span: Any) -> Fraction:
    """The seconds in a duration, or in a time of day, which may be 24:00:00."""
    if isinstance(span, np.timedelta64):
        whole, rest = divmod(span, np.timedelta64(1, "s"))
        return int(whole) + Fraction(int(rest.astype("m8[ns]").astype(np.int64)), 10**9)
    if isinstance(span, dt.timedelta):
        nanoseconds = span.microseconds * 1000 + getattr(span, "nanoseconds", 0)
        return span.days * 86_400 + span.seconds + Fraction(nanoseconds, 10**9)
    if hasattr(span, "months"):  # Arrow's interval
        return Fraction((span.months * 30 + span.days) * 86_400 * 10**9 + span.nanoseconds, 10**9)
    hours, minutes, seconds, *_ = (*str(span).split(":"), "0")
    return int(hours) * 3600 + int(minutes) * 60 + Fraction(seconds)


class Frame:
    """A pandas, Polars or Arrow frame, a mapping of columns, or a list of records."""

    def __init__(self, data: Any) -> None:
        if isinstance(data, Sequence) and all(isinstance(record, Mapping) for record in data):
            names = dict.fromkeys(name for record in data for name in record)
            data = {name: [record.get(name) for record in data] for name in names}
        if isinstance(data, Mapping):
            names = dict.fromkeys(data)
            if not all(hasattr(v, "__len__") and not isinstance(v, str) for v in data.values()):
                raise SqlTreeError("Each column must be a list of values. For one row, pass [row].")
            lengths = {len(values) for values in data.values()}
            if len(lengths) > 1:
                raise SqlTreeError(f"The columns differ in length: {sorted(lengths)}.")
            self.n_rows = max(lengths, default=0)
        elif hasattr(data, "__len__") and hasattr(data, "columns") and not hasattr(data, "sql_query"):
            names = dict.fromkeys(getattr(data, "column_names", data.columns))
            self.n_rows = len(data)
        else:
            raise SqlTreeError(
                f"Cannot predict from a {type(data).__name__}. Pass a pandas, Polars or Arrow frame, a dict "
                "of columns or a list of dicts. To score in the database, use to_sql()."
            )
        self._data = data
        self._names = {str(name): name for name in names}
        self.codes, self.ordered = cache(self._codes), cache(self._ordered)

    def _codes(self, column: Column) -> Ints:
        """Each row's position among the column's levels, or MISSING or UNSEEN."""
        code_of: dict[object, int] = {level: code for code, level in enumerate(column.levels)}
        code_of[None] = MISSING
        places, values = _factorized(self.series(column))
        codes = np.array([code_of.get(to_stored(column, value), UNSEEN) for value in values], dtype=np.int64)
        if column.kind is Kind.TEXT:
            _check_text(column, [value for value, code in zip(values, codes, strict=True) if code == UNSEEN])
        return codes.take(places)

    def _ordered(self, column: Column) -> tuple[Array, Bools]:
        """Each row's stored value, and whether it is known."""
        series = self.series(column)
        array = np.asarray(series)
        if array.dtype.kind in "iuf" and (found := _plain_numbers(column, array)):
            values, known = found
        elif array.dtype.kind in "Mm" and (found := _plain_times(column, array)):
            values, known = found
            # NumPy has dropped any time zone, which one of the frame's own values will show.
            for row in np.flatnonzero(known)[:1].tolist():
                to_stored(column, as_list(series[row : row + 1])[0])
        else:
            stored = [to_stored(column, value) for value in as_list(series)]
            known = np.array([value is not None for value in stored], dtype=bool)
            values = np.array([value or 0 for value in stored], dtype=object)
        return values, known & ~np.ma.getmaskarray(series) if np.ma.isMaskedArray(series) else known

    def series(self, column: Column) -> Any:
        # SQL ignores letter case in names, so prediction does too.
        alike = [name for name in self._names if name.strip().casefold() == column.name.strip().casefold()]
        if column.name not in self._names and len(alike) != 1:
            raise unknown("column", column.name, self._names)
        return self._data[self._names[column.name if column.name in self._names else alike[0]]]


def _factorized(series: Any) -> tuple[Ints, list[Any]]:
    """Each row's place among the distinct values, and those."""
    if hasattr(series, "factorize"):
        places, distinct = series.factorize(use_na_sentinel=False)
        return places, as_list(distinct)
    if hasattr(series, "combine_chunks") and str(series.type).endswith("string"):  # Arrow
        encoded = series.combine_chunks().dictionary_encode(null_encoding="encode")
        return np.asarray(encoded.indices), as_list(encoded.dictionary)
    if hasattr(series, "replace_strict") and str(series.dtype) == "String":  # Polars
        distinct = series.unique()
        return np.asarray(series.replace_strict(distinct, range(len(distinct)))), as_list(distinct)
    values = as_list(series)
    place_of = {value: place for place, value in enumerate(set(values))}
    return np.fromiter(map(place_of.__getitem__, values), np.int64, len(values)), list(place_of)


def _check_text(column: Column, values: Sequence[object]) -> None:
    """A frame's reader may have made 7.0 of "007", which would pass for a new category."""
    for value in values:
        if isinstance(value, Number | np.bool_):
            raise SqlTreeError(
                f"Column {column.name!r} held text values in training, and now has {value!r}. "
                "Read it as text."
            )


def as_list(series: Any) -> list[Any]:
    if isinstance(series, np.ndarray) and series.dtype.kind in "Mm":
        return [None if value is np.ma.masked else value for value in series]
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(series, method):
            return list(getattr(series, method)())
    return list(series)


def _plain_numbers(column: Column, array: Array) -> tuple[Array, Bools] | None:
    known = np.isfinite(array)
    if column.kind is Kind.FLOAT:
        return array.astype(np.float64, copy=False), known
    # Frames turn integers with NULLs into doubles, which is exact only so far.
    if column.kind is Kind.INTEGER and (array.dtype.kind != "f" or np.all(np.abs(array[known]) < 2**53)):
        return (array.astype(np.float64) if array.dtype.kind == "f" else array), known
    return None


def _plain_times(column: Column, array: Array) -> tuple[Array, Bools] | None:
    kinds = (Kind.DURATION,) if array.dtype.kind == "m" else (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
    if column.kind not in kinds:
        return None
    known = ~np.isnat(array) & ~_is_infinite(array)
    array = np.where(known, array, np.zeros(1, array.dtype))
    ticks = array.astype(f"{array.dtype.kind}8[{_UNITS[column.scale]}]")
    # Rounding up keeps a finer value on its side of every `<= tick`.
    return ticks.astype(np.int64) + (ticks.astype(array.dtype) < array), known


def _is_infinite(times: Any) -> Any:
    """DuckDB hands over infinite dates and times as the largest integer of their width."""
    largest = 2**31 - 1 if times.dtype == "M8[D]" else 2**63 - 1
    return np.abs(times.astype(np.int64)) == largest
