"""A condition as SQL that is TRUE on exactly the rows that meet it."""

from sqltree.dialects.dialect import Dialect
from sqltree.model.columns import Column
from sqltree.model.conditions import Condition, Members


def predicate(dialect: Dialect, value: str, column: Column, condition: Condition, check_finite: bool) -> str:
    """`value` is SQL of the column's type. With `check_finite`, NaN and the infinities count as missing."""
    db, sql = dialect.fragments, dialect.macros("export/conditions.sql")
    x = db.unpadded(value, column)
    is_missing = [sql.is_null(x), sql.is_not_finite(x, column)] if check_finite else [sql.is_null(x)]
    if condition.takes_no_value and not condition.missing:
        return str(db.never)
    if condition.takes_no_value:
        return str(sql.any_of(is_missing) if check_finite else is_missing[0])
    tests = _comparisons(dialect, db.comparable(x, column), column, condition)
    if condition.missing:
        return str(sql.any_of([sql.all_of(tests), *is_missing]) if tests else db.always)
    if check_finite:
        return str(sql.all_of([db.is_finite(x, column), *tests]))
    return str(sql.all_of(tests) if tests else sql.is_not_null(x))


def _comparisons(dialect: Dialect, x: str, column: Column, condition: Condition) -> list[str]:
    sql = dialect.macros("export/conditions.sql")
    if isinstance(condition, Members):
        values = [dialect.operand(column.levels[code], column) for code in condition.codes]
        if len(values) == 1:
            return [sql.compare(x, "<>" if condition.negated else "=", values[0])]
        return [sql.among(x, values, condition.negated)] if values else []
    ends = {">": condition.above, "<=": condition.up_to}
    return [
        sql.compare(x, sign, dialect.operand(end, column)) for sign, end in ends.items() if end is not None
    ]
