"""Data frames, in the form that DuckDB can scan."""

import glob
import re
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from sqltree.errors import SqlTreeError, listing


@dataclass(frozen=True)
class Scannable:
    rows: object
    # The columns that it declares to be categories, each with its order, or an empty one.
    categories: dict[str, Sequence[object]] = field(default_factory=dict)
    has_mixed_objects: bool = False  # Python objects whose type a sample may not show
    is_stream: bool = False  # it can be read only once
    files: tuple[str, ...] = ()  # that it reads when it is scanned


def scannable(source: Any, is_passed_on: Callable[[str], bool]) -> Scannable:
    """A column that is only to be passed on becomes text if DuckDB would round it."""
    library = type(source).__module__.partition(".")[0]
    if isinstance(source, Mapping) or not (
        library in ("pandas", "polars", "pyarrow", "duckdb") or hasattr(source, "__arrow_c_stream__")
    ):
        raise SqlTreeError(
            f"Cannot read a {type(source).__name__}. The source is a table's name, a SELECT, the path of a "
            "CSV or Parquet file, a DuckDB relation, or a pandas, Polars or Arrow frame."
        )
    if library == "duckdb" or not hasattr(source, "__len__"):
        return Scannable(source, is_stream=library not in ("duckdb", "polars"), files=_lazy_files(source))
    names = list(map(str, getattr(source, "column_names", getattr(source, "columns", ()))))
    counts = Counter(name.lower() for name in names)
    if alike := [name for name in names if counts[name.lower()] > 1]:
        raise SqlTreeError(f"SQL cannot tell the columns {listing(alike)} apart. Rename all but one.")
    if library == "pyarrow" and names:
        encoded = [column.name for column in source.schema if hasattr(column.type, "index_type")]
        return Scannable(source, dict.fromkeys(encoded, ()))
    return _from_pandas(source, is_passed_on) if library == "pandas" and names else Scannable(source)


def _from_pandas(frame: Any, is_passed_on: Callable[[str], bool]) -> Scannable:
    """Intervals and periods, which SQL lacks, become text."""
    frame, categories = frame.copy(deep=False), dict[str, Sequence[object]]()
    for name, dtype in frame.dtypes.items():
        if dtype.name.startswith("Sparse"):
            frame[name] = frame[name].sparse.to_dense()
        elif _is_span(dtype):
            frame[name] = frame[name].astype("category").cat.as_ordered()
        elif is_passed_on(str(name)) and _is_too_fine(frame[name]):
            frame[name] = frame[name].map(str, na_action="ignore")
        if frame[name].dtype.name == "category":
            if _is_span(frame[name].cat.categories.dtype):
                frame[name] = frame[name].cat.rename_categories(str)
            categories[str(name)] = list(frame[name].cat.categories) if frame[name].cat.ordered else []
    infer_dtype = sys.modules["pandas"].api.types.infer_dtype
    objects = {infer_dtype(frame[name]) for name, dtype in frame.dtypes.items() if dtype.name == "object"}
    return Scannable(frame, categories, has_mixed_objects=bool(objects - {"string", "boolean", "empty"}))


def _lazy_files(source: Any) -> tuple[str, ...]:
    """Of a Polars LazyFrame, which tells them only in its plan, or of an Arrow dataset."""
    if type(source).__name__ == "LazyFrame":
        scans = re.findall(r"SCAN \[(.*)\]", source.explain())
        return tuple(glob.escape(path) for scan in scans for path in scan.split(", "))
    return tuple(map(glob.escape, source.files)) if type(source).__name__ == "FileSystemDataset" else ()


def _is_too_fine(column: Any) -> bool:
    """DuckDB has no nanoseconds in a duration or a time with a zone, and up to 38 digits in a decimal."""
    if column.dtype.name == "timedelta64[ns]":
        return bool(column.dt.nanoseconds.any())
    if column.dtype.name.startswith("datetime64[ns, "):
        return bool(column.dt.nanosecond.any())
    if column.dtype.name != "object":
        return False
    decimals = [value for value in column if isinstance(value, Decimal) and value.is_finite()]
    whole_digits = max([0, *(value.adjusted() + 1 for value in decimals)])
    places = max([0, *(-int(value.as_tuple().exponent) for value in decimals)])
    return whole_digits + places > 38


def _is_span(dtype: Any) -> bool:
    return bool(dtype.name.startswith(("interval", "period")))
