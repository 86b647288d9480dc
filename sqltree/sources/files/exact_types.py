"""Types for columns that only pass through: each gets one that loses nothing, or stays text."""

from collections.abc import Mapping, Sequence

from sqltree.engines.engine import Engine

_DIGITS = 38


def decimal_types(engine: Engine, source: str, names: Sequence[str]) -> dict[str, str]:
    """For columns of text: a DECIMAL with as many places as any cell has after a point."""
    scales = engine.records("files/scales.sql", source=source, names=names)[0] if names else ()
    return {name: f"DECIMAL({_DIGITS}, {n})" for name, n in zip(names, scales, strict=True) if n <= _DIGITS}


def holding_types(engine: Engine, source: str, types: Mapping[str, str]) -> dict[str, str]:
    """Those that can hold every value of their column."""
    holds = engine.records("files/holds.sql", source=source, types=types)[0] if types else ()
    return {name: types[name] for name, does in zip(types, holds, strict=True) if does}


def lossless_type(engine: Engine, table: str, name: str) -> str:
    """For a column of text: the first type that would print every cell as it is now."""
    decimal = decimal_types(engine, table, [name]).values()
    for type_ in ("BIGINT", "DOUBLE", *decimal, "BOOLEAN", "DATE", "TIMESTAMP", "TIME"):
        if engine.records("files/reprints.sql", table=table, name=name, type=type_)[0][0]:
            return type_
    return "VARCHAR"
