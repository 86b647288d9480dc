"""Where a file's table is: its delimiter, its header, and any title above that."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import IO, Any

from sqltree.errors import SqlTreeError, listing, unknown
from sqltree.sources.files.folders import partition_values
from sqltree.sources.files.headers import check_is_header, find_header
from sqltree.sources.files.options import ROWS_TO_JUDGE, File

SPREADSHEET = re.compile(r"\.(xlsx|xlsm|xls|ods)$", re.IGNORECASE)

_BYTES_TO_JUDGE = 16 * 2**20
_LINES_TO_JUDGE = 5_000
_RULER = re.compile(r"[-+=:|\s]*[-=]{2}[-+=:|\s]*|-(\W-)+\s*")  # under a header, as sqlcmd and psql draw it


@dataclass(frozen=True)
class Layout:
    """A UTF-8 file whose first row is the header, and whose rows are of one width."""

    path: str
    delimiter: str
    names: list[str]  # empty where the header has none
    notices: list[str]
    partition: dict[str, str | None]  # the further columns that its folders' names give


def lay_out(name: str, file: File, spare: Path, known_names: Collection[str], is_part: bool) -> Layout:
    """A file that is not of that form is copied to `spare`. A row with one of `known_names` is a header."""
    notices: list[str] = []
    path, delimiter, encoding = name, file.delimiter, file.encoding
    if SPREADSHEET.search(name):
        _copy_sheet(name, file.sheet, sheet_copy := spare.with_suffix(".sheet"), notices)
        path, delimiter, encoding = str(sheet_copy), "\t", "utf-8"
    start, end = _both_ends(path)
    encoding = encoding or (
        "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    )
    with io.TextIOWrapper(_opened(path), encoding, newline="") as source:
        lines = source.readlines(_BYTES_TO_JUDGE)[:_LINES_TO_JUDGE]
    lines[:1] = [line.lstrip("\ufeff") for line in lines[:1]]
    if any("\0" in line for line in lines):
        raise SqlTreeError(
            f"{name!r} is not text, or is UTF-16 without a mark: then pass --encoding utf-16-le."
        )
    delimiter = delimiter or max(",;\t|", key=lambda candidate: _regularity(_rows(lines, candidate)[0]))
    rows, first_lines = _rows(lines, delimiter)
    if not any(any(row) for row in rows):
        raise SqlTreeError(f"{name!r} is empty.")

    if file.header_row == 0:
        names, n_skipped = [f"column{i + 1}" for i in range(max(map(len, rows)))], 0
    else:
        header = min(file.header_row, len(rows)) - 1 if file.header_row else find_header(rows)
        names, n_skipped = (
            [" ".join(cell.splitlines()) for cell in rows[header]] or [""],
            first_lines[header + 1],
        )
        if n_skipped < len(lines) and _RULER.fullmatch(lines[n_skipped].replace(delimiter, " ")):
            n_skipped += 1
        if not file.header_row and not any(cell.casefold() in known_names for cell in names):
            check_is_header(name, rows, header)
        if not file.header_row and any(any(row) for row in rows[:header]):
            notices.append(
                f"Took row {header + 1} of {name!r} for its header. For another, pass --header-row."
            )

    seen = filter(None, [*start.splitlines(), *end.splitlines()[1:]])
    is_regular = (
        (n_skipped, encoding) == (1, "utf-8")
        and all(len(row) in (0, len(names)) for row in rows)
        and min(map(bytes.count, seen, repeat(delimiter.encode()))) >= len(names) - 1
        and (b"\r" not in start or start.count(b"\r") == start.count(b"\n"))
    )
    if not is_regular:
        # Spaces before a quote would make it part of the cell. Otherwise they are the cell's own.
        pads_quotes = re.search(f'(^|{re.escape(delimiter)}) +"', "".join(lines), re.MULTILINE)
        with io.TextIOWrapper(_opened(path), encoding, newline="") as source:
            body = (line.lstrip("\ufeff") for line in islice(source, n_skipped, None))
            reader = csv.reader(
                body,
                delimiter=delimiter,
                skipinitialspace=bool(pads_quotes) and delimiter != " ",
                strict=True,
            )
            _copy_regular(name, reader, n_skipped, names, spare)
    partition = partition_values(name) if is_part else {}
    own = {cell.casefold() for cell in names}
    partition = {column: value for column, value in partition.items() if column.casefold() not in own}
    return Layout(path if is_regular else str(spare), delimiter, names, notices, partition)


def _both_ends(path: str) -> tuple[bytes, bytes]:
    """Whole lines from the start and, of a longer file that is not compressed, the last bytes."""
    with _opened(path) as raw:
        start = raw.read(_BYTES_TO_JUDGE)
        if not raw.read(1):
            return start, b""
        if not isinstance(raw, gzip.GzipFile):
            raw.seek(-_BYTES_TO_JUDGE // 1000, io.SEEK_END)
        return start[: start.rfind(b"\n") + 1], b"" if isinstance(raw, gzip.GzipFile) else raw.read()


def _copy_regular(name: str, reader: Any, skipped: int, names: list[str], copy: Path) -> None:
    """Short rows are filled here, since DuckDB's own filling hides a quote that is never closed."""
    with copy.open("w", encoding="utf-8", newline="") as text:
        writer, width, last = csv.writer(text, delimiter=reader.dialect.delimiter), len(names), 0
        writer.writerow(names)
        try:
            for row in reader:
                if len(row) > width and "".join(row[width:]).strip():
                    raise csv.Error("it has more cells than the header")
                if row or width == 1:  # an empty line is a row only where there is one column
                    writer.writerow(row if len(row) == width else (row + [""] * width)[:width])
                last = reader.line_num
        except csv.Error as error:
            fault = str(error).replace("unexpected end of data", "a quote is never closed")
            raise SqlTreeError(
                f"Cannot read line {skipped + last + 1:,} of {name!r}: {fault}. Mend it, or pass --delimiter "
                "or --header-row."
            ) from None


