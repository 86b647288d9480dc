"""Which candidate columns become features, and of what kind."""

from msgspec.structs import replace

from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError, listing
from sqltree.model.columns import Column
from sqltree.schema.fields import Field, nominal_field, ordered_field, ordinal_field, ranked_field
from sqltree.schema.identifiers import find_identifiers
from sqltree.schema.profile import (
    ESTIMATE_ERROR,
    Profile,
    Rows,
    collated_names,
    count_distinct,
    profile,
    read_categories,
)
from sqltree.schema.roles import Roles
from sqltree.schema.weights import Totals

MAX_CATEGORIES = 250_000


def is_coded(column: Column, roles: Roles) -> bool:
    return not column.kind.is_ordered or roles.is_categorical(column)


def read_fields(
    engine: Engine, totals: Totals, roles: Roles, is_sample: bool, notices: list[str]
) -> tuple[Field, ...]:
    rows, n_rows = totals.rows, totals.n_rows
    columns = list(dict.fromkeys([*roles.candidates, *roles.targets]))
    profiles = profile(engine, rows, columns, {column.name for column in columns if is_coded(column, roles)})
    identifiers = find_identifiers(engine, rows, roles, profiles, n_rows)
    coded = [column for column in columns if is_coded(column, roles) and column.name not in identifiers]
    large = [c for c in coded if (profiles[c.name].about_distinct or 0) * ESTIMATE_ERROR > MAX_CATEGORIES]
    for name, n_categories in count_distinct(engine, rows, large).items():
        check_categories(name, n_categories)
    levels, collated = read_categories(engine, rows, coded), collated_names(engine, rows.source, coded)

    fields, constants = [], []
    for column in columns:
        found = profiles[column.name]
        if column.name in identifiers:
            continue
        one_value = len(levels[column.name]) == 1 if column.name in levels else found.least == found.greatest
        # A single value beside NULLs is a flag, not a constant.
        if not found.known or (one_value and found.known == n_rows and column.name not in roles.named):
            constants.append(column.name)
        elif column.name in levels:
            column = replace(column, collated=column.name in collated)
            field = nominal_field(column, found.known < n_rows, levels[column.name])
            order = roles.ordinal.get(column.name)
            fields.append(field if order is None else ordinal_field(field, order))
        else:
            fields.append(_exact_field(engine, rows, column, found, n_rows, notices))
    if identifiers:
        names = [column.name for column in columns if column.name in identifiers]
        notices.append(f"Left out as identifiers: {listing(names)}. Name a column in features to keep it.")
    if constants:
        where = " in the sample" if is_sample else ""
        notices.append(f"Left out as constant or empty{where}: {listing(constants)}.")
    return tuple(fields)


def check_categories(name: str, n_categories: int) -> None:
    if n_categories > MAX_CATEGORIES:
        raise SqlTreeError(
            f"Column {name!r} has {n_categories:,} categories; the limit is "
            f"{MAX_CATEGORIES:,}. Exclude it, or group its values in a SELECT."
        )


def _exact_field(
    engine: Engine, rows: Rows, column: Column, found: Profile, n_rows: int, notices: list[str]
) -> Field:
    """An ordered field that keeps its values apart even if they span more than a double can count."""
    field = ordered_field(column, found, n_rows)
    if field.step == 1:
        return field
    [(n_values, n_kept_apart)] = engine.records("source/resolution.sql", rows=rows, field=field)
    if n_values == n_kept_apart:
        return field
    if n_values <= MAX_CATEGORIES:
        values = read_categories(engine, rows, [column])[column.name]
        return ranked_field(nominal_field(column, found.known < n_rows, values))
    notices.append(
        f"Column {column.name!r} is so wide that it is cut only at every {field.step:,}th of its steps."
    )
    return field
