"""What a user may have to say about a file."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from sqltree.errors import SqlTreeError, check_choice, check_number
from sqltree.model.columns import Column

ROWS_TO_JUDGE = 200  # a file's first, among which its header must be


@dataclass(frozen=True)
class File:
    """A CSV file or spreadsheet, for when its contents do not settle how to read it.

    delimiter: the character between cells.
    decimal: "." or ",".
    dates: "dmy" or "mdy", for dates such as 01/02/2024.
    na: text that means a missing value, in every column.
    encoding: a Python codec's name. The default is UTF-8, or UTF-16 if the file has its mark.
    header_row: the row that holds the names, from 1. With 0 there is none, and they are column1 and so on.
    sheet: the name of a spreadsheet's sheet. The default is the first with anything in it.
    """

    path: str | os.PathLike[str]
    _: KW_ONLY
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    na: str | Sequence[str] = ()
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        check_choice("decimal mark", self.decimal or ".", (".", ","))
        check_choice("order of dates", self.dates or "dmy", ("dmy", "mdy"))
        check_number("header_row", self.header_row, 0, ROWS_TO_JUDGE, whole=True)
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise SqlTreeError(f"The delimiter must be one character, and no quote, not {self.delimiter!r}.")
        try:
            codecs.encode("", self.encoding or "utf-8").decode(self.encoding or "utf-8")
        except LookupError, AttributeError, TypeError:
            raise SqlTreeError(f"There is no encoding {self.encoding!r}.") from None

    def __fspath__(self) -> str:
        return os.fspath(self.path)


@dataclass(frozen=True)
class Expected:
    """How to read a file: these columns as they are here, where they can be."""

    columns: Sequence[Column] = ()
    # To pass every row and value on to an output that holds only "text", or that is "typed".
    output: Literal["text", "typed"] | None = None


ANYTHING = Expected()
