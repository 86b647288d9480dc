"""Flags that several commands share, and the small languages of their values."""

import csv
import functools
import logging
import os
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Argument, Option

from sqltree.dialects.catalog import DIALECTS
from sqltree.engines.engine import sql_log
from sqltree.errors import SqlTreeError
from sqltree.sources.files.options import File
from sqltree.tree import Tree, load


def flag(help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


def _show_sql(wanted: bool) -> None:
    if wanted:
        sql_log.addHandler(logging.StreamHandler())
        sql_log.setLevel(logging.DEBUG)


Source = Annotated[
    str, Argument(help="A table or view, a SELECT, or the path of a file or folder, or a glob.")
]
Model = Annotated[str, Argument(help="A model file or, with --db, the name of an installed model.")]
Database = Annotated[str | None, flag("A DuckDB file, or a postgresql:// or sc:// URL.", metavar="PATH|URL")]
DialectName = Annotated[str, Option("--dialect", help=f"The SQL's engine: {', '.join(DIALECTS)}.")]
ShowSql = Annotated[bool, Option("--show-sql", help="Print every statement run.", callback=_show_sql)]
Replace = Annotated[bool, flag("Replace what has that name already.", "--replace")]
Label = Annotated[str | None, flag("The class of interest.", metavar="CLASS")]
Weight = Annotated[str | None, flag("How much each row matters.", metavar="COLUMN")]
Count = Annotated[
    str | None, flag("How many cases each row of an aggregated table stands for.", metavar="COLUMN")
]
AllowUnseen = Annotated[
    bool, flag("Go on though training never saw most of a feature's values.", "--allow-unseen")
]
Keep = Annotated[list[str] | None, flag("Keep only these columns beside the scores.", metavar="A,B")]

_FILE_FLAGS = {
    "delimiter": Annotated[str | None, flag("CSV: the character between cells, or 'tab'.")],
    "decimal": Annotated[str | None, flag("CSV: the decimal mark, . or ,")],
    "dates": Annotated[str | None, flag("CSV: dmy or mdy, for dates such as 01/02/2024.")],
    "na": Annotated[list[str] | None, flag("CSV: text that means missing. Repeatable.")],
    "encoding": Annotated[
        str | None, flag("CSV: the encoding, if not UTF-8 or UTF-16, such as cp1252 or gbk.")
    ],
    "header_row": Annotated[int | None, flag("CSV: the row that holds the names, from 1; 0 if none does.")],
    "sheet": Annotated[str | None, flag("Spreadsheet: the sheet to read.")],
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags that say how to read its source. With any, it gets a `File`."""

    @functools.wraps(command)
    def run(source: str | None, **options: Any) -> None:
        given = {name: value for name in _FILE_FLAGS if (value := options.pop(name)) is not None}
        if given.get("delimiter") in ("tab", "\\t"):
            given["delimiter"] = "\t"
        command(source=File(source, **given) if source and given else source, **options)

    added = [Parameter(n, Parameter.KEYWORD_ONLY, default=None, annotation=a) for n, a in _FILE_FLAGS.items()]
    run.__signature__ = Signature([*signature(command).parameters.values(), *added])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | _FILE_FLAGS
    return run


def model(name: str, db: str | None) -> Tree:
    is_installed = db and not os.path.exists(name) and not name.lower().endswith(".json")
    return load(name, con=db if is_installed else None)


def items(values: list[str] | None) -> list[str] | None:
    """From a flag that may be repeated, and whose values are separated by commas and quoted as in CSV."""
    return values and [
        item for value in values for item in next(csv.reader([value], skipinitialspace=True), [])
    ]


def assignments(name: str, values: list[str], example: str) -> dict[str, float]:
    """From items such as `yes=0.3`."""
    try:
        return {key: float(number) for key, number in (item.rsplit("=", 1) for item in items(values) or [])}
    except ValueError:
        raise SqlTreeError(
            f"Cannot read {name} {','.join(values)!r}. Write it as in {name} {example}."
        ) from None


def orders(values: list[str] | None) -> dict[str, list[str]] | None:
    if values and not all("=" in value for value in values):
        raise SqlTreeError("Write --ordinal as a column and its values in order, as in --ordinal size=S,M,L.")
    return (
        {name: items([order]) or [] for name, order in (v.split("=", 1) for v in values)} if values else None
    )


def priors(values: list[str] | None) -> str | dict[str, float] | None:
    if values and len(values) == 1 and "=" not in values[0]:
        return values[0]
    return assignments("--priors", values, "no=0.7,yes=0.3") if values else None


def costs(values: list[str] | None) -> dict[tuple[str, ...], float] | None:
    if not values:
        return None
    given = {tuple(key.split(":")): cost for key, cost in assignments("--costs", values, "yes:no=5").items()}
    if any(len(pair) != 2 for pair in given):
        raise SqlTreeError("Write each cost as TRUE:PREDICTED=COST, as in --costs yes:no=5.")
    return given


def sample(text: str) -> int | str | None:
    if (digits := text.replace(",", "").replace("_", "")).isdecimal():
        return int(digits)
    return None if text.lower() == "none" else text.lower()
