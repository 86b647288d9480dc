"""Which column plays which part: the user's names, checked against the source."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

from msgspec.structs import replace

from sqltree.engines.engine import Source
from sqltree.errors import SqlTreeError, listing, unknown
from sqltree.model.columns import Column, Kind

Names = str | Iterable[str] | None

MAX_FEATURES = 5_000


@dataclass(frozen=True)
class Roles:
    target: Column | None  # None when clustering
    targets: tuple[Column, ...]  # the columns that a clustering was told to make alike
    candidates: tuple[Column, ...]  # in the order that breaks ties
    named: frozenset[str]  # candidates that the user asked for, and that stay whatever they hold
    categorical: frozenset[str]
    ordinal: dict[str, Sequence[object]]
    weight: Column | None
    count: Column | None
    key: Column | None
    notices: tuple[str, ...]
    rounded: frozenset[str]  # exact numbers that are read as doubles

    @property
    def columns(self) -> list[Column]:
        columns = (*self.candidates, self.target, *self.targets, self.weight, self.count, self.key)
        return list({column.name: column for column in columns if column}.values())

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def is_categorical(self, column: Column) -> bool:
        """Whether the user, or the frame, says that its values are categories."""
        return column.name in self.categorical or column.name in self.ordinal


def assign_roles(
    source: Source,
    *,
    target: str | None,
    targets: Names = None,
    features: Names,
    exclude: Names,
    categorical: Names,
    ordinal: Mapping[str, Sequence[object]] | None,
    weight: str | None,
    count: str | None,
    key: str | None,
) -> Roles:
    target_column = None if target is None else usable_column(source, target)
    alike = [usable_column(source, name) for name in find_columns(source, "targets", targets)]
    if targets is not None and not alike:
        raise SqlTreeError("targets names no column. Leave it out to make every feature a target.")
    weight_column, count_column = weighing_columns(source, weight, count)
    key_column = None if key is None else usable_column(source, key)
    others = (target_column, *alike, weight_column, count_column, key_column)
    taken = [column.name for column in others if column]
    if target_column and taken.count(target_column.name) > 1:
        raise SqlTreeError(
            f"The target {target_column.name!r} cannot be the weight, the count or the key as well."
        )

    named, excluded = find_columns(source, "features", features), find_columns(source, "exclude", exclude)
    nominal = find_columns(source, "categorical", categorical)
    orders = {find_column(source, name): order for name, order in _checked_orders(ordinal).items()}
    if target_column and target_column.name in named:
        raise SqlTreeError(f"The target {target_column.name!r} cannot be a feature as well.")
    if both := [name for name in nominal if name in orders]:
        raise SqlTreeError(f"{listing(both)} cannot be both categorical and ordinal.")

    notices = list(source.notices)
    if features is None:
        names = [name for name in source.columns if name not in taken and name not in excluded]
        if unusable := [name for name in names if not source.columns[name]]:
            types = ", ".join(f"{name!r} ({source.type_names[name]})" for name in unusable)
            notices.append(f"Left out for their type: {types}.")
        names = [name for name in names if source.columns[name]]
    else:
        names = [name for name in named if name not in excluded]
    if not names:
        raise SqlTreeError(" ".join(["No column is left to split on.", *notices]))
    if len(names) > MAX_FEATURES:
        raise SqlTreeError(
            f"There are {len(names):,} features; the limit is {MAX_FEATURES:,}. Choose some with features."
        )
    for name in [*names, *taken]:
        is_settled = name in (*nominal, *orders, key_column and key_column.name)
        warning = None if is_settled else source.warnings.get(name)
        is_target = target_column is not None and name == target_column.name
        if warning and (warning.is_grave or (is_target and warning.is_grave_in_target)):
            raise SqlTreeError(warning.message)
        notices += [warning.message] if warning else []
    declared = {n: order for n, order in source.categories.items() if n not in (*nominal, *orders)}
    numerics = [name for name, type_ in source.type_names.items() if type_ == "numeric"]
    return Roles(
        target_column,
        tuple(alike),
        tuple(usable_column(source, name) for name in names),
        frozenset([*named, *nominal, *orders, *(column.name for column in alike)]),
        frozenset([*nominal, *(name for name, order in declared.items() if not order)]),
        orders | {name: order for name, order in declared.items() if order},
        weight_column,
        count_column,
        key_column,
        tuple(notices),
        frozenset(name for name in numerics if (c := source.columns[name]) and c.kind is Kind.FLOAT),
    )


def weighing_columns(
    source: Source, weight: str | None, count: str | None
) -> tuple[Column | None, Column | None]:
    weight_column = None if weight is None else as_quantity(usable_column(source, weight), "The weight")
    count_column = None if count is None else as_quantity(usable_column(source, count), "The count")
    if weight_column and weight_column == count_column:
        raise SqlTreeError(f"{weight_column.name!r} cannot be both the weight and the count.")
    return weight_column, count_column


def find_columns(source: Source, option: str, names: Names) -> list[str]:
    if not isinstance(names, Iterable | None):
        raise SqlTreeError(f"{option} must be a list of column names, not {names!r}.")
    listed = [] if names is None else [names] if isinstance(names, str) else names
    return list(dict.fromkeys(find_column(source, name) for name in listed))


def find_column(source: Source, name: object) -> str:
    """The source's own spelling of a name. As in SQL, letter case does not matter."""
    if not isinstance(name, str | Integral):
        raise SqlTreeError(
            f"A column is given by its name, not by a {type(name).__name__}. Put the values in the source."
        )
    if (text := str(name)) in source.columns:
        return text
    alike = [own for own in source.columns if own.strip().casefold() == text.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    raise SqlTreeError(" ".join([str(unknown("column", name, source.columns)), *source.notices]))


def usable_column(source: Source, name: object) -> Column:
    name = find_column(source, name)
    if column := source.columns[name]:
        return column
    raise SqlTreeError(
        f"Column {name!r} has the unsupported type {source.type_names[name]}. "
        "Cast it to a number, date, time, boolean or text in a SELECT."
    )


def as_quantity(column: Column, part: str) -> Column:
    """A number of any type, to be read as a double."""
    if not column.kind.is_number:
        raise SqlTreeError(f"{part} must be a number, and {column.name!r} holds {column.kind} values.")
    return replace(column, kind=Kind.FLOAT, scale=0)


def _checked_orders(ordinal: object) -> Mapping[str, Sequence[object]]:
    if ordinal is None:
        return {}
    if isinstance(ordinal, Mapping) and all(
        isinstance(order, Iterable) and not isinstance(order, str | set) for order in ordinal.values()
    ):
        return {name: list(order) for name, order in ordinal.items()}
    raise SqlTreeError("ordinal must give each column's values in order, as in {'size': ['S', 'M', 'L']}.")
