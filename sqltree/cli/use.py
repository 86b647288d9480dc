"""The commands that put a tree to work on a table."""

import dataclasses
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument

from sqltree.cli import flags
from sqltree.cli.flags import flag
from sqltree.errors import SqlTreeError
from sqltree.export.wording import name_of
lazy from sqltree import use


@flags.reads_files
def score(
    model: flags.Model,
    source: flags.Source,
    db: flags.Database = None,
    into: Annotated[
        str | None,
        flag("A table, or a .csv or .parquet file. Default: CSV on stdout.", "--into", "-o", metavar="NAME"),
    ] = None,
    keep: flags.Keep = None,
    replace: flags.Replace = False,
    allow_unseen: flags.AllowUnseen = False,
    show_sql: flags.ShowSql = False,
) -> None:
    """Add the prediction, the probabilities and the leaf to a table's rows."""
    tree, destination, kept = flags.model(model, db), into or sys.stdout, flags.items(keep)
    n_rows = use.score(
        tree, source, destination, con=db, keep=kept, replace=replace, allow_unseen=allow_unseen
    )
    if into:
        print(f"Wrote {n_rows:,} rows to {into}.", file=sys.stderr)


@flags.reads_files
def evaluate(
    model: flags.Model,
    source: flags.Source,
    db: flags.Database = None,
    weight: flags.Weight = None,
    count: flags.Count = None,
    label: flags.Label = None,
    allow_unseen: flags.AllowUnseen = False,
    json: Annotated[bool, flag("Print every figure in full, as JSON.", "--json")] = False,
    show_sql: flags.ShowSql = False,
) -> None:
    """Measure a tree on a table, and how its leaves or segments have moved since training."""
    tree = flags.model(model, db)
    found = use.evaluate(
        tree, source, con=db, weight=weight, count=count, label=label, allow_unseen=allow_unseen
    )
    figures = dataclasses.asdict(found) | {"stability": found.stability}
    print(msgspec.json.encode(_named(figures)).decode() if json else found)


@flags.reads_files
def verify(
    model: flags.Model,
    source: flags.Source,
    db: flags.Database = None,
    allow_unseen: flags.AllowUnseen = False,
    show_sql: flags.ShowSql = False,
) -> None:
    """Check that the exported SQL gives what predict gives. Fails if it does not."""
    found = use.verify(flags.model(model, db), source, con=db, allow_unseen=allow_unseen)
    if found.mismatches:
        raise SqlTreeError(str(found))
    print(found)


def install(
    model: Annotated[Path, Argument(help="A model file.")],
    db: Annotated[str, flag("A DuckDB file, or a postgresql:// or sc:// URL.", metavar="PATH|URL")],
    name: Annotated[str | None, flag("What the objects' names start with. Default: the file's name.")] = None,
    source: Annotated[str | None, flag("Make a view that scores this table.", metavar="TABLE")] = None,
    replace: flags.Replace = False,
    show_sql: flags.ShowSql = False,
) -> None:
    """Put a tree in the database, for use from a SQL console."""
    tree, name = flags.model(str(model), None), name or model.stem.replace(".", "_")
    print("\n".join(use.install(tree, name, con=db, source=source, replace=replace)))


@flags.reads_files
def report(
    model: flags.Model,
    output: Annotated[Path | None, flag("Default: stdout.", "-o", "--output", metavar="HTML")] = None,
    source: Annotated[str | None, flag("Add an evaluation on this table, query or file.")] = None,
    db: flags.Database = None,
    dialect: flags.DialectName = "duckdb",
    label: flags.Label = None,
    allow_unseen: flags.AllowUnseen = False,
) -> None:
    """Write one HTML page about a tree."""
    tree = flags.model(model, db)
    page = use.report(
        tree, output, source=source, con=db, dialect=dialect, label=label, allow_unseen=allow_unseen
    )
    if not output:
        print(page)


def _named(value: object) -> object:
    """JSON's keys must be text, and classes may be anything."""
    if isinstance(value, dict):
        return {name_of(key): _named(item) for key, item in value.items()}
    return list(map(_named, value)) if isinstance(value, tuple | list) else value
