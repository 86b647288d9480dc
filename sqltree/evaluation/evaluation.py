"""How well a tree does on a table, and how far that table has drifted from training."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sqltree.arrays import Floats, ratio
from sqltree.builder.profiles import measure_profiles
from sqltree.builder.recount import ClassOutcomes, class_outcomes, quantity_outcomes
from sqltree.evaluation import metrics
from sqltree.evaluation.results import Evaluation, LeafShift
from sqltree.export.paths import node_paths
from sqltree.export.segments import contrasts
from sqltree.export.wording import path_text
from sqltree.model.labels import class_of_interest
from sqltree.model.model import Model
from sqltree.model.tasks import Classification, Regression
from sqltree.schema.profile import Rows
from sqltree.schema.scoring_input import ScoringInput

Rates = Sequence[float | None]  # by leaf


def evaluate(scored: ScoringInput, rows: Rows) -> Evaluation:
    model, task = scored.trained, scored.trained.task
    if isinstance(task, Classification):
        return _of_classes(model, task, class_outcomes(scored, task, rows), class_of_interest(model))
    if isinstance(task, Regression):
        return _of_quantity(model, task, quantity_outcomes(scored, task, rows))
    present = [i for i, column in enumerate(task.columns) if scored.has(column)]
    columns, before = [task.columns[i] for i in present], [[p[i] for i in present] for p in task.profiles]
    ranges = [(s.mean, s.deviation or abs(s.mean) or 1.0) for s in before[0]]
    weights, profiles = measure_profiles(scored, rows, columns, ranges)
    shifts = [
        replace(shift, profile=contrasts(columns, (now, shift.rows), (then, model.nodes[i].rows), before[0]))
        for shift, i, now, then in zip(
            _shifts(model, weights[1:]), model.leaves, profiles[1:], before[1:], strict=True
        )
    ]
    return Evaluation(float(weights[0]), tuple(shifts))


def _of_classes(model: Model, task: Classification, found: ClassOutcomes, code: int) -> Evaluation:
    classes, n_classes = tuple(map(task.target.native, task.target.levels)), task.n_classes
    in_leaves, trained = found.by_node[model.leaves], task.counts(model.nodes)[model.leaves]
    rates = _rates(in_leaves[:, code], in_leaves[:, :-1].sum(axis=1))
    leaves = _shifts(model, in_leaves.sum(axis=1), rates, _rates(trained[:, code], trained.sum(axis=1)))
    result = Evaluation(float(found.weight.sum()), leaves, classes=classes, label=classes[code])
    if not (known := found.actual >= 0).any():
        return result
    actual, weight, probabilities = found.actual[known], found.weight[known], found.probabilities[known]
    confusion = np.zeros((n_classes + int(actual.max() == n_classes), n_classes))
    np.add.at(confusion, (actual, found.predicted[known]), weight)
    right, is_class = confusion.diagonal(), actual[:, None] == np.arange(n_classes)
    curves = [metrics.ranked(probabilities[:, j], weight * is_class[:, j], weight) for j in range(n_classes)]
    judged = curves[1:] if n_classes == 2 else curves
    areas = [area for curve in judged if (area := metrics.area_under_roc(*curve)) is not None]
    likelihood = np.clip((probabilities * is_class).sum(axis=1), np.finfo(float).eps, 1)
    distance = ((probabilities - is_class) ** 2).sum(axis=1) + (actual == n_classes)
    return replace(
        result,
        labelled_rows=float(weight.sum()),
        confusion=tuple(map(tuple, confusion.tolist())),
        accuracy=float(right.sum() / weight.sum()),
        precision=dict(zip(classes, ratio(right, confusion.sum(axis=0)).tolist(), strict=True)),
        recall=dict(zip(classes, ratio(right, confusion.sum(axis=1)[:n_classes]).tolist(), strict=True)),
        auc=float(np.mean(areas)) if areas else None,
        log_loss=float(np.average(-np.log(likelihood), weights=weight)),
        brier=float(np.average(distance, weights=weight)) / (2 if n_classes == 2 else 1),
        gains=metrics.gains(*curves[code]),
    )


def _of_quantity(model: Model, task: Regression, by_node: Floats) -> Evaluation:
    weight, known, total, squares, absolute, squared = by_node[model.leaves].T
    trained = np.array([model.nodes[index].mean for index in model.leaves])
    shift = ratio(total, known)
    now = [mean if n else None for mean, n in zip((trained + shift * task.unit).tolist(), known, strict=True)]
    result = Evaluation(float(weight.sum()), _shifts(model, weight, now, trained.tolist()))
    if not (n := float(known.sum())):
        return result
    means = (trained / task.unit - trained[0] / task.unit) + shift
    spread = float((squares - total * shift).sum() + known @ (means - known @ means / n) ** 2)
    return replace(
        result,
        labelled_rows=n,
        rmse=math.sqrt(squared.sum() / n) * task.unit,
        mae=float(absolute.sum() / n) * task.unit,
        r2=float(1 - squared.sum() / spread) if spread > 0 else None,
    )


def _rates(part: Floats, whole: Floats) -> Rates:
    return [a / b if b else None for a, b in zip(part.tolist(), whole.tolist(), strict=True)]


def _shifts(model: Model, rows: Floats, now: Rates = (), then: Rates = ()) -> tuple[LeafShift, ...]:
    paths, trained = node_paths(model), np.array([model.nodes[index].rows for index in model.leaves])
    texts = [path_text(model.features, paths[index].seen) for index in model.leaves]
    terms = metrics.stability_terms(trained, rows) if rows.any() else np.zeros(len(rows))
    figures = np.array([rows, ratio(rows, rows.sum()), trained / trained.sum(), terms]).tolist()
    rates = [now, then] if now else []
    return tuple(map(LeafShift, range(1, len(rows) + 1), texts, *figures, *rates, strict=True))
