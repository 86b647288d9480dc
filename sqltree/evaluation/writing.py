"""Scores written to a table or a file, whole or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TextIO

from sqltree.builder.traversal import routed
from sqltree.dialects.names import name_parts, quoted, relation
from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError, listing
from sqltree.export.statements import output_names, select
from sqltree.files import check_not_read, replacing
from sqltree.schema.roles import Names, find_columns
from sqltree.schema.scoring_input import ScoringInput
from sqltree.sources.files.writing import export

_WRITTEN = re.compile(r"\.(parquet$|csv(?=(\.gz)?$))", re.IGNORECASE)
_FILE = re.compile(r"\.(parquet|csv|tsv|txt|jsonl?|xlsx?|gz|zip)$", re.IGNORECASE)


def is_file(into: object) -> bool:
    if isinstance(into, str):
        return bool(_FILE.search(into)) or os.sep in into
    return isinstance(into, os.PathLike)


def scoring_query(scored: ScoringInput, keep: Names) -> str:
    source = scored.source
    if keep is None:
        check_no_old_scores(scored, "Name the columns to pass on with keep (--keep)")
    kept = list(source.columns) if keep is None else find_columns(source, "keep", keep)
    rows, place = routed(scored)
    return select(scored.cases, rows, kept, source.originals, place)


def check_no_old_scores(scored: ScoringInput, remedy: str) -> None:
    """Whoever asked for `prediction` would get the source's."""
    outputs = {name.casefold() for name in output_names(scored.cases, None)}
    if alike := [name for name in scored.source.columns if name.casefold() in outputs]:
        raise SqlTreeError(f"The source already has {listing(alike)}, as the scores would. {remedy}.")


def check_file(path: str | os.PathLike[str], replace: bool) -> str:
    """Returns the format that the name asks for."""
    if not (match := _WRITTEN.search(os.fspath(path))):
        raise SqlTreeError(
            f"Cannot write {os.fspath(path)!r}: its name must end in .csv, .csv.gz or .parquet."
        )
    if os.path.lexists(path) and not replace:
        raise SqlTreeError(f"{os.fspath(path)!r} exists. To replace it, pass replace=True or --replace.")
    return match[1].lower()


def write_file(scored: ScoringInput, query: str, path: str | os.PathLike[str], format: str) -> int:
    engine = scored.engine
    check_not_read(path, engine.files_read(scored.source))
    with replacing(path) as draft:
        return export(engine, query, str(draft), format)


def write_stream(engine: Engine, query: str, stream: TextIO) -> int:
    with tempfile.TemporaryDirectory(prefix="sqltree-") as folder:
        n_rows = export(engine, query, str(path := Path(folder, "scores.csv")), "csv")
        with path.open(encoding="utf-8", newline="") as file:
            shutil.copyfileobj(file, stream)
    return n_rows


def exists_error(name: Sequence[str]) -> SqlTreeError:
    return SqlTreeError(f"{'.'.join(name)!r} exists. To replace it, pass replace=True or --replace.")


def destination(
    engine: Engine, name: Sequence[str], replace: bool, source: Source | None
) -> Sequence[str] | None:
    """The full name of the table or view that writing to `name` would replace, if that is allowed."""
    existing = engine.locate(name)
    if existing and source and engine.reads_table(source, existing):
        raise SqlTreeError(f"Cannot write {'.'.join(name)!r}: the source reads it. Choose another name.")
    if existing and not replace:
        raise exists_error(existing)
    return existing


def write(
    engine: Engine,
    kind: Literal["TABLE", "VIEW"],
    name: Sequence[str],
    existing: Sequence[str] | None,
    query: str,
) -> None:
    if existing:
        engine.replace(kind, existing, query)
    else:
        engine.execute("scoring/create.sql", kind=kind, name=quoted(engine.dialect, name), query=query)


def write_table(scored: ScoringInput, query: str, name: str, replace: bool) -> int:
    engine, table = scored.engine, relation(scored.engine.dialect, name)
    existing = destination(engine, name_parts(name), replace, scored.source)
    write(engine, "TABLE", name_parts(name), existing, query)
    return int(engine.records("source/count.sql", source=table)[0][0])
