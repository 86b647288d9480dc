"""A target of classes. Its sums are each class's weight, on training and on held-out rows alike."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Array, Bools, Floats, Ints, ratio
from sqltree.model.nodes import Node, Nodes, pooled_upwards
from sqltree.model.tasks import Classification
from sqltree.statistics.crimcoord import crimcoord
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.significance import Tests, chi_square, log_chi_square_tail
from sqltree.statistics.sparse_tables import guard_large_tables
from sqltree.targets.bounds import at_corners, by_class, when_sorted
from sqltree.targets.criteria import GINI
from sqltree.targets.target import Bound, SupervisedTarget

_MOST_CLASSES_FOR_CORNERS = 5
_LOPSIDED = 0.95
_LEAKED_ACCURACY, _LEAKED_SHARE = 0.97, 0.85


class Classes(SupervisedTarget):
    template = "targets/classes.sql"
    criterion = GINI
    task: Classification

    def __init__(self, task: Classification, totals: Sequence[float]) -> None:
        """`totals` is the weight of each class in the table."""
        self.task, self._total = task, sum(totals)
        self.n_sums = self.n_weights = task.n_classes
        # The "altered priors", by which costs steer the splits too.
        factors = task.class_weights
        if task.costs and task.n_classes > 1:
            factors = factors * task.cost_matrix.sum(axis=1)
        self.factors = factors * (self._total / (factors * totals).sum())

    def unpack(self, n_groups: int, group: Array, columns: Sequence[Array]) -> Floats:
        code, weight = columns
        sums = np.zeros((self.n_sums, n_groups))
        sums.ravel()[code * np.int64(n_groups) + group] = weight.astype(float)
        return sums

    def weight(self, sums: Floats) -> Floats:
        return np.asarray(sums.sum(axis=0))

    def varies(self, sums: Floats) -> Bools:
        return np.asarray((sums > 1e-12 * self._total).sum(axis=0) > 1)

    def leaf(self, sums: Floats, centre: float) -> Node:
        counts = np.maximum(sums, 0)
        return Node(float(counts.sum()), tuple(counts.tolist()))

    def bounds(self) -> list[Bound]:
        tightest = partial(at_corners, self, _corners)
        if self.n_sums == 2:
            return [tightest]
        quick: list[Bound] = [partial(by_class, self), partial(when_sorted, self)]
        return [*quick, tightest] if self.n_sums <= _MOST_CLASSES_FOR_CORNERS else quick

    def category_means(self, sums: Floats) -> Floats | None:
        return sums[-1] / sums.sum(axis=0) if self.n_sums <= 2 else None

    def category_scores(self, sums: Floats) -> Floats:
        scores = crimcoord(sums.T * self.factors)
        return np.zeros(sums.shape[1]) if scores is None else scores

    def dimensions(self, sums: Floats) -> Array:
        return np.asarray(np.maximum((sums > 0).sum(axis=0) - 1.0, 1))

    def association(self, groups: Histogram) -> Tests:
        return chi_square(groups)

    def sparse_association(self, groups: Histogram, n_categories: Ints) -> Tests:
        return guard_large_tables(groups, chi_square(groups), n_categories)[0]

    def difference_log_p(self, a: Floats, b: Floats) -> Floats:
        n_a, n_b = self.weight(a), self.weight(b)
        statistic = ratio((a * n_b - b * n_a) ** 2, a + b).sum(axis=0) / (n_a * n_b)
        return log_chi_square_tail(statistic, self.dimensions(a + b))

    def suggests_leak(self, share_removed: float, parts: Floats) -> bool:
        is_accurate = parts.max(axis=0).sum() >= _LEAKED_ACCURACY * parts.sum()
        return bool(is_accurate and share_removed >= _LEAKED_SHARE)

    def choose_loss(self, loss: str | None, root: Node, validating: bool) -> str:
        """The Brier score validates a class of 1 in 1,000 as noise; log loss does not."""
        if loss or self.task.costs:
            return loss or "error"
        return "log" if validating and self.task.probabilities([root]).max() > _LOPSIDED else "brier"

    def training_loss(self, nodes: Nodes, loss: str) -> Floats:
        losses = _row_losses(nodes, self.task, loss, unseen=0)
        return np.asarray((self.task.counts(nodes) * losses).sum(axis=1))

    def held_out_loss(self, nodes: Nodes, held_out: Floats, loss: str) -> Floats:
        losses = _row_losses(nodes, self.task, loss, unseen=0.5)
        return np.array([(held_out * losses**power).sum(axis=1) for power in range(3)])

    def pool_held_out(self, nodes: Nodes, in_leaves: Floats) -> Floats:
        return pooled_upwards(nodes, in_leaves)

    def with_held_out(self, node: Node, held_out: Floats) -> Node:
        counts = tuple((held_out + node.counts).tolist())
        return replace(node, rows=node.rows + float(held_out.sum()), counts=counts)


def _corners(inside: Floats) -> Iterator[Floats]:
    """Each class goes left whole, or not at all."""
    for goes_left in product([0.0, 1.0], repeat=len(inside)):
        yield inside * np.array(goes_left)[:, None]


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
        floor = ratio(unseen * task.class_weights, np.maximum(weights, 1)[:, None])
        shares = np.where(probabilities > 0, probabilities, np.minimum(floor, probabilities[0]))
        return np.asarray(-np.log(np.where(shares > 0, shares, 1)) * task.class_weights)
    distance = (probabilities**2).sum(axis=1, keepdims=True) - 2 * probabilities + 1
    return np.asarray(np.maximum(distance, 0) * task.class_weights)
