"""Which of a file's first rows holds the columns' names, if any does.

DuckDB's sniffer takes `2021,2022,2023` for data, and a first row such as `big,red` for names.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from sqltree.errors import SqlTreeError

_NUMBER = re.compile(r"[-+]?[\d.,]+")
_VALUE = re.compile(r"(?i)[-+($€£]*\.?\d([-+\d.,:/ %)]|(?<=\d)[eTZ])*")  # a number, a date or a time
_PLAIN, _YEAR = re.compile(r"-?\d+\.?\d*"), re.compile(r"(19|20)\d\d")
_NO_VALUE = ("", "na", "n/a", "nan", "null", "none", "?", "-", ".")
_REPEATED_HEADERS = 0.1  # of the rows, at most
_LEAST_ROWS = 10  # to tell whether a text is one of a column's categories


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The first row that names most columns, unless it has gaps and a full row of names follows."""
    filled = [len(row) - row.count("") for row in rows]
    if len(rows[0]) == 2 and rows[0][1]:
        filled[0] = 2  # a frame's index has no name
    widest, second = sorted([*filled, 0], reverse=True)[:2]
    usual = second or widest
    first = next(index for index, n in enumerate(filled) if n > usual / 2)
    full = next(index for index, n in enumerate(filled) if n >= usual)
    has_numbers, *numbers_follow = (any(map(_NUMBER.fullmatch, row)) for row in rows[full : full + 4])
    return full if any(numbers_follow) and not has_numbers and full - first <= 10 else first


def check_is_header(name: str, rows: Sequence[Sequence[str]], header: int) -> None:
    """A first row that is like the others is probably data. Taken for names, it would be lost."""
    first = list(rows[header])
    body = [row for row in rows[header + 1 :] if len(row) == len(first)]
    if body.count(first) <= _REPEATED_HEADERS * len(body):
        body = [row for row in body if row != first]
    above_values, n_recurring, n_strange = [], 0, 0
    is_apart = True  # every number in the first row, from those under it
    for cell, *below in zip(first, *body, strict=True):
        below = [value for value in below if value.casefold() not in _NO_VALUE]
        if cell.casefold() in _NO_VALUE or not below:
            continue
        if len(list(filter(_VALUE.fullmatch, below))) > len(below) / 2:
            above_values.append(cell)
            is_apart &= _stands_apart(cell, below)
        elif cell in below:
            n_recurring += 1
        elif len(below) >= _LEAST_ROWS and 5 * len(set(below)) <= len(below):
            n_strange += 1
    if not all(map(_VALUE.fullmatch, above_values)) or _count_upwards(above_values):
        return
    if is_apart and len(above_values) > 1:
        return
    has_fraction = any(re.search(r"\d[.,]\d", cell) for cell in above_values)
    if has_fraction or (len(above_values) + n_recurring > n_strange and len(first) > 1):
        raise SqlTreeError(
            f"{name!r} seems to have no header: its row {header + 1}, with {', '.join(first[:4])}, is like "
            "the others. Pass --header-row 0 to call the columns column1 and so on, or --header-row "
            f"{header + 1} if those are their names (in Python, sqltree.File)."
        )


def _count_upwards(cells: Sequence[str]) -> bool:
    """As years do, or the numbers that pandas gives to columns."""
    are_whole = len(cells) >= 3 and all(cell.isdecimal() for cell in cells)
    return are_whole and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def _stands_apart(cell: str, below: Sequence[str]) -> bool:
    """As a year or a wavelength does from the measurements under it."""
    if _YEAR.fullmatch(cell):
        return not all(map(_YEAR.fullmatch, below))
    numbers = [float(value) for value in below if _PLAIN.fullmatch(value)]
    if len(numbers) < _LEAST_ROWS or not _PLAIN.fullmatch(cell):
        return False
    low, high = min(numbers), max(numbers)
    return low < high and not 2 * low - high <= float(cell) <= 2 * high - low
