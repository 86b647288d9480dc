"""Putting a tree to work on a table."""

import dataclasses
import os
from typing import Literal, TextIO

from sqltree.dialects.catalog import dialect_named
from sqltree.engines.connect import connect
from sqltree.errors import SqlTreeError
from sqltree.evaluation import evaluation, installation, verification, writing
from sqltree.evaluation.results import Evaluation
from sqltree.export.cases import Cases
from sqltree.files import check_replaceable, check_writable, replace_file
from sqltree.model.labels import label_note, with_label
from sqltree.pictures import report as pages
from sqltree.progress import tell
from sqltree.schema.roles import Names
from sqltree.schema.scoring_input import ScoringInput, open_for_scoring, snapshot
from sqltree.schema.unseen import check_values
from sqltree.sources.opening import open_source
from sqltree.tree import Tree


def evaluate(
    tree: Tree,
    source: object,
    *,
    con: object = None,
    weight: str | None = None,
    count: str | None = None,
    label: object = None,
    allow_unseen: bool = False,
) -> Evaluation:
    """The tree's accuracy on a table, and how its leaves have moved since training.

    A table without the target gives only the second. Gains and rates are for the class `label`, by
    default the tree's.
    """
    model = with_label(tree.model, label)
    with open_for_scoring(model, source, con) as scored:
        scored = snapshot(scored, [weight, count])
        unseen = check_values(scored, allow_unseen)
        found = evaluation.evaluate(scored, scored.rows(weight, count))
    tell(filter(None, [label_note(model)]))
    return dataclasses.replace(found, unseen=unseen)


def verify(
    tree: Tree, source: object, *, con: object = None, allow_unseen: bool = False
) -> verification.Verification:
    """Compare the exported SQL with `predict`, on the source's rows and on made-up ones. This reads rows."""
    with open_for_scoring(tree.model, source, con) as scored:
        unseen = check_values(scored, allow_unseen)
        return dataclasses.replace(verification.verify(scored), unseen=unseen)


def score(
    tree: Tree,
    source: object,
    into: str | os.PathLike[str] | TextIO,
    *,
    con: object = None,
    keep: Names = None,
    replace: bool = False,
    allow_unseen: bool = False,
) -> int:
    """Write the source's columns, or those in `keep`, with their scores, and return the number of rows.

    `into` is a table's name, the path of a .csv or .parquet file, or a stream to write CSV to.
    """
    format: str | None = "csv"  # None for a table
    if isinstance(into, str | os.PathLike) and writing.is_file(into):
        check_writable(into, unless=[source, con])
        format = writing.check_file(into, replace)
    elif isinstance(into, str):
        format = None
    output: Literal["text", "typed"] = "text" if format == "csv" else "typed"
    with open_for_scoring(tree.model, source, con, writes=not format, output=output) as scored:
        query = writing.scoring_query(scored, keep)
        check_values(scored, allow_unseen)
        if not isinstance(into, str | os.PathLike):
            return writing.write_stream(scored.engine, query, into)
        if format:
            return writing.write_file(scored, query, into, format)
        return writing.write_table(scored, query, os.fspath(into), replace)


def install(
    tree: Tree, name: str, *, con: object, source: str | None = None, replace: bool = False
) -> list[str]:
    """Put the tree in the database, as tables and functions whose names start with `name`.

    With `source`, a view scores that table too. Returns a line about each object made.
    """
    if not isinstance(name, str):
        raise SqlTreeError(f"name must be text, not {name!r}.")
    with connect(con, writes=True) as engine:
        scored = None if source is None else ScoringInput(engine, open_source(engine, source), tree.model)
        return installation.install(engine, tree.model, name, scored, replace)


def report(
    tree: Tree,
    path: str | os.PathLike[str] | None = None,
    *,
    source: object = None,
    con: object = None,
    dialect: str = "duckdb",
    label: object = None,
    allow_unseen: bool = False,
) -> str:
    """One self-contained HTML page, also written to `path` if given. With `source`, it has an evaluation."""
    if path is not None:
        check_replaceable(path, "report", pages.MARK)
    found = (
        None if source is None else evaluate(tree, source, con=con, label=label, allow_unseen=allow_unseen)
    )
    page = pages.report(Cases(with_label(tree.model, label), dialect_named(dialect)), found)
    if path is not None:
        replace_file(path, page.encode())
    return page
