"""One rule for each leaf."""

from dataclasses import dataclass
from typing import Any

from sqltree.export.cases import Cases
from sqltree.export.paths import node_paths
from sqltree.export.wording import equation_text, path_text
from sqltree.model.labels import class_of_interest
from sqltree.model.model import Model
from sqltree.model.nodes import Node
from sqltree.model.tasks import Classification, Regression


@dataclass(frozen=True)
class Rule:
    leaf: int
    where: str  # SQL that is true of exactly the rows that reach the leaf
    description: str  # the same in words, for the values seen in training
    rows: float
    prediction: Any  # a class, a mean or a segment's number
    probabilities: dict[Any, float]  # by class, adjusted for any priors
    lift: float  # the observed share of the class `label` here, or the mean, over that of all rows
    shares: dict[Any, float]  # by class, as observed
    equation: str | None = None  # of a linear leaf, in words
    label: Any = None  # the class of interest


def leaf_rules(cases: Cases) -> list[Rule]:
    model, paths = cases.model, node_paths(cases.model)
    leaves = [model.nodes[index] for index in model.leaves]
    task, label = model.task, None
    if isinstance(task, Classification):
        label = task.target.native(task.target.levels[class_of_interest(model)])
    return [
        Rule(
            number,
            cases.where(paths[index]),
            path_text(model.features, paths[index].seen),
            whole_if_possible(leaf.rows),
            *outcome,
            equation_text(model, leaf),
            label,
        )
        for number, (index, leaf, outcome) in enumerate(
            zip(model.leaves, leaves, _outcomes(model, leaves), strict=True), 1
        )
    ]


def _outcomes(
    model: Model, leaves: list[Node]
) -> list[tuple[Any, dict[Any, float], float, dict[Any, float]]]:
    """The prediction, probabilities, lift and shares of each of these nodes, none of which is empty."""
    task, root = model.task, model.nodes[0]
    if isinstance(task, Regression):
        return [(leaf.mean, {}, leaf.mean / root.mean if root.mean else 0.0, {}) for leaf in leaves]
    if not isinstance(task, Classification):
        return [(number, {}, 1.0, {}) for number in range(1, len(leaves) + 1)]
    classes = [task.target.native(level) for level in task.target.levels]
    chosen = class_of_interest(model)
    overall = root.counts[chosen] / root.rows
    return [
        (
            classes[code],
            dict(zip(classes, probabilities.tolist(), strict=True)),
            leaf.counts[chosen] / leaf.rows / overall if overall else 0.0,
            {label: count / leaf.rows for label, count in zip(classes, leaf.counts, strict=True)},
        )
        for leaf, code, probabilities in zip(
            leaves, task.predictions(leaves), task.probabilities(leaves), strict=True
        )
    ]


def whole_if_possible(rows: float) -> float:
    return int(rows) if rows.is_integer() else rows
