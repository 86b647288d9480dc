"""What a source's text names, on any engine: a table, or a query."""

import re
from collections.abc import Sequence
from typing import Any

from sqltree.dialects.dialect import Dialect
from sqltree.dialects.names import name_parts, quoted
from sqltree.errors import SqlTreeError, unknown

# Rows that start with (database, schema, name, whether it is a table and not a view), in search order.
Catalog = Sequence[Sequence[Any]]

_QUERY = re.compile(r"\s*(--|/\*|\(|(select|with|from|values)[\s(*\"'])", re.IGNORECASE)


def is_query(source: str) -> bool:
    return bool(_QUERY.match(source))


def named(catalog: Catalog, parts: Sequence[str]) -> Catalog:
    """The entries that a name could mean, whatever its letter case."""
    wanted = [part.casefold() for part in parts]

    def ways(entry: Sequence[Any]) -> list[list[str]]:
        database, schema, name = (part.casefold() for part in entry[:3])
        return [[name], [schema, name], [database, name], [database, schema, name]]

    return [entry for entry in catalog if wanted in ways(entry)]


def find_table(catalog: Catalog, dialect: Dialect, source: str) -> tuple[str, bool] | None:
    """The SQL for the table or view of that name, and whether it is a table."""
    for parts in ([source], name_parts(source)):
        if entries := named(catalog, parts):
            spelled = next((entry for entry in entries if entry[2] == parts[-1]), entries[0])
            own = {part.casefold(): part for part in spelled[:2]}
            path = [*(own[part.casefold()] for part in parts[:-1]), spelled[2]]
            return quoted(dialect, path), all(entry[3] for entry in entries)
    return None


def no_such_table(catalog: Catalog, source: str, usual_schema: str) -> SqlTreeError:
    names = [name if schema == usual_schema else f"{schema}.{name}" for _, schema, name, *_ in catalog]
    return unknown("table or view", source, names)


def resolved(catalog: Catalog, parts: Sequence[str]) -> Sequence[str] | None:
    """The full name of the entry that a statement would find. The last column is its search order."""
    found = [entry for entry in named(catalog, parts) if len(parts) > 1 or entry[-1] is not None]
    return found[0][:3] if found else None
