"""A least-squares equation in each leaf, and pruning by the equations' errors, after M5 (Quinlan 1992)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import TIE, Bools, Floats, Ints
from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError
from sqltree.model.nodes import Equation, Nodes, subtree
from sqltree.queries.quantities import cross_products
from sqltree.schema.schema import Schema, usual_values
from sqltree.statistics.moments import Scaler
from sqltree.training.table import TrainingTable

MAX_TERMS = 100
_RIDGE = 1e-8
_NEGLIGIBLE_ERROR = 1e-6  # of the root's deviation: the ridge alone leaves less


@dataclass(frozen=True)
class _Fit:
    slopes: Floats  # in the scalers' units
    squares: float  # residual
    n_parameters: int


def equation_scalers(engine: Engine, schema: Schema) -> list[Scaler]:
    """For each numeric feature, a scaler that reads zero at the value that stands in for NULL."""
    numeric = {feature: field for feature, field in enumerate(schema.features) if field.is_plain_number}
    if len(numeric) > MAX_TERMS:
        raise SqlTreeError(
            f"Linear leaves take up to {MAX_TERMS} numeric features, and there are {len(numeric):,}. "
            "Choose some with features."
        )
    means = usual_values(engine, schema, list(numeric.values()))
    scalers = []
    for (feature, field), mean in zip(numeric.items(), means, strict=True):
        factor = Scaler.spanning(feature, field.least, field.greatest).factor
        scalers.append(Scaler(feature, factor, (mean if field.fill is None else field.fill) * factor))
    return scalers


def centres(schema: Schema, scalers: Sequence[Scaler]) -> tuple[tuple[int, float], ...]:
    """As the model holds them."""
    return tuple((g.feature, g.value(0) / 10 ** schema.features[g.feature].column.scale) for g in scalers)


def with_equations(
    table: TrainingTable, scalers: Sequence[Scaler], nodes: Nodes, leaf_of_partition: Ints, prune: bool
) -> Nodes:
    found = cross_products(table, scalers, nodes, leaf_of_partition)
    fits = [_least_squares(*parts) for parts in zip(found.weight, found.mean, found.products, strict=True)]
    collapsed = np.zeros(len(nodes), dtype=bool)
    if prune:
        collapsed = _not_worth_splitting(nodes, found.weight, fits, table.target.unit)
    pruned, kept = subtree(nodes, collapsed)
    schema, unit = table.schema, table.target.unit
    factors = [g.factor * unit * 10 ** schema.features[g.feature].column.scale for g in scalers]

    def equation(index: int) -> Equation:
        slopes, (*means, mean) = fits[index].slopes, found.mean[index]
        terms = zip(scalers, slopes.tolist(), factors, strict=True)
        result = Equation(
            float(mean - slopes @ means) * unit,
            tuple((g.feature, b * f) for g, b, f in terms if b),
            (float(found.least[index]) * unit, float(found.greatest[index]) * unit),
        )
        is_finite = all(map(math.isfinite, [result.intercept, *(slope for _, slope in result.slopes)]))
        return result if is_finite else Equation(nodes[index].mean, ())

    return tuple(
        n if n.children else replace(n, equation=equation(i)) for n, i in zip(pruned, kept, strict=True)
    )


def _least_squares(weight: float, mean: Floats, products: Floats) -> _Fit:
    spread = np.sqrt(np.maximum(products.diagonal()[:-1], 0))
    varying = np.flatnonzero(spread > 1e-13 * np.sqrt(weight) * np.abs(mean[:-1]))
    slopes, total = np.zeros(len(spread)), float(products[-1, -1])
    if weight <= len(varying) + 1 or total <= 0:
        return _Fit(slopes, max(total, 0), 1)
    spread = spread[varying]
    correlations = products[np.ix_(varying, varying)] / spread / spread[:, None]
    with_target = products[varying, -1] / spread
    solved = np.linalg.solve(correlations + _RIDGE * np.eye(len(varying)), with_target)
    slopes[varying] = solved / spread
    residual = total - 2 * solved @ with_target + solved @ correlations @ solved
    return _Fit(slopes, max(float(residual), 0), len(varying) + 1)


def _not_worth_splitting(nodes: Nodes, weights: Floats, fits: Sequence[_Fit], unit: float) -> Bools:
    """Bottom up, compare errors that have been raised for the number of parameters, as Weka's M5P does."""
    negligible = (_NEGLIGIBLE_ERROR * nodes[0].deviation / unit) ** 2

    def adjusted(weight: float, squares: float, n_parameters: int) -> float:
        factor = (weight + 2 * n_parameters) / (weight - n_parameters) if weight > n_parameters else 10
        return math.sqrt(squares / weight + negligible) * factor

    collapsed = np.zeros(len(nodes), dtype=bool)
    best = [(fit.squares, fit.n_parameters) for fit in fits]
    for index in reversed(range(len(nodes))):
        if children := nodes[index].children:
            below = sum(best[c][0] for c in children), sum(best[c][1] for c in children) + 1
            as_leaf, as_split = adjusted(weights[index], *best[index]), adjusted(weights[index], *below)
            collapsed[index] = as_leaf <= as_split * (1 + TIE)
            best[index] = best[index] if collapsed[index] else below
    return collapsed
