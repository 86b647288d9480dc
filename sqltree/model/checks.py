"""What a model's annotations cannot say. A file that passes is safe to print, score and export."""

from collections.abc import Sequence
from itertools import pairwise

from sqltree.model.columns import Column, Kind, Stored
from sqltree.model.model import Model
from sqltree.model.nodes import Node, Nodes, Split, depths
from sqltree.model.splits import Cut
from sqltree.model.tasks import Classification, Clustering, Regression

MAX_DEPTH = 200
_MOST_ROWS = 1e100


def check_model(model: Model) -> None:
    """Raises ValueError, naming the fault."""
    for column in model.features:
        _check_column(column)
    _check_shape(model.nodes)
    for node in model.nodes:
        _check_routes(node, model)
    for feature, value in model.imputed:
        _check_values(_feature(model, feature), [value])
    for feature in model.complete:
        _feature(model, feature)
    if (pruning := model.pruning) and pruning.chosen is not None:
        _require(pruning.chosen < len(pruning.steps), "the chosen pruning step is absent")
    task = model.task
    is_plain = isinstance(task, Classification) and not task.costs
    _require(is_plain or model.missing != "fractional", "only plain classes can be blended")
    _require(isinstance(task, Classification) or all(n.rows for n in model.nodes), "a node has no rows")
    _require(isinstance(task, Regression) or not any(n.equation for n in model.nodes), "a stray equation")
    if isinstance(task, Classification):
        _check_classification(task, model.nodes)
    elif isinstance(task, Regression):
        _check_regression(task, model)
    else:
        _check_clustering(task, model)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _check_shape(nodes: Nodes) -> None:
    _require(nodes and nodes[0].rows and all(n.rows < _MOST_ROWS for n in nodes), "a node has no rows")
    pending = [0]
    for index, node in enumerate(nodes):
        _require(pending and pending.pop() == index, "the nodes do not form a tree")
        pending.extend(reversed(node.children))
        _require(len(node.children) >= 2 if node.split else not node.children, "a split needs two children")
    _require(not pending, "the nodes do not form a tree")
    for node in (node for node in nodes if node.children):
        _require(node.rows and any(nodes[child].rows for child in node.children), "a split has no rows")
        _require(abs(node.gain) < _MOST_ROWS, "a gain is out of range")
    _require(max(depths(nodes)) <= MAX_DEPTH, f"the tree is deeper than {MAX_DEPTH}")


def _check_routes(node: Node, model: Model) -> None:
    if node.split:
        _check_split(node.split, len(node.children), model)
    _require(not node.surrogates or (node.split and model.missing == "surrogate"), "a stray surrogate")
    if node.split and model.missing == "surrogate":
        for split in node.splits:
            _check_split(split, 2, model)
            sides = [True] * (len(split.breaks) + 1) if isinstance(split, Cut) else split.groups
            _require(len(sides) == 2 and all(sides), "a split is not binary")
        _require(all(surrogate.adjusted <= 2 for surrogate in node.surrogates), "an agreement is over 1")


def _check_classification(task: Classification, nodes: Nodes) -> None:
    _check_column(task.target)
    n_classes = task.n_classes
    _require(n_classes and all(len(node.counts) == n_classes for node in nodes), "counts and classes differ")
    _require(task.label is None or task.label < n_classes, "the label is no class")
    _require(len(task.prior_weights) in (0, n_classes), "priors and classes differ")
    _require(all(0 < weight < _MOST_ROWS for weight in task.prior_weights), "a prior is out of range")
    _require({len(task.costs), *map(len, task.costs)} in ({0}, {n_classes}), "costs and classes differ")
    _require(all(abs(sum(n.counts) - n.rows) <= 1e-6 * n.rows for n in nodes), "counts and rows differ")


def _check_regression(task: Regression, model: Model) -> None:
    _check_column(task.target)
    _require(all(_feature(model, f).kind.is_number for f, _ in task.centres), "an equation needs numbers")
    terms = {feature for node in model.nodes if node.equation for feature, _ in node.equation.slopes}
    _require(terms <= dict(task.centres).keys(), "an equation's feature has no centre")
    _require(all(node.deviation / 1e100 < task.unit for node in model.nodes), "a deviation is out of range")


def _check_clustering(task: Clustering, model: Model) -> None:
    _require(len(task.weights) == len(task.columns), "weights and columns differ")
    _require(len(task.profiles) == len(model.leaves) + 1, "profiles and segments differ")
    for column in task.columns:
        _check_column(column)
    for profile in task.profiles:
        _require(len(profile) == len(task.columns), "profiles and columns differ")
        for column, summary in zip(task.columns, profile, strict=True):
            _require(len(summary.counts) == len(column.levels), "a profile and its categories differ")
            _require(column.levels or column.kind.is_ordered, "a profile and its categories differ")
            _require(max(summary.known, sum(summary.counts)) < _MOST_ROWS, "a profile has too many rows")
            if not column.levels and column.kind is not Kind.FLOAT:
                column.spell(round(summary.mean))


def _check_column(column: Column) -> None:
    timed = column.kind in (Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.DURATION)
    scale_fits = column.kind is Kind.DECIMAL or column.scale in ((6, 9) if timed else (0,))
    _require(scale_fits, f"column {column.name!r} has a wrong scale")
    _require(column.kind is Kind.TEXT or column.padding == "none", f"column {column.name!r} cannot be padded")
    _require(len(set(column.levels)) == len(column.levels), f"column {column.name!r} repeats a category")
    _check_values(column, column.levels)


def _check_values(column: Column, values: Sequence[Stored]) -> None:
    for value in values:
        _require(type(value) is column.kind.stored_as, f"column {column.name!r} has a wrong value")
        column.spell(value)


def _feature(model: Model, feature: int) -> Column:
    _require(feature < len(model.features), "a feature is absent")
    return model.features[feature]


def _check_split(split: Split, n_children: int, model: Model) -> None:
    for feature in split.features:
        _feature(model, feature)
    column = split.expression.column(model.features)
    if isinstance(split, Cut):
        _check_values(column, split.breaks)
        in_order = column.kind.is_ordered and all(a < b for a, b in pairwise(split.breaks))
        _require(in_order and not column.levels, "a cut is out of order")
        reached = {*range(len(split.breaks) + 1), split.missing}
    else:
        codes = [code for group in split.groups for code in group]
        _require(len(set(codes)) == len(codes), "a category goes two ways")
        _require(column.levels and all(c < len(column.levels) for c in codes), "a split names no category")
        reached = {*range(len(split.groups)), split.missing, split.unseen}
    _require(reached == set(range(n_children)), "a split and its children differ")
