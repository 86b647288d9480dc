"""What a candidate split does to the dispersion of each target."""

from collections.abc import Sequence

import numpy as np

from sqltree.arrays import Floats, Ints, ratio
from sqltree.methods.clustering.candidates import Candidates
from sqltree.statistics.protocol import Statistics
from sqltree.statistics.requests import CandidateChildren, Child, Order
from sqltree.targets.multiple import MultipleTargets


class Dispersions:
    """One level's targets: the numeric ones first. A fall is a drop in a target's dispersion."""

    def __init__(
        self, stats: Statistics, target: MultipleTargets, absolute: bool, by_root: bool, root: Floats | None
    ) -> None:
        """`root` is each target's dispersion in all rows, or None if this is the root's level."""
        self._stats, self._target, self._n_numeric = stats, target, len(target.numeric)
        self._is_absolute = absolute and bool(target.numeric)
        found = stats.moments(target.numeric, clip=False) if target.numeric else None
        self._scalers = found.scalers if found else []
        self._cells = stats.target_histogram(self._scalers)
        self._squares = found.squares[..., 0].T if found else np.empty((0, stats.n_nodes))
        impurities = target.impurities(self._cells.known[:, :: len(stats.features)])
        self._own = np.vstack([self._squares, impurities])
        if found and self._is_absolute:
            mean, _ = stats.absolute_deviations(found, np.arange(stats.n_nodes))
            self._own[: self._n_numeric] = (mean * found.weight)[..., 0].T
        self._is_measured = np.array([self._is_absolute] * self._n_numeric + target.is_pooled)
        self._estimated = self._own.copy()
        if any(target.is_pooled):
            orders = [Order(node, 0, self.cells(node, 0)[0]) for node in range(stats.n_nodes)]
            whole = CandidateChildren(orders, [Child(order.node, 0, len(order.codes)) for order in orders])
            pooled = self._n_numeric + np.flatnonzero(target.is_pooled)
            self._own[pooled] = stats.dispersions(whole, [], np.empty(0))[pooled]
        self.root = self._own[:, 0] if root is None else root
        self._norms = np.broadcast_to(self.root[:, None], self._own.shape) if by_root else self._own

    def gain(self, node: int, falls: Floats) -> Floats:
        return np.asarray(ratio(self._target.shares, self._norms[:, node]) @ falls)

    def share_of_root(self, falls: Floats) -> float:
        return float(ratio(self._target.shares, self.root) @ falls)

    def estimate(self, node: int, candidates: Candidates) -> Floats:
        """(n_targets, n_candidates): the falls, exact but for those that `measure` would measure."""
        target, left, right = self._target, candidates.left, candidates.right
        n_left, n_right = left[target.known], right[target.known]
        gap = ratio(left[target.totals], n_left) - ratio(right[target.totals], n_right)
        between = np.minimum(ratio(gap**2 * n_left * n_right, n_left + n_right), self._squares[:, [node]])
        if self._is_absolute:
            # Absolute deviation falls about as the standard deviation does.
            kept = np.sqrt(1 - ratio(between, self._squares[:, [node]]))
            between = (1 - kept) * self._own[: self._n_numeric, [node]]
        impurity = self._estimated[self._n_numeric :, [node]]
        return np.vstack([between, impurity - self._target.impurities(left) - self._target.impurities(right)])

    def measure(self, shortlists: Sequence[Candidates]) -> list[Floats]:
        """Each node's exact falls."""
        falls = [self.estimate(node, candidates) for node, candidates in enumerate(shortlists)]
        orders: list[Order] = []
        children = []
        for candidates in shortlists:
            used, position = np.unique(candidates.order, return_inverse=True)
            sizes = candidates.n_left.tolist()
            for order, n_left in zip((len(orders) + position).tolist(), sizes, strict=True):
                children += [Child(order, 0, n_left - 1), Child(order, n_left, 2**31)]
            orders += [candidates.orders[order] for order in used.tolist()]
        if not children or not self._is_measured.any():
            return falls
        sides = np.hstack([np.stack([c.left, c.right], axis=-1).reshape(len(c.left), -1) for c in shortlists])
        means = ratio(sides[self._target.totals], sides[self._target.known])
        scalers = self._scalers if self._is_absolute else []
        found = self._stats.dispersions(CandidateChildren(orders, children), scalers, means)
        ends = np.cumsum([len(candidates.order) for candidates in shortlists])
        for node, remaining in enumerate(np.split(found[:, ::2] + found[:, 1::2], ends[:-1], axis=1)):
            own = self._own[:, [node]]
            falls[node][self._is_measured] = np.where(own > 0, own - remaining, 0)[self._is_measured]
        return falls

    def cells(self, node: int, feature: int) -> tuple[Ints, Floats]:
        cells = self._cells
        part = cells.cells(node * len(self._stats.features) + feature)
        return cells.least[part], cells.sums[:, part]

    def first_component(self, node: int, sums: Floats) -> Floats:
        """Each category's score on the main direction in which the categories' target means differ."""
        parts = [(sums[self._target.totals], sums[self._target.known])]
        parts += [(sums[part], sums[part].sum(axis=0, keepdims=True)) for part in self._target.categories]
        spread = np.append(self._squares[:, node], self._estimated[self._n_numeric :, node])
        factor = np.sqrt(ratio(self._target.shares, spread))
        factors = [factor[: self._n_numeric, None], *factor[self._n_numeric :]]
        means = np.vstack(
            [
                np.where(n > 0, ratio(total, n) - ratio(total.sum(axis=1), n.sum(axis=1))[:, None], 0) * f
                for (total, n), f in zip(parts, factors, strict=True)
            ]
        )
        direction = np.linalg.svd(means * np.sqrt(sums[0]), full_matrices=False)[0][:, 0]
        scores = direction @ means
        scores = ratio(scores, np.abs(scores).max()).round(10)
        return np.asarray(scores * -np.sign(scores[np.argmax(scores != 0)]))
