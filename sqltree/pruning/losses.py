"""What a node would lose as a leaf, on its own rows and on held-out ones. A quantity's is in its unit."""

import numpy as np

from sqltree.arrays import Floats, ratio
from sqltree.errors import SqlTreeError
from sqltree.model.nodes import Node, Nodes
from sqltree.model.tasks import Classification, Regression, Supervised
from sqltree.pruning.pruner import Grown

LOSSES = ("brier", "error", "log")

_LOPSIDED = 0.95


def chosen_loss(loss: str | None, root: Node, task: Supervised, validating: bool) -> str:
    """The Brier score hardly notices a class of 1 in 1,000, and validates it as noise; log loss does not."""
    if isinstance(task, Regression):
        if loss == "log":
            raise SqlTreeError(
                "Log loss is for classes. A quantity is judged by squared error: leave loss out."
            )
        return "error"
    if loss or task.costs:
        return loss or "error"
    return "log" if validating and task.probabilities([root]).max() > _LOPSIDED else "brier"


def training_loss(nodes: Nodes, task: Supervised, loss: str) -> Floats:
    """(n_nodes,): the total over each node's rows."""
    if isinstance(task, Regression):
        return task.impurities(nodes)
    return np.asarray((task.counts(nodes) * _row_losses(nodes, task, loss, unseen=0)).sum(axis=1))


def held_out_loss(tree: Grown, task: Supervised, loss: str) -> Floats:
    """(3, n_nodes): the held-out weight, the total loss, and the total of its square."""
    if isinstance(task, Regression):
        return tree.held_out.T[::2]
    losses = _row_losses(tree.nodes, task, loss, unseen=0.5)
    return np.array([(tree.held_out * losses**power).sum(axis=1) for power in range(3)])


def _row_losses(nodes: Nodes, task: Classification, loss: str, unseen: float) -> Floats:
    """(n_nodes, n_classes): the loss on one row of each class.

    Log loss is infinite on a class that a node never saw, so there it is given `unseen` rows, or
    its share of the root if that is less.
    """
    if loss == "error":
        return np.asarray(task.cost_matrix.T[task.predictions(nodes)] * task.class_weights)
    probabilities = task.probabilities(nodes)
    if loss == "log":
        weights = task.counts(nodes) @ task.class_weights
        floor = np.minimum(
            ratio(unseen * task.class_weights, np.maximum(weights, 1)[:, None]), probabilities[0]
        )
        shares = np.where(probabilities > 0, probabilities, floor)
        return np.asarray(-np.log(np.where(shares > 0, shares, 1)) * task.class_weights)
    distance = (probabilities**2).sum(axis=1, keepdims=True) - 2 * probabilities + 1
    return np.asarray(np.maximum(distance, 0) * task.class_weights)
