"""Where a file's table is: its delimiter, its header, and any title above that.

DuckDB's sniffer is not used. It splits `a;b` over `1,5;2,5` at the commas, takes a title padded with commas
for the header, and finds one column in a file that ends with a note.
"""

import codecs
import csv
import gzip
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from sqltree.errors import SqlTreeError
from sqltree.sources.files.headers import check_is_header, find_header
from sqltree.sources.files.options import ROWS_TO_JUDGE, File
from sqltree.sources.files.sheets import copy_sheet

_SPREADSHEET = re.compile(r"\.(xlsx|xlsm|xls|ods)$", re.IGNORECASE)
_RULER = re.compile(r"[-+=:|\s]*[-=]{2}[-+=:|\s]*|-(\W-)+\s*")  # under a header, as sqlcmd and psql draw it
_FIRST_BYTES, _LAST_BYTES = 2**24, 2**14
_LINES_TO_JUDGE = 5_000


@dataclass(frozen=True)
class Layout:
    """How read_csv is to read a file, or a copy of it."""

    path: str
    delimiter: str
    n_skipped: int  # the lines above the data
    header: list[str]
    notices: list[str]


def lay_out(name: str, file: File, spare: Path, known_names: Collection[str]) -> Layout:
    """A file that DuckDB would refuse or misread is copied to `spare`. `known_names` mark a header."""
    path, delimiter, encoding, notices = name, file.delimiter, file.encoding, []
    if _SPREADSHEET.search(name):
        path, delimiter, encoding = f"{spare}.sheet", "\t", "utf-8"
        notices = copy_sheet(name, file.sheet, Path(path))
    with _open_text(path, encoding) as text:
        lines = text.readlines(_FIRST_BYTES)
        is_plain_text = text.encoding.startswith("utf-8") and isinstance(text.newlines, str)
    if any("\0" in line for line in lines[:_LINES_TO_JUDGE]):
        raise SqlTreeError(
            f"{name!r} is not text, or is UTF-16 without a mark: then pass --encoding utf-16-le."
        )
    lines[:1] = [line.lstrip("\ufeff") for line in lines[:1]]
    delimiter = delimiter or max(",;\t|", key=lambda candidate: _regularity(_rows(lines, candidate)[0]))
    rows, last_lines = _rows(lines, delimiter)
    if not any(map(any, rows)):
        raise SqlTreeError(f"{name!r} is empty.")

    if file.header_row is None:
        index = find_header(rows)
        if not any(cell.casefold() in known_names for cell in rows[index]):
            check_is_header(name, rows, index)
        if any(map(any, rows[:index])):
            notices += [f"Took row {index + 1} of {name!r} for its header. For another, pass --header-row."]
    else:
        index = min(file.header_row, len(rows)) - 1
    if file.header_row == 0:
        header, n_skipped = [f"column{i + 1}" for i in range(max(map(len, rows)))], 0
    else:
        header, n_skipped = [" ".join(cell.splitlines()) for cell in rows[index]] or [""], last_lines[index]
        if n_skipped < len(lines) and _RULER.fullmatch(lines[n_skipped].replace(delimiter, " ")):
            n_skipped += 1

    layout = Layout(path, delimiter, n_skipped, header, notices)
    is_rectangular = all(len(row) in (0, len(header)) for row in rows[index + 1 :])
    if is_plain_text and is_rectangular and _suits_duckdb(layout, lines):
        return layout
    _rewrite(name, layout, encoding, lines, spare)
    return Layout(str(spare), delimiter, 1, header, notices)


def _open_text(path: str, encoding: str | None) -> TextIO:
    opener = gzip.open if path.lower().endswith(".gz") else open
    with opener(path, "rb") as raw:
        is_utf16 = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return opener(path, "rt", encoding=encoding or ("utf-16" if is_utf16 else "utf-8"), newline="")


def _rows(lines: Sequence[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of the line on which each ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, last_lines = [], []
    with suppress(csv.Error):  # a cell too long for Python's reader; the rows before it will do
        for row in islice(reader, ROWS_TO_JUDGE):
            rows.append([cell.strip() for cell in row])
            last_lines.append(reader.line_num)
    return rows, last_lines


def _regularity(rows: Sequence[Sequence[str]]) -> tuple[bool, int, int]:
    """Whether most rows have one width above 1, how many have, and that width."""
    [(width, count)] = Counter(len(row) for row in rows if any(row)).most_common(1) or [(0, 0)]
    return width > 1, count, width


def _suits_duckdb(layout: Layout, lines: list[str]) -> bool:
    """Judged beforehand, since an error would abort the transaction."""
    titles, body = lines[: layout.n_skipped][:-1], lines[layout.n_skipped :]
    if '"' in "".join(titles):  # to skip `"Sales" report`, DuckDB skips the whole file
        return False
    if re.search(f'{re.escape(layout.delimiter)}  +"', "".join(body[:_LINES_TO_JUDGE])):
        return False  # after two spaces, DuckDB takes a quote for part of the cell
    if not layout.path.lower().endswith(".gz") and os.path.getsize(layout.path) > _FIRST_BYTES:
        with open(layout.path, "rb") as raw:
            raw.seek(-_LAST_BYTES, os.SEEK_END)
            body += [line.decode(errors="replace") for line in raw.readlines()[1:]]
    n_delimiters = len(layout.header) - 1
    return not any(line.count(layout.delimiter) < n_delimiters and line.strip("\r\n") for line in body)


def _rewrite(name: str, layout: Layout, encoding: str | None, lines: Sequence[str], copy: Path) -> None:
    """Write the data as UTF-8, with one kind of line end, in rows of one width.

    DuckDB's null_padding would hide a quote that is never closed, and strict_mode = false drop extra cells.
    """
    delimiter, width, line_number = layout.delimiter, len(layout.header), layout.n_skipped + 1
    # Spaces before a quote would make it part of the cell. Otherwise they are the cell's own.
    padded_quote = re.compile(f'(^|{re.escape(delimiter)}) +"')
    pads_quotes = delimiter != " " and any(map(padded_quote.search, lines[:_LINES_TO_JUDGE]))
    with _open_text(layout.path, encoding) as text, copy.open("w", encoding="utf-8", newline="") as output:
        body = (line.lstrip("\ufeff") for line in islice(text, layout.n_skipped, None))
        reader = csv.reader(body, delimiter=delimiter, skipinitialspace=pads_quotes, strict=True)
        writer = csv.writer(output, delimiter=delimiter)
        writer.writerow(layout.header)  # DuckDB takes the first line end, even in quotes, for the file's
        try:
            for row in reader:
                if "".join(row[width:]).strip():
                    raise csv.Error("it has more cells than the header")
                if row or width == 1:  # an empty line is a row only where there is one column
                    writer.writerow(row[:width] + [""] * (width - len(row)))
                line_number = layout.n_skipped + reader.line_num + 1
        except csv.Error as error:
            fault = str(error).replace("unexpected end of data", "a quote is never closed")
            raise SqlTreeError(
                f"Cannot read line {line_number:,} of {name!r}: {fault}. Mend it, or pass --delimiter "
                "or --header-row."
            ) from None
