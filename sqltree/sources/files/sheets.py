"""A spreadsheet as a file of text, to be read like any other."""

import csv
from pathlib import Path

lazy from python_calamine import CalamineError, CalamineWorkbook

from sqltree.errors import SqlTreeError, listing, unknown


def copy_sheet(path: str, wanted: str | None, copy: Path) -> list[str]:
    """Write the wanted sheet, or the first with anything in it, with tabs between cells. Returns notices."""
    try:
        book = CalamineWorkbook.from_path(path)
        if wanted is not None and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names)
        names = book.sheet_names if wanted is None else [wanted]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = next((sheet for sheet in sheets if sheet.height), None)
    except CalamineError as error:
        raise SqlTreeError(f"Cannot read {path!r} as a spreadsheet: {error}.") from None
    if not sheet:
        raise SqlTreeError(f"{path!r} is empty.")
    with copy.open("w", encoding="utf-8", newline="") as text:
        # A spreadsheet holds every number as a double.
        csv.writer(text, delimiter="\t").writerows(
            [int(c) if isinstance(c, float) and c.is_integer() and abs(c) < 2**53 else c for c in row]
            for row in sheet.iter_rows()
        )
    if len(names) == 1:
        return []
    return [f"Read the sheet {sheet.name!r} of {path!r}. To choose among {listing(names)}, pass --sheet."]
