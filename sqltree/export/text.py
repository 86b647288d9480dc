"""The tree, its importances and its pruning path as text for a terminal."""

import numpy as np

from sqltree.arrays import ratio
from sqltree.export import wording
from sqltree.export.views import NodeView, class_names, node_views, summary
from sqltree.model.columns import plain
from sqltree.model.importance import importances
from sqltree.model.model import Model
from sqltree.model.segments import explained
from sqltree.model.tasks import Classification, Clustering, Regression

_CLASSES_IN_COLUMNS = 4


def tree_text(model: Model) -> str:
    views = node_views(model)
    header, outcomes = outcome_columns(model)
    last = "split chosen by" if model.nodes[0].split else ""
    if any(node.equation for node in model.nodes):
        last = f"{last}, or equation" if last else "equation"
    rows = []
    for (index, view), branch in zip(views.items(), _branches(views), strict=True):
        note = view.reason or wording.equation_text(model, view.node) or ""
        rows.append([branch, str(view.leaf or ""), *outcomes[index], note])
    is_clustering = isinstance(model.task, Clustering)
    numeric = [column for column, title in enumerate(header, start=2) if (title, column) != ("predicts", 3)]
    body = wording.table(
        ["", "segment" if is_clustering else "leaf", *header, last], rows, right=[1, *numeric]
    )
    return f"{summary(model)}\n{subtitle(model)}\n\n{body}"


def subtitle(model: Model) -> str:
    if model.why_one_leaf:
        return model.why_one_leaf
    if isinstance(model.task, Clustering):
        return f"Explains {wording.percent(explained(model)[-1])} of the dispersion"
    return f"Pruned by {model.pruning.description}" if model.pruning else "Not pruned"


def importance_text(model: Model) -> str:
    rows = [[plain(name), wording.percent(share)] for name, share in importances(model).items()]
    return wording.table(["feature", "importance"], rows, right=[1])


def pruning_text(model: Model) -> str:
    if not model.pruning or not model.pruning.steps:
        return "This tree was not pruned by cost-complexity, so it has no pruning path."
    rows = []
    for position, step in enumerate(model.pruning.steps):
        figures = [step.cp, step.risk, step.validation_risk, step.standard_error]
        mark = "*" if position == model.pruning.chosen else ""
        rows.append([mark, f"{step.leaves:,}", *("" if v is None else wording.number(v) for v in figures)])
    header = ["", "leaves", "cp", "training risk", "validation risk", "standard error"]
    return wording.table(header, rows, right=range(6))


def surrogates_text(model: Model) -> str:
    views = node_views(model)
    rows = [
        ["" if rank else views[view.children[0]].condition, text]
        for view in views.values()
        for rank, text in enumerate(wording.surrogates_text(model, view.node))
    ]
    if not rows:
        return "This tree has no surrogates."
    return wording.table(["split", "if that is unknown"], rows, right=[])


def outcome_columns(model: Model) -> tuple[list[str], list[list[str]]]:
    """A header, and for each node its rows, its prediction and the observed rates."""
    task, nodes = model.task, model.nodes
    if isinstance(task, Regression):
        figures = [
            [wording.count(n.rows), wording.number(n.mean), wording.number(n.deviation)] for n in nodes
        ]
        return ["rows", "mean", "deviation"], figures
    if not isinstance(task, Classification):
        figures = [[wording.count(n.rows), wording.percent(n.rows / nodes[0].rows)] for n in nodes]
        return ["rows", "share"], figures
    classes, predicted, counts = class_names(model), task.predictions(nodes), task.counts(nodes)
    shares, own = ratio(counts, counts.sum(axis=1, keepdims=True)), (np.arange(len(counts)), predicted)
    header, rates = (
        (classes, shares) if len(classes) <= _CLASSES_IN_COLUMNS else (["share"], shares[own][:, None])
    )
    if len(classes) > _CLASSES_IN_COLUMNS and task.label is not None:
        header, rates = [*header, classes[task.label]], np.column_stack([rates, shares[:, task.label]])
    if task.prior_weights:
        header, rates = [*header, "with priors"], np.column_stack([rates, task.probabilities(nodes)[own]])
    return ["rows", "predicts", *header], [
        [wording.count(node.rows), classes[code], *map(wording.percent, row)]
        for node, code, row in zip(nodes, predicted, rates.tolist(), strict=True)
    ]


def _branches(views: dict[int, NodeView]) -> list[str]:
    """Each node's condition, behind the lines that tie it to its parent."""
    labels, indents = [views[0].condition], {0: ""}
    for index, view in list(views.items())[1:]:
        last = index == views[view.parent].children[-1]
        labels.append(indents[view.parent] + ("└─ " if last else "├─ ") + view.condition)
        indents[index] = indents[view.parent] + ("   " if last else "│  ")
    return labels
