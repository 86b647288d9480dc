"""From the columns' roles and contents to the task, the features and the weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.arrays import batched
from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column
from sqltree.schema.features import read_fields
from sqltree.schema.fields import Field
from sqltree.schema.profile import COLUMNS_PER_QUERY, Category, Rows
from sqltree.schema.roles import Roles
from sqltree.schema.sample import Sampling, draw_sample
from sqltree.schema.task import read_target
from sqltree.schema.weights import Totals, check_not_aggregated, read_totals


@dataclass(frozen=True)
class Schema:
    rows: Rows
    n_rows: int
    total_weight: float  # which is the number of cases, since their weights have a mean of 1
    whole_weights: bool  # every case weighs 1, so that a row weighs its count
    design_effect: float
    task: str  # "classification", "regression" or "clustering"
    target: Field | None  # nominal for classes, ordered for a quantity, None when clustering
    class_totals: tuple[float, ...]  # the weight of each class, among all the rows
    features: tuple[Field, ...]
    other_targets: tuple[Field, ...]  # a clustering's targets that are not features
    key: Column | None
    notices: tuple[str, ...]
    population: Totals  # of all the rows, of which `rows` may be a sample

    @property
    def is_sample(self) -> bool:
        return self.rows != self.population.rows

    @property
    def share(self) -> float:
        """What a weight among all the rows comes to in the sample."""
        return self.total_weight / self.population.n_cases

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.features + self.other_targets

    @property
    def has_counts(self) -> bool:
        """Whether any row stands for several cases."""
        return self.total_weight > self.n_rows

    @property
    def is_weighted(self) -> bool:
        return self.has_counts or not self.whole_weights

    @property
    def rows_per_weight(self) -> float:
        return self.n_rows / self.total_weight

    @property
    def keeps_missing(self) -> bool:
        """Whether any feature has rows without a value in the training table."""
        return any(field.keeps_missing for field in self.features)


def read_schema(
    engine: Engine,
    source: str,
    roles: Roles,
    task: str | None,
    missing: str | None,
    sampling: Sampling | None = None,
    needs_classes: bool = False,
) -> Schema:
    """`needs_classes` settles a target of whole numbers that might be either."""
    rows = Rows(source, (roles.target,) if roles.target else (), roles.weight, roles.count)
    schema = _read(engine, rows, roles, task, sampling, needs_classes)
    # A sample may show none of a feature's NULLs.
    gappy = [field.column for field in schema.features if field.has_missing or schema.is_sample]
    if missing == "drop" and gappy:
        # The first reading has settled the task, and which columns count.
        kept = {field.column.name for field in schema.features}
        roles = replace(
            roles,
            candidates=tuple(column for column in roles.candidates if column.name in kept),
            notices=(*roles.notices, *(n for n in schema.notices if n.startswith("Left out as"))),
        )
        rows = replace(rows, required=(*rows.required, *gappy))
        return _read(engine, rows, roles, schema.task, sampling, needs_classes)
    return _imputed(engine, schema) if missing == "impute" else schema


def _read(
    engine: Engine, rows: Rows, roles: Roles, task: str | None, sampling: Sampling | None, needs_classes: bool
) -> Schema:
    """The task and the classes are those of all the rows, and the features those of the sample."""
    notices = list(roles.notices)
    totals = population = read_totals(engine, rows, notices)
    target, classes = None, list[Category]()
    if roles.target:
        if task is None and roles.is_categorical(roles.target):
            task = "classification"
        target, classes = read_target(engine, population, roles.target, task, needs_classes, notices)
        task = "classification" if classes else "regression"
    if sampling and population.n_rows > sampling.most_unsampled:
        totals = read_totals(engine, draw_sample(engine, population, roles, target, classes, sampling), [])
    fields = read_fields(engine, totals, roles, totals is not population, notices)
    if target:
        check_not_aggregated(engine, population, fields, target)
    _check_told_apart([*fields, *filter(None, [target])], roles)
    candidates = {column.name for column in roles.candidates}
    return Schema(
        totals.rows,
        totals.n_rows,
        totals.n_cases,
        not totals.weights_vary,
        totals.design_effect,
        task or "clustering",
        target,
        tuple(category.weight for category in classes),
        tuple(field for field in fields if field.column.name in candidates),
        tuple(field for field in fields if field.column.name not in candidates),
        roles.key,
        tuple(notices),
        population,
    )


def _check_told_apart(fields: Sequence[Field], roles: Roles) -> None:
    for column in (field.column for field in fields):
        if column.name in roles.rounded and any(abs(float(level)) >= 2**53 for level in column.levels):
            raise SqlTreeError(
                f"Column {column.name!r} is a NUMERIC without a scale, whose long values would run together "
                "as categories. Cast it to NUMERIC(38, 0) in a SELECT."
            )


def usual_values(engine: Engine, schema: Schema, fields: Sequence[Field]) -> list[float]:
    """Each field's mean, as a working value, or its commonest category's code."""
    means = {}
    for batch in batched([field for field in fields if field.role == "ordered"], COLUMNS_PER_QUERY):
        units = [field.unit for field in batch]
        [found] = engine.records("source/means.sql", rows=schema.rows, fields=batch, units=units)
        for field, unit, above_least in zip(batch, units, found, strict=True):
            # To 12 digits, which the order of the rows cannot change.
            mean = (field.least / unit + float(f"{above_least:.12g}")) * unit
            means[field.column.name] = min(mean, field.greatest)
    return [means[f.column.name] if f.role == "ordered" else float(f.commonest_first[0]) for f in fields]


def _imputed(engine: Engine, schema: Schema) -> Schema:
    usual = zip(schema.features, usual_values(engine, schema, schema.features), strict=True)
    fields = (replace(field, fill=float(round(value)) if field.is_whole else value) for field, value in usual)
    return replace(schema, features=tuple(fields))
