"""A numeric target. Its sums are the weight, Σy and Σy², with y measured from a centre and in a unit.

Held-out rows are summed as Σr⁰ to Σr⁴, where r is y less the node's mean. The last gives the standard error
of the squared loss.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Array, Bools, Floats, ratio
from sqltree.errors import SqlTreeError
from sqltree.model.nodes import Node, Nodes, parents
from sqltree.model.tasks import Regression
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.moments import RELIABLE_SHARE
from sqltree.statistics.significance import Tests, f_test, mean_differences
from sqltree.targets.bounds import at_corners, when_sorted
from sqltree.targets.criteria import SQUARED_ERROR
from sqltree.targets.target import Bound, SupervisedTarget

_LEAKED_SHARE = 0.98


class Quantity(SupervisedTarget):
    template = "targets/quantity.sql"
    criterion = SQUARED_ERROR
    n_sums = 3
    factors = np.ones(3)

    def __init__(self, task: Regression) -> None:
        self.task, self.unit = task, task.unit

    def varies(self, sums: Floats) -> Bools:
        return _squares(sums) > 0

    def is_imprecise(self, sums: Floats, measured: Floats) -> Bools:
        return np.asarray((sums[0] != 0) & (_squares(sums) <= RELIABLE_SHARE * measured[2]))

    def leaf(self, sums: Floats, centre: float) -> Node:
        weight, total, raw_squares = sums.tolist()
        if not weight:
            return Node(0.0)
        deviation = math.sqrt(max(raw_squares - total * total / weight, 0.0) / weight)
        return Node(weight, mean=(centre + total / weight) * self.unit, deviation=deviation * self.unit)

    def bounds(self) -> list[Bound]:
        return [partial(when_sorted, self), partial(at_corners, self, _corners)]

    def category_means(self, sums: Floats) -> Floats:
        return np.asarray(sums[1] / sums[0])

    def category_scores(self, sums: Floats) -> Floats:
        return self.category_means(sums).astype(np.float32).astype(float)

    def dimensions(self, sums: Floats) -> Array:
        return np.ones(sums.shape[1])

    def association(self, groups: Histogram) -> Tests:
        return mean_differences(groups)

    def difference_log_p(self, a: Floats, b: Floats) -> Floats:
        n_a, n_b, raw = a[0], b[0], a[2] + b[2]
        between = (a[1] / n_a - b[1] / n_b) ** 2 * n_a * n_b / (n_a + n_b)
        within = np.maximum(raw - a[1] ** 2 / n_a - b[1] ** 2 / n_b, 0)
        # Two groups of one and the same value differ only by rounding.
        between = np.where(between > 1e-20 * raw, between, 0.0)
        return f_test(between, within, np.ones(len(raw)), n_a + n_b - 2).log_p

    def suggests_leak(self, share_removed: float, parts: Floats) -> bool:
        return share_removed >= _LEAKED_SHARE

    def choose_loss(self, loss: str | None, root: Node, validating: bool) -> str:
        if loss == "log":
            raise SqlTreeError(
                "Log loss is for classes. A quantity is judged by squared error: leave loss out."
            )
        return "error"

    def training_loss(self, nodes: Nodes, loss: str) -> Floats:
        return self.task.impurities(nodes)

    def held_out_loss(self, nodes: Nodes, held_out: Floats, loss: str) -> Floats:
        return held_out.T[::2]

    def pool_held_out(self, nodes: Nodes, in_leaves: Floats) -> Floats:
        """A child's powers are moved to its parent's mean by the binomial theorem."""
        powers = in_leaves.tolist()
        for index, parent in reversed(list(enumerate(parents(nodes).tolist()))[1:]):
            shift, own = nodes[index].mean / self.unit - nodes[parent].mean / self.unit, powers[index]
            if own[0]:
                for k in range(len(own)):
                    terms = (math.comb(k, i) * own[i] * shift ** (k - i) for i in range(k + 1))
                    powers[parent][k] += sum(terms)
        return np.array(powers)

    def with_held_out(self, node: Node, held_out: Floats) -> Node:
        weight, total, squares, *_ = held_out.tolist()
        rows = node.rows + weight
        squares += node.rows * (node.deviation / self.unit) ** 2 - total * total / rows
        mean, deviation = node.mean + total / rows * self.unit, math.sqrt(max(squares, 0) / rows) * self.unit
        return replace(node, rows=rows, mean=mean, deviation=deviation)


def _squares(sums: Floats) -> Floats:
    """About the mean."""
    return np.asarray(np.maximum(sums[2] - ratio(sums[1] * sums[1], sums[0]), 0))


def _corners(inside: Floats) -> Iterator[Floats]:
    """By Cauchy and Schwarz, a part's sum strays from its share by at most half of √(weight × SS)."""
    weight, total, squares = inside
    spread = np.maximum(squares - ratio(total**2, weight), 0) + 1e-12 * np.abs(squares)
    stray = np.sqrt(weight * spread) / 2
    for share, sign in product([0.0, 1.0], [-1.0, 1.0]):
        yield np.array([share * weight, share * total + sign * stray, squares])
