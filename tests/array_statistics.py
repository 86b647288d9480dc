"""The statistics protocol answered from NumPy arrays, by brute force and without a database."""

import numpy as np

from sqltree.model.columns import Column, Kind
from sqltree.model.tasks import Classification, Regression
from sqltree.statistics.bins import Bins, Piece
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.moments import Moments, Scaler
from sqltree.statistics.protocol import Feature, SampleSize, Statistics
from sqltree.statistics.requests import BestCuts, Side
from sqltree.targets.classes import Classes
from sqltree.targets.quantity import Quantity


def classes(y):
    """The target for codes from 0, and each row's sums."""
    column = Column("y", Kind.INTEGER, levels=tuple(range(y.max() + 1)))
    return Classes(Classification(column), np.bincount(y)), np.eye(y.max() + 1)[y].T


def quantity(y):
    return Quantity(Regression(Column("y", Kind.FLOAT))), np.array([y**0, y, y**2])


class ArrayStatistics(Statistics):
    """Columns of whole numbers are nominal, and those of doubles ordered. No value is missing."""

    def __init__(self, columns, row_sums, node=None, n_bins=8, is_exact=True):
        self.columns, self.row_sums = list(columns), row_sums
        node = np.zeros(row_sums.shape[1], int) if node is None else node
        self.rows = [np.flatnonzero(node == k) for k in range(node.max() + 1)]
        features = [
            Feature(n_categories=x.max() + 1)
            if x.dtype.kind == "i"
            else Feature(0, x.min(), x.max(), Bins.of(Piece.even(x.min(), x.max(), n_bins, False), False))
            for x in self.columns
        ]
        sums = np.array([row_sums[:, rows].sum(axis=1) for rows in self.rows]).T
        super().__init__(features, sums, SampleSize(len(node), len(node), False), is_exact)

    def codes(self, feature):
        x, bins = self.columns[feature], self.features[feature].bins
        return np.searchsorted(bins.highs, x) if bins else x

    def categories(self, missing_is_category):
        return self._by_code(self.nominal, self.row_sums)

    def bins(self, missing_is_bin=False):
        ends = {
            f: (self.bins_of(f).lows[self.codes(f)], self.bins_of(f).highs[self.codes(f)])
            for f in self.ordered
        }
        blocks = [(rows, self.codes(f)[rows], *ends[f]) for rows in self.rows for f in self.ordered]
        return _histogram(blocks, self.row_sums)

    def moments(self, features, clip):
        found = self._by_class(self.rows, features, lambda x: x)
        return Moments(*found, [Scaler(f, 1.0, 0.0) for f in features], np.zeros(found.shape[1:3], bool))

    def absolute_deviations(self, moments, nodes):
        features = [scaler.feature for scaler in moments.scalers]
        return self._by_class([self.rows[k] for k in nodes], features, lambda x: abs(x - x.mean()))[1:]

    def histogram_between(self, grid, low, high):
        return self._on_grid(grid, low, high, np.full(len(low), np.inf))

    def histogram_around(self, grid, cut):
        return self._on_grid(grid, np.full(len(cut), -np.inf), np.full(len(cut), np.inf), cut)

    def best_cuts(self, intervals, formula):
        found = []
        for i, (node, feature) in enumerate(zip(intervals.nodes, intervals.features, strict=True)):
            x, sums = self.columns[feature][self.rows[node]], self.row_sums[:, self.rows[node]]
            values = np.unique(x[(x >= intervals.low[i]) & (x <= intervals.high[i])])
            left = sums @ (x[:, None] <= values[:-1])
            right = intervals.known[:, [i]] - left
            n_left = np.searchsorted(np.sort(x), values[:-1], "right").astype(float)
            allowed = formula.is_admissible(n_left, len(x) - n_left, intervals.min_side[i])
            if allowed.any():
                gain = formula.gain(Side(n_left, list(left)), Side(len(x) - n_left, list(right)))
                at = np.where(allowed, gain, -np.inf).argmax()
                found.append(
                    [i, values[at], values[at + 1], allowed.sum(), *left[:, at] - intervals.before[:, i]]
                )
        table = np.array(found).reshape(-1, 4 + len(self.sums)).T
        return BestCuts(table[0].astype(int), *table[1:4], table[4:])

    def repeats(self, feature):
        return len(self.columns[feature]) - len(set(self.columns[feature]))

    def target_histogram(self, scalers):
        """The targets are all the features, and numeric."""
        values = np.array([self.columns[scaler.feature] for scaler in scalers])
        return self._by_code(self.ordered, np.vstack([self.row_sums, np.ones_like(values), values]))

    def dispersions(self, children, scalers, means):
        found = np.zeros(means.shape)
        for i, child in enumerate(children.children):
            order = children.orders[child.order]
            rows = self.rows[order.node]
            rows = rows[
                np.isin(
                    self.codes(order.feature)[rows], order.codes[child.first_place : child.last_place + 1]
                )
            ]
            found[:, i] = [
                abs(self.columns[s.feature][rows] - m).sum()
                for s, m in zip(scalers, means[:, i], strict=True)
            ]
        return found

    def _by_code(self, features, row_sums):
        codes = [self.codes(feature) for feature in features]
        return _histogram([(rows, c[rows], c, c) for rows in self.rows for c in codes], row_sums)

    def _on_grid(self, grid, low, high, cut):
        blocks = []
        for i, (node, feature) in enumerate(zip(grid.nodes, grid.features, strict=True)):
            x, rows = self.columns[feature], self.rows[node]
            rows = rows[(x[rows] >= low[i]) & (x[rows] <= high[i])]
            blocks.append(
                (rows, np.ceil((x[rows] - grid.origin[i]) * grid.scale[i]) + (x[rows] > cut[i]), x, x)
            )
        return _histogram(blocks, self.row_sums)

    def _by_class(self, nodes, features, measure):
        """(3, n_nodes, n_features, n_classes): the weight, the mean, and the squares about it."""
        found = np.zeros((3, len(nodes), len(features), len(self.sums)))
        for k, i, c in np.ndindex(found.shape[1:]):
            if len(rows := nodes[k][self.row_sums[c, nodes[k]] > 0]):
                z = measure(self.columns[features[i]][rows])
                found[:, k, i, c] = len(z), z.mean(), z.var() * len(z)
        return found


def _histogram(blocks, row_sums):
    """From each block's rows and their cells, and every row's least and greatest value."""
    cells = [
        (block, lows[inside].min(), highs[inside].max(), row_sums[:, inside].sum(axis=1))
        for block, (rows, cell, lows, highs) in enumerate(blocks)
        for inside in (rows[cell == each] for each in np.unique(cell))
    ]
    block, least, greatest, sums = (np.array([cell[part] for cell in cells]) for part in range(4))
    missing = np.zeros((len(row_sums), len(blocks)))
    return Histogram(block.astype(int), least, greatest, sums.reshape(-1, len(row_sums)).T, missing)