def _opened(path: str) -> IO[bytes]:
    return gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb")  # type: ignore[return-value]


def _copy_sheet(path: str, wanted: str | None, copy: Path, notices: list[str]) -> None:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        if wanted is not None and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names)
        names = book.sheet_names if wanted is None else [wanted]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = next((sheet for sheet in sheets if sheet.height), None)
    except CalamineError as error:
        raise SqlTreeError(f"Cannot read {path!r} as a spreadsheet: {error}.") from None
    if sheet and wanted is None and len(book.sheet_names) > 1:
        notices.append(
            f"Read the sheet {sheet.name!r} of {path!r}. To choose among {listing(book.sheet_names)}, "
            "pass --sheet."
        )
    with copy.open("w", encoding="utf-8", newline="") as text:
        # A spreadsheet holds every number as a double.
        csv.writer(text, delimiter="\t").writerows(
            [int(c) if isinstance(c, float) and c.is_integer() and abs(c) < 2**53 else c for c in row]
            for row in (sheet.iter_rows() if sheet else ())
        )


def _rows(lines: Sequence[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each starts."""
    reader, rows, first_lines = (
        csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "),
        [],
        [0],
    )
    try:
        for row in islice(reader, ROWS_TO_JUDGE):
            rows.append([cell.strip() for cell in row])
            first_lines.append(reader.line_num)
    except csv.Error:
        pass  # a cell too long for Python's reader; the rows before it will do
    return rows, first_lines


def _regularity(rows: Sequence[Sequence[str]]) -> tuple[bool, int, int]:
    """Whether most rows have one width above 1, how many have, and that width."""
    [(width, count)] = Counter(len(row) for row in rows if any(row)).most_common(1) or [(0, 0)]
    return width > 1, count, width
