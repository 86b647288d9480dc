"""Columns that only name the rows. In a sorted table they predict well, and on new rows they mean nothing."""

import re
from collections.abc import Mapping, Sequence

from sqltree.engines.engine import Engine
from sqltree.model.columns import Column, Kind
from sqltree.schema.profile import ESTIMATE_ERROR, Profile, Rows, by_column, count_distinct
from sqltree.schema.roles import Roles

_LEAST_VALUES = 100
_LEAST_DOUBLES = 1_000  # their type says that they are measurements
_DISTINCT_SHARE_OF_TEXT = 0.95
_REPEATS_EXPECTED = 7  # so that chance leaves none less than once in a thousand times
_MOST_COPIES = 10  # of each value, on average, in a column that is named as an identifier
_FIRST_ROWS = 5_000
# With the names that pandas, R and our own reader give to a frame's index.
_NAME = re.compile(
    r"(?i:(^|[_ .])(id|key|no|nr|num|number|row[_ ]?(id|num|number|names?))|^(index|unnamed: 0|column1))$"
    r"|[a-z](I[Dd]|No|Number)$"
)


def find_identifiers(
    engine: Engine, rows: Rows, roles: Roles, profiles: Mapping[str, Profile], n_rows: int
) -> set[str]:
    columns = [column for column in roles.candidates if column.name not in roles.named]
    if n_rows >= _LEAST_VALUES:
        filled = [column for column in columns if profiles[column.name].known >= _LEAST_VALUES]
        return _among_many_rows(engine, rows, filled, profiles)
    targets = [roles.target] if roles.count and roles.target else []
    is_cross_table = any(2 * n <= n_rows for n in count_distinct(engine, rows, targets).values())
    return _among_few_rows(engine, rows, columns, profiles, n_rows, is_cross_table)


def _among_few_rows(
    engine: Engine,
    rows: Rows,
    columns: Sequence[Column],
    profiles: Mapping[str, Profile],
    n_rows: int,
    is_cross_table: bool,
) -> set[str]:
    """Any column may be distinct by chance, so it must also be named as an id, or number a cross table."""
    texts = [c for c in columns if c.kind is Kind.TEXT and _NAME.search(c.name)]
    numbers = [c for c in columns if c.kind.is_number]
    numbering = [c for c in numbers if is_cross_table and _spans_row_numbers(c, profiles[c.name])]
    numbers = [c for c in numbers if _NAME.search(c.name) or c in numbering]
    distinct = count_distinct(engine, rows, texts)
    distinct |= {name: n_whole for name, (_, n_whole) in _count_whole(engine, rows, numbers).items()}
    return {name for name, n in distinct.items() if n == n_rows}


def _among_many_rows(
    engine: Engine, rows: Rows, columns: Sequence[Column], profiles: Mapping[str, Profile]
) -> set[str]:
    """Text that rarely repeats; whole numbers that never do, though chance would; and those named as ids."""
    texts = [c for c in columns if c.kind is Kind.TEXT and _may_be_distinct(profiles[c.name])]
    numbers = [c for c in columns if c.kind.is_number and _has_whole_ends(c, profiles[c.name])]
    named = [c for c in numbers if _NAME.search(c.name)]
    dense = [c for c in numbers if c not in named and _chance_would_repeat(c, profiles[c.name])]

    distinct = count_distinct(engine, rows, texts)
    found = {name for name, n in distinct.items() if n > _DISTINCT_SHARE_OF_TEXT * profiles[name].known}
    for name, (known, n_whole) in _count_whole(engine, rows, named).items():
        if n_whole >= max(_LEAST_VALUES, known / _MOST_COPIES):
            found.add(name)
    # Any repeat among the first rows spares a count of them all.
    for limit in (_FIRST_ROWS, None):
        counts = _count_whole(engine, rows, dense, limit)
        dense = [column for column in dense if counts[column.name][0] == counts[column.name][1]]
    return found | {column.name for column in dense}


def _spans_row_numbers(column: Column, found: Profile) -> bool:
    unit = 10**column.scale
    return found.least in (0, unit) and found.greatest - found.least == (found.known - 1) * unit


def _may_be_distinct(found: Profile) -> bool:
    return (found.about_distinct or 0) * ESTIMATE_ERROR > found.known


def _has_whole_ends(column: Column, found: Profile) -> bool:
    return bool(found.least % 10**column.scale == found.greatest % 10**column.scale == 0)


def _chance_would_repeat(column: Column, found: Profile) -> bool:
    """Values drawn evenly from the range are the least likely to."""
    if column.kind is Kind.FLOAT and found.known < _LEAST_DOUBLES:
        return False
    n_possible = (found.greatest - found.least) / 10**column.scale + 1
    return bool(found.known <= n_possible <= found.known**2 / 2 / _REPEATS_EXPECTED)


def _count_whole(
    engine: Engine, rows: Rows, columns: Sequence[Column], limit: int | None = None
) -> dict[str, Sequence[int]]:
    """By column: its known values, and how many distinct whole numbers they are."""
    found = by_column(engine, "source/whole_numbers.sql", columns, rows=rows, limit=limit)
    return {column.name: counts for column, counts in zip(columns, found, strict=True)}
