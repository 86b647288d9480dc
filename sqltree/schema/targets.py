"""The target as the user wants it learned: with any priors, costs or weights of targets, checked."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Floats
from sqltree.engines.engine import Source
from sqltree.errors import SqlTreeError, check_choice, check_number, listing
from sqltree.model.columns import Column
from sqltree.model.tasks import Classification, Regression
from sqltree.model.values import level_code
from sqltree.schema.roles import Roles, find_column
from sqltree.schema.schema import Schema
from sqltree.targets.classes import Classes
from sqltree.targets.multiple import MultipleTargets
from sqltree.targets.quantity import Quantity
from sqltree.targets.target import SupervisedTarget

Priors = str | Mapping[Any, float] | Sequence[float]
Costs = Mapping[Any, Any] | Sequence[Sequence[float]]

_COSTS_FORM = (
    "costs must be {(true, predicted): cost}, {true: {predicted: cost}} or a square matrix in class order."
)


def _by_label(given: Any) -> Any:
    """A pandas Series or DataFrame as a mapping, since its labels need not be in our order."""
    is_labelled = hasattr(given, "index") and hasattr(given, "to_dict")
    return given.T.to_dict() if is_labelled else given


def supervised_target(
    schema: Schema, priors: Priors | None, costs: Costs | None, label: object
) -> SupervisedTarget:
    assert schema.target is not None
    target = schema.target.column
    if schema.task == "classification":
        task = classification(target, schema.class_totals, _by_label(priors), _by_label(costs))
        if label is not None:
            task = replace(task, label=level_code(target, label, "class"))
        return Classes(task, schema.class_totals)
    if label is not None:
        raise SqlTreeError(
            "label names a class, and the target is a quantity. For classes, pass task='classification'."
        )
    return Quantity(Regression(target, schema.target.unit))


def clustering_targets(source: Source, roles: Roles, schema: Schema, given: Any) -> MultipleTargets:
    names = [column.name for column in roles.targets or roles.candidates]
    weights: dict[str, Any] = dict.fromkeys(names, 1.0)
    given = _by_label(given)
    if isinstance(given, Mapping):
        weights |= {find_column(source, name): weight for name, weight in given.items()}
    elif given is not None:
        listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
        if len(listed) != len(names):
            raise SqlTreeError(
                f"target_weights must map names to weights, or have one for each of {listing(names)}."
            )
        weights = dict(zip(names, listed, strict=True))
    for name, weight in weights.items():
        if name not in names:
            raise SqlTreeError(
                f"target_weights names {name!r}, which is not among the targets: {listing(names)}."
            )
        check_number(f"The weight of target {name!r}", weight, 0, required=True)
    if not any(weights.values()):
        raise SqlTreeError("Every target has the weight 0. At least one must be above 0.")
    fields = dict(enumerate(schema.fields))
    return MultipleTargets(
        {i: float(weight) for i, field in fields.items() if (weight := weights.get(field.column.name))},
        {i: len(field.column.levels) for i, field in fields.items() if field.role == "nominal"},
    )


def classification(
    target: Column, totals: Sequence[float], priors: Priors | None, costs: Costs | None
) -> Classification:
    """`totals` is the weight of each class in the table."""
    weights = () if priors is None else _priors(target, priors) * sum(totals) / np.array(totals)
    matrix = () if costs is None else _costs(target, costs)
    return Classification(target, tuple(map(float, weights)), tuple(tuple(map(float, row)) for row in matrix))


def _priors(target: Column, priors: Priors) -> Floats:
    classes = [target.spell(level) for level in target.levels]
    if isinstance(priors, str):
        check_choice("kind of priors", priors, ["equal"])
        values = [1.0] * len(classes)
    elif isinstance(priors, Mapping):
        given = {level_code(target, label, "class"): value for label, value in priors.items()}
        if absent := [name for code, name in enumerate(classes) if code not in given]:
            raise SqlTreeError(f"priors leaves out {listing(absent)}. Give every class a prior.")
        values = [given[code] for code in range(len(classes))]
    elif not isinstance(priors, Iterable) or len(values := list(priors)) != len(classes):
        raise SqlTreeError(f"priors must be 'equal', or a number for each of {listing(classes)}.")
    for value in values:
        check_number("A prior", value, 0, required=True)
    if not all(values):
        raise SqlTreeError(
            "Every prior must be above 0. To ignore a class, leave its rows out with a SELECT."
        )
    return np.asarray(np.array(values) / sum(values))


def _costs(target: Column, costs: Costs) -> Floats:
    n_classes = len(target.levels)
    matrix = 1 - np.eye(n_classes)
    try:
        if isinstance(costs, Mapping):
            entries = [
                (level_code(target, true, "class"), level_code(target, predicted, "class"), cost)
                for key, value in costs.items()
                for (true, predicted), cost in _pairs(key, value)
            ]
        else:
            rows = np.array(costs, dtype=float).reshape(np.shape(costs)[0], n_classes).reshape(matrix.shape)
            entries = [(true, predicted, float(cost)) for (true, predicted), cost in np.ndenumerate(rows)]
    except IndexError, TypeError, ValueError:
        raise SqlTreeError(_COSTS_FORM) from None
    for true, predicted, cost in entries:
        check_number("A cost", cost, 0, required=True)
        matrix[true, predicted] = cost
    if matrix.diagonal().any():
        raise SqlTreeError(
            "A right prediction must cost 0. Subtract its cost from those of the same true class."
        )
    if n_classes > 1 and not matrix.any(axis=1).all():
        free = target.spell(target.levels[int(matrix.any(axis=1).argmin())])
        raise SqlTreeError(
            f"Every mistake on class {free!r} costs 0, so it would be ignored. Give one a cost."
        )
    return matrix


def _pairs(key: Any, value: Any) -> list[tuple[tuple[Any, Any], Any]]:
    if isinstance(value, Mapping):
        return [((key, predicted), cost) for predicted, cost in value.items()]
    if not isinstance(key, tuple):
        raise SqlTreeError(_COSTS_FORM)
    return [(key, value)]
