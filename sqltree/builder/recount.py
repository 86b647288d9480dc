"""Counting any table's rows through any tree, in one pass."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from sqltree.arrays import Floats, Ints, batched
from sqltree.builder.traversal import routed
from sqltree.errors import SqlTreeError
from sqltree.export import sql
from sqltree.model.nodes import Nodes
from sqltree.model.predict import likeliest
from sqltree.model.tasks import Classification, Regression
from sqltree.schema.profile import Rows
from sqltree.schema.roles import as_quantity
from sqltree.schema.scoring_input import ScoringInput
from sqltree.targets.target import SupervisedTarget

_PORTIONS_PER_QUERY = 200


def recount(scored: ScoringInput, rows: Rows) -> Floats:
    """By node, the sums of the rows that end there and have a target, in the form of held-out sums."""
    task = scored.trained.task
    if isinstance(task, Classification):
        return class_outcomes(scored, task, rows).by_node[:, : task.n_classes]
    assert isinstance(task, Regression)
    return quantity_outcomes(scored, task, rows)[:, 1:4]


def recounted(scored: ScoringInput, rows: Rows, target: SupervisedTarget) -> Nodes:
    """The tree's nodes, with the counts or the means of these rows alone."""
    nodes = scored.trained.nodes
    sums = target.pool_held_out(nodes, recount(scored, rows))
    emptied = (structs.replace(node, rows=0.0, counts=(0.0,) * len(node.counts)) for node in nodes)
    return tuple(
        target.with_held_out(n, own) if own.any() else n for n, own in zip(emptied, sums, strict=True)
    )


@dataclass(frozen=True)
class ClassOutcomes:
    """Groups of rows that share their class and their probabilities.

    A class that training never met has the position after the last, and a missing one has -1.
    """

    actual: Ints
    weight: Floats
    probabilities: Floats  # (n_groups, n_classes)
    predicted: Ints
    by_node: Floats  # (n_nodes, n_classes + 2), in the leaves; blended rows are shared out


def class_outcomes(scored: ScoringInput, task: Classification, rows: Rows) -> ClassOutcomes:
    engine, cases, nodes = scored.engine, scored.cases, scored.trained.nodes
    by_leaf = task.probabilities(nodes)
    source, node = routed(scored)
    context = {
        "rows": replace(rows, source=source),
        "node": node,
        "class": scored.level_position(task.target) if scored.has(task.target) else "-1",
    }
    blends = [cases.blend(shares) for shares in by_leaf.T] if cases.blends and len(nodes) > 1 else []
    place, actual, weight, *blended = engine.arrays("scoring/classes.sql", blends=blends, **context)
    _check_any(weight)
    actual, is_whole = actual.astype(np.int64), place > 0
    probabilities, predicted = by_leaf[place - 1], task.predictions(nodes)[place - 1]
    by_node = np.zeros((len(nodes), task.n_classes + 2))
    np.add.at(by_node, (place[is_whole] - 1, actual[is_whole]), weight[is_whole])
    if not is_whole.all():
        probabilities[~is_whole] = np.array(blended, dtype=float).T[~is_whole]
        predicted[~is_whole] = likeliest(probabilities[~is_whole])
        for batch in batched(list(cases.portions().items()), _PORTIONS_PER_QUERY):
            leaves, portions = zip(*batch, strict=True)
            classes, *weights = engine.arrays("scoring/portions.sql", portions=portions, **context)
            by_node[np.ix_(leaves, classes)] += weights
    return ClassOutcomes(actual, weight, probabilities, predicted, by_node)


def quantity_outcomes(scored: ScoringInput, task: Regression, rows: Rows) -> Floats:
    """(n_nodes, 6): in the leaves, the sums of scoring/errors.sql, in the task's unit."""
    cases, nodes = scored.cases, scored.trained.nodes
    db, means = cases.dialect.fragments, [cases.dialect.double(node.mean) for node in nodes]
    mean = db.as_double(db.pick("sqltree_node", means))
    source, node = routed(scored)
    place, *sums = scored.engine.arrays(
        "scoring/errors.sql",
        rows=replace(rows, source=source),
        target=as_quantity(scored.own(task.target), "The target") if scored.has(task.target) else None,
        unit=task.unit,
        node=node,
        mean=mean,
        prediction=sql.prediction(cases) if task.centres else mean,
    )
    _check_any(place)
    by_node = np.zeros((len(nodes), len(sums)))
    by_node[place - 1] = np.nan_to_num(np.array(sums, dtype=float).T)
    return by_node


def _check_any(groups: Floats) -> None:
    if not len(groups):
        raise SqlTreeError("The source has no rows.")
