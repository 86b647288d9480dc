"""Each node as people see it, for text, tables and pictures alike."""

from dataclasses import dataclass

import numpy as np

from sqltree.export import wording
from sqltree.model.columns import plain
from sqltree.model.labels import class_of_interest
from sqltree.model.model import Model
from sqltree.model.nodes import Node, depths, parents
from sqltree.model.tasks import Classification, Clustering, Regression


@dataclass(frozen=True)
class NodeView:
    index: int  # among the model's nodes
    node: Node
    parent: int  # -1 for the root
    depth: int
    children: tuple[int, ...]  # those that have rows
    condition: str  # of the branch that leads here
    leaves: range  # the numbers of the leaves from here down
    prediction: str
    shares: tuple[float, ...]  # of the classes, as observed
    rate: str  # that of the class of interest or, among many classes and none named, of the predicted one
    reason: str

    @property
    def leaf(self) -> int | None:
        return None if self.node.children else self.leaves.start


def node_views(model: Model) -> dict[int, NodeView]:
    """By index, in reading order. Leaves without rows are left out."""
    nodes, task = model.nodes, model.task
    conditions = ["all rows"] * len(nodes)
    ends = np.searchsorted(model.leaves, np.arange(len(nodes)), "right").tolist()
    for index, node in reversed(list(enumerate(nodes))):
        for branch, child in enumerate(node.children):
            assert node.split is not None
            conditions[child] = node.split.text(model.features, branch)
            ends[index] = max(ends[index], ends[child])
    firsts = (np.searchsorted(model.leaves, np.arange(len(nodes))) + 1).tolist()
    rates = [""] * len(nodes)
    if isinstance(task, Classification):
        classes = class_names(model)
        codes = task.predictions(nodes).tolist()
        predictions = [classes[code] for code in codes]
        suffix = ""
        if task.n_classes == 2 or task.label is not None:
            codes = [class_of_interest(model)] * len(nodes)
            suffix = f" {classes[codes[0]]}"
        rates = [
            wording.percent(n.counts[code] / (n.rows or 1)) + suffix
            for n, code in zip(nodes, codes, strict=True)
        ]
    elif isinstance(task, Regression):
        predictions = [wording.number(node.mean) for node in nodes]
    else:
        predictions = [
            "" if n.children else f"segment {first}" for n, first in zip(nodes, firsts, strict=True)
        ]
    return {
        index: NodeView(
            index,
            node,
            parent,
            depth,
            tuple(child for child in node.children if nodes[child].rows),
            conditions[index],
            range(firsts[index], ends[index] + 1),
            predictions[index],
            tuple(count / node.rows for count in node.counts),
            rates[index],
            wording.reason_text(model, node),
        )
        for index, (node, parent, depth) in enumerate(
            zip(nodes, parents(nodes).tolist(), depths(nodes), strict=True)
        )
        if node.rows
    }


def class_names(model: Model) -> list[str]:
    task = model.task
    return [task.target.shown(c) for c in task.target.levels] if isinstance(task, Classification) else []


def summary(model: Model) -> str:
    task, rows, n_leaves = model.task, model.nodes[0].rows, len(model.leaves)
    if isinstance(task, Clustering):
        n_targets = sum(weight > 0 for weight in task.weights)
        what = f"Clustering by {n_targets:,} {'column' if n_targets == 1 else 'columns'}"
        one, many = "segment", "segments"
    else:
        kind = "regression" if isinstance(task, Regression) else "classification"
        what, one, many = f"{model.method} {kind} of {plain(task.target.name)}", "leaf", "leaves"
    sample = f" (splits chosen on {wording.count(model.sample)})" if model.sample else ""
    return (
        f"{what}: {wording.count(rows)} {'row' if rows == 1 else 'rows'}{sample}, "
        f"{n_leaves:,} {one if n_leaves == 1 else many}, depth {max(depths(model.nodes))}"
    )
