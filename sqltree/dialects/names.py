"""Names of tables as users write them, and names of columns that no engine confuses."""

import csv
import uuid
from collections.abc import Iterable

from sqltree.dialects.dialect import Dialect
from sqltree.errors import SqlTreeError

_LONGEST_NAME = 60  # bytes; PostgreSQL cuts at 63


def name_parts(name: str, suffix: str = "") -> list[str]:
    """Of a name such as `schema.table`. A part with a dot in it is written in double quotes."""
    *path, last = next(csv.reader([" ".join(name.splitlines())], delimiter="."), None) or [""]
    return [*path, last + suffix]


def relation(dialect: Dialect, name: str, suffix: str = "", n_parts: int | None = None) -> str:
    if not all(name_parts(name)):
        raise SqlTreeError(f"{name!r} is not a table's name.")
    parts = name_parts(name, suffix)
    return quoted(dialect, parts[-n_parts:] if n_parts else parts)


def quoted(dialect: Dialect, parts: Iterable[str]) -> str:
    return ".".join(map(dialect.identifier, parts))


def scratch_name() -> str:
    return f"sqltree_{uuid.uuid4().hex[:12]}"


def distinct_names(
    wanted: Iterable[str], taken: Iterable[str] = (), longest: int | None = _LONGEST_NAME
) -> list[str]:
    """Numbered where an engine would confuse two, by letter case or by length."""
    used, names = {name.casefold() for name in taken}, []
    for name in wanted:
        stem = found = name.encode()[:longest].decode(errors="ignore")
        number = 1
        while found.casefold() in used:
            found = f"{stem}_{(number := number + 1)}"
        used.add(found.casefold())
        names.append(found)
    return names
