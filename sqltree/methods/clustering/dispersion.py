"""What a candidate split does to the dispersion of each target."""

from collections.abc import Mapping, Sequence

import numpy as np

from sqltree.arrays import Floats, Ints, ratio
from sqltree.methods.clustering.candidates import Candidates
from sqltree.queries.clustering import Child, Order, TargetSums
from sqltree.queries.nodes import Level


class Judge:
    """One level's targets: the numeric ones first. A fall is a drop in a target's dispersion."""

    def __init__(self, level: Level, by_target: Mapping[int, float], absolute: bool, by_root: bool) -> None:
        self._level, fields = level, level.table.schema.fields
        numeric = [target for target in by_target if fields[target].role != "nominal"]
        nominal = [target for target in by_target if fields[target].role == "nominal"]
        weights = np.array([by_target[target] for target in (*numeric, *nominal)])
        self._weights, self._n_numeric = weights / weights.sum(), len(numeric)
        self._is_absolute = absolute and bool(numeric)
        found = level.moments(numeric, clip=False) if numeric else None
        self._sums = sums = TargetSums(level, found.gauges if found else [], nominal)
        self._squares = found.squares[..., 0].T if found else np.empty((0, level.n_nodes))
        self._own = np.vstack([self._squares, self._impurities(sums.cells.known[:, :: len(level.fields)])])
        if found and self._is_absolute:
            mean, _ = level.absolute_deviations(found, np.arange(level.n_nodes))
            self._own[: len(numeric)] = (mean * found.weight)[..., 0].T
        self._is_measured = np.array([self._is_absolute] * len(numeric) + sums.is_pooled)
        self._estimated = self._own.copy()
        if any(sums.is_pooled):
            orders = [Order(node, 0, self.cells(node, 0)[0]) for node in range(level.n_nodes)]
            whole = [Child(node, 0, len(order.codes)) for node, order in enumerate(orders)]
            pooled = len(numeric) + np.flatnonzero(sums.is_pooled)
            self._own[pooled] = sums.dispersions(orders, whole, None)[pooled]
        if level.memory.root_dispersion is None:
            level.memory.root_dispersion = self._own[:, 0]
        self._root = level.memory.root_dispersion
        self._norms = np.broadcast_to(self._root[:, None], self._own.shape) if by_root else self._own

    def gain(self, node: int, falls: Floats) -> Floats:
        return np.asarray(ratio(self._weights, self._norms[:, node]) @ falls)

    def share_of_root(self, falls: Floats) -> float:
        return float(ratio(self._weights, self._root) @ falls)

    def estimate(self, node: int, candidates: Candidates) -> Floats:
        """(n_targets, n_candidates): the falls, exact but for those that `measure` would measure."""
        sums, left, right = self._sums, candidates.left, candidates.right
        n_left, n_right = left[sums.known], right[sums.known]
        gap = ratio(left[sums.totals], n_left) - ratio(right[sums.totals], n_right)
        between = np.minimum(ratio(gap**2 * n_left * n_right, n_left + n_right), self._squares[:, [node]])
        if self._is_absolute:
            # Absolute deviation falls about as the standard deviation does.
            kept = np.sqrt(1 - ratio(between, self._squares[:, [node]]))
            between = (1 - kept) * self._own[: self._n_numeric, [node]]
        impurity = self._estimated[self._n_numeric :, [node]]
        return np.vstack([between, impurity - self._impurities(left) - self._impurities(right)])

    def measure(self, shortlists: Sequence[Candidates]) -> list[Floats]:
        """Each node's exact falls."""
        falls = [self.estimate(node, candidates) for node, candidates in enumerate(shortlists)]
        orders: list[Order] = []
        children = []
        for candidates in shortlists:
            used, position = np.unique(candidates.order, return_inverse=True)
            for order, n_left in zip(
                (len(orders) + position).tolist(), candidates.n_left.tolist(), strict=True
            ):
                children += [Child(order, 0, n_left - 1), Child(order, n_left, 2**31)]
            orders += [candidates.orders[order] for order in used.tolist()]
        if not children or not self._is_measured.any():
            return falls
        sides = np.hstack([np.stack([c.left, c.right], axis=-1).reshape(len(c.left), -1) for c in shortlists])
        means = ratio(sides[self._sums.totals], sides[self._sums.known]) if self._is_absolute else None
        found = self._sums.dispersions(orders, children, means)
        ends = np.cumsum([len(candidates.order) for candidates in shortlists])
        for node, remaining in enumerate(np.split(found[:, ::2] + found[:, 1::2], ends[:-1], axis=1)):
            own = self._own[:, [node]]
            falls[node][self._is_measured] = ((own - remaining) * (own > 0))[self._is_measured]
        return falls

    def cells(self, node: int, feature: int) -> tuple[Ints, Floats]:
        cells = self._sums.cells
        part = cells.cells(node * len(self._level.fields) + feature)
        return cells.least[part], cells.sums[:, part]

    def _impurities(self, sums: Floats) -> Floats:
        """(n_nominal, n): weight × Gini impurity."""
        found = np.zeros((len(self._sums.categories), sums.shape[1]))
        for row, counts in zip(found, (sums[part] for part in self._sums.categories), strict=True):
            n = counts.sum(axis=0)
            row[:] = ratio((counts * (n - counts)).sum(axis=0), n)
        return found

    def first_component(self, node: int, sums: Floats) -> Floats:
        """Each category's score on the main direction in which the categories' target means differ."""
        parts = [(sums[self._sums.totals], sums[self._sums.known])]
        parts += [(sums[part], sums[part].sum(axis=0, keepdims=True)) for part in self._sums.categories]
        spread = np.append(self._squares[:, node], self._estimated[self._n_numeric :, node])
        factor = np.sqrt(ratio(self._weights, spread))
        factors = [factor[: self._n_numeric, None], *factor[self._n_numeric :]]
        means = np.vstack(
            [
                (ratio(total, n) - ratio(total.sum(axis=1), n.sum(axis=1))[:, None]) * (n > 0) * f
                for (total, n), f in zip(parts, factors, strict=True)
            ]
        )
        direction = np.linalg.svd(means * np.sqrt(sums[0]), full_matrices=False)[0][:, 0]
        scores = direction @ means
        scores = ratio(scores, np.abs(scores).max()).round(10)
        return np.asarray(scores * -np.sign(scores[np.argmax(scores != 0)]))
