"""One rule for each leaf."""

from dataclasses import dataclass, replace
from typing import Any

from sqltree.export.cases import Cases
from sqltree.export.paths import node_paths
from sqltree.export.wording import equation_text, path_text
from sqltree.model.labels import class_of_interest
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
    model, paths, root = cases.model, node_paths(cases.model), cases.model.nodes[0]
    leaves, rules = [model.nodes[index] for index in model.leaves], []
    for number, (index, leaf) in enumerate(zip(model.leaves, leaves, strict=True), 1):
        where, text = cases.where(paths[index]), path_text(model.features, paths[index].seen)
        rule = Rule(number, where, text, whole_if_possible(leaf.rows), number, {}, 1.0, {})
        if isinstance(model.task, Regression):
            lift = leaf.mean / root.mean if root.mean else 0.0
            rule = replace(rule, prediction=leaf.mean, lift=lift, equation=equation_text(model, leaf))
        rules.append(rule)
    if not isinstance(task := model.task, Classification):
        return rules
    classes, chosen = [task.target.native(level) for level in task.target.levels], class_of_interest(model)
    overall, predictions = root.counts[chosen] / root.rows, task.predictions(leaves)
    for i, (leaf, probabilities) in enumerate(zip(leaves, task.probabilities(leaves).tolist(), strict=True)):
        rules[i] = replace(
            rules[i],
            prediction=classes[predictions[i]],
            probabilities=dict(zip(classes, probabilities, strict=True)),
            lift=leaf.counts[chosen] / leaf.rows / overall if overall else 0.0,
            shares={label: count / leaf.rows for label, count in zip(classes, leaf.counts, strict=True)},
            label=classes[chosen],
        )
    return rules


def whole_if_possible(rows: float) -> float:
    return int(rows) if rows.is_integer() else rows
