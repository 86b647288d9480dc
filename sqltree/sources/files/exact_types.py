"""Types for columns that only pass through: each gets one that loses nothing, or stays text."""

from collections.abc import Mapping, Sequence

from sqltree.arrays import batched
from sqltree.engines.engine import Engine

_COLUMNS_PER_QUERY = 20
_FIRST_ROWS = 1_000
_DIGITS = 38


def decimal_types(engine: Engine, source: str, names: Sequence[str]) -> dict[str, str]:
    """For columns of text: a DECIMAL with as many places as any cell has after a point."""
    types: dict[str, str] = {}
    for batch in batched(names, _COLUMNS_PER_QUERY):
        [scales] = engine.records("files/scales.sql", source=source, names=batch)
        types |= {
            name: f"DECIMAL({_DIGITS}, {n})" for name, n in zip(batch, scales, strict=True) if n <= _DIGITS
        }
    return types


def holding_types(engine: Engine, source: str, types: Mapping[str, str]) -> dict[str, str]:
    """Those that can hold every value of their column."""
    return dict(_passing(engine, source, list(types.items()), "holds"))


def reprinting_types(engine: Engine, source: str, names: Sequence[str]) -> dict[str, str]:
    """For columns of text: the first type, if any, that would print every cell as it is now."""
    first_rows = engine.dialect.render("files/first_rows.sql", source=source, n_rows=_FIRST_ROWS)
    decimals = decimal_types(engine, first_rows, names)
    candidates = [
        (name, type_)
        for name in names
        for type_ in ("BIGINT", "DOUBLE", decimals.get(name), "BOOLEAN", "DATE", "TIMESTAMP", "TIME")
        if type_
    ]
    candidates = _passing(engine, first_rows, candidates, "may_reprint")
    found: dict[str, str] = {}
    while candidates:
        best = dict(reversed(candidates))
        found |= _passing(engine, source, list(best.items()), "reprints")
        candidates = [
            (name, type_) for name, type_ in candidates if name not in found and type_ != best[name]
        ]
    return found


def _passing(
    engine: Engine, source: str, candidates: Sequence[tuple[str, str]], test: str
) -> list[tuple[str, str]]:
    passing = []
    for batch in batched(candidates, _COLUMNS_PER_QUERY):
        [results] = engine.records("files/exact_types.sql", source=source, candidates=batch, test=test)
        passing += [candidate for candidate, passes in zip(batch, results, strict=True) if passes]
    return passing
