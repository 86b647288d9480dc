"""What each row counts for: `count` cases, each of which matters as much as `weight` says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError, listing
from sqltree.model.columns import Column
from sqltree.schema.fields import Field
from sqltree.schema.profile import Rows

# Rows of single cases would leave so many pairs equal by chance that having none is no accident.
_EQUAL_PAIRS_EXPECTED = 4


@dataclass(frozen=True)
class Totals:
    rows: Rows  # with the weights scaled to a mean of 1
    n_rows: int
    n_cases: float
    weights_vary: bool = False
    weights_may_be_counts: bool = False  # they vary, and are whole
    design_effect: float = 1.0  # Kish's: how many times unequal weights raise the variance of a mean


def check_weights(engine: Engine, rows: Rows) -> tuple[float, bool]:
    """Returns the greatest weight, and whether all are whole."""
    if rows.count and not _checked(engine, rows.source, rows.count, "count")[1]:
        raise SqlTreeError(
            f"The count {rows.count.name!r} has fractions. If it says how much a row matters, pass it "
            "as weight."
        )
    return _checked(engine, rows.source, rows.weight, "weight") if rows.weight else (1.0, False)


def _checked(engine: Engine, source: str, column: Column, role: str) -> tuple[float, bool]:
    found = engine.records("source/weights.sql", source=source, column=column)
    [(n_all, n_known, least, greatest, whole)] = found
    if not n_all:
        raise SqlTreeError("The source has no rows.")
    if n_known < n_all:
        raise SqlTreeError(
            f"The {role} {column.name!r} is missing or infinite in {n_all - n_known:,} of "
            f"{n_all:,} rows. Give them a {role}, or 0 to leave them out."
        )
    if least < 0:
        raise SqlTreeError(f"The {role} {column.name!r} has negative values, down to {least:g}.")
    return float(greatest), bool(whole)


def read_totals(engine: Engine, rows: Rows, notices: list[str]) -> Totals:
    scale, whole = check_weights(engine, rows)
    found = engine.records("source/totals.sql", rows=replace(rows, mean_weight=scale or 1.0))
    [(n_all, n_rows, n_cases, total, squares, least, greatest)] = found
    if not n_all:
        raise SqlTreeError("The source has no rows.")
    if not n_rows:
        raise SqlTreeError(f"There are no rows to learn from: all {n_all:,} have {_why_unused(rows)}.")
    if n_rows < n_all:
        notices.append(f"Left out {n_all - n_rows:,} of {n_all:,} rows for {_why_unused(rows)}.")
    else:
        rows = replace(rows, required=())  # without a filter, an engine may answer from its metadata
    if not rows.weight:
        return Totals(rows, n_rows, float(n_cases))
    if least == greatest:
        return Totals(replace(rows, mean_weight=least * scale), n_rows, float(n_cases))
    rows = replace(rows, mean_weight=total / n_cases * scale)
    return Totals(rows, n_rows, float(n_cases), True, whole, squares / total * n_cases / total)


def _why_unused(rows: Rows) -> str:
    causes = [f"a missing {listing([column.name for column in rows.required])}"] if rows.required else []
    if rows.weight:
        causes.append("a weight of 0")
    if rows.count:
        causes.append("a count of 0")
    return " or ".join(causes)


def check_not_aggregated(engine: Engine, totals: Totals, features: Sequence[Field], target: Field) -> None:
    """A GROUP BY leaves many rows with the same features, and no two with the same target as well."""
    weight = totals.rows.weight
    if not weight or not totals.weights_may_be_counts or totals.rows.count or not features:
        return
    columns = [field.column for field in features]
    found = engine.records("source/aggregated.sql", rows=totals.rows, features=columns, target=target.column)
    [(n_repeats, n_sharing, n_pairs, n_targets)] = found
    is_cross_table = target.role == "nominal" and 2 * n_sharing >= totals.n_rows
    if not n_repeats and (is_cross_table or n_pairs >= _EQUAL_PAIRS_EXPECTED * n_targets):
        raise SqlTreeError(
            f"The table looks aggregated, with one row for each combination of values. If {weight.name!r} is "
            "the number of cases in a row, pass it as count (--count), not weight. If it does say how much "
            "a row matters, divide it by its sum in a SELECT."
        )
