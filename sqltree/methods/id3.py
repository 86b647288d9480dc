"""ID3 (Quinlan 1986): a branch for each value of the feature with the greatest information gain."""

from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, first_best
from sqltree.methods.method import Method, Traits
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.constraints import SplitConstraints, is_large_enough
from sqltree.splitting.many_categories import may_be_noise
from sqltree.splitting.multiway import QUANTILE_BINS, branching_gains, multiway_split
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Encoding, Statistics
from sqltree.targets.criteria import ENTROPY
from sqltree.targets.target import SupervisedTarget

_LEAST_GAIN = 1e-10  # in bits a row


@dataclass(frozen=True, kw_only=True)
class Id3(Method[SupervisedTarget]):
    """ID3's options.

    guards: pass over a feature of more than 32 categories unless it is clearly significant.
    """

    guards: bool = True

    traits = Traits("ID3", ("classification",), pruner=None, min_leaf=1, min_split=2, needs_categories=True)

    def encoding(self, max_bins: int | None) -> Encoding:
        return Encoding(max_bins or QUANTILE_BINS, values=False, exact=False)

    def choose(
        self, stats: Statistics, target: SupervisedTarget, constraints: SplitConstraints
    ) -> list[BestSplit | None]:
        tables, bins = stats.categories(missing_is_category=True), stats.bins(missing_is_bin=True)
        by_category = _with_heaviest(tables, _pool_small(tables, constraints.min_leaf), constraints.min_leaf)
        by_bin = _with_heaviest(bins, _join_small(bins, constraints.min_leaf), constraints.min_leaf)
        scorer = Scorer(target, ENTROPY, constraints)
        nominal_gains = branching_gains(tables.grouped(by_category), scorer)
        if self.guards:
            nominal_gains[may_be_noise(stats, target, tables)] = -np.inf
        gains = np.empty((stats.n_nodes, len(stats.features)))
        gains[stats.pairs(stats.nominal)] = nominal_gains
        gains[stats.pairs(stats.ordered)] = branching_gains(bins.grouped(by_bin), scorer)

        choices: list[BestSplit | None] = [None] * stats.n_nodes
        for node, feature in enumerate(first_best(gains).tolist()):
            if (best := float(gains[node, feature])) > _LEAST_GAIN * stats.sums[:, node].sum():
                is_nominal = stats.features[feature].is_nominal
                cells, labels = (tables, by_category) if is_nominal else (bins, by_bin)
                choices[node] = multiway_split(
                    stats, target, node, feature, cells, labels, best, unseen_apart=True
                )
        return choices


# A cell's label is a cell of the same block, and those with one label share a branch.


def _pool_small(tables: Histogram, min_leaf: float) -> Ints:
    return tables.pooling(~is_large_enough(tables.sums.sum(axis=0), min_leaf))


def _join_small(bins: Histogram, min_leaf: float) -> Ints:
    """A bin joins the one before while that is too small, or if the rest would be. NULL stays alone."""
    labels, weight = np.arange(len(bins.block)), bins.sums.sum(axis=0)
    is_value: Bools = ~np.isnan(bins.least)
    rank = labels - bins.spread(bins.starts[:-1])
    rest: Floats = bins.spread(bins.reduce(np.where(is_value, weight, 0))) - bins.running.sum(axis=0) + weight
    for place in range(1, rank.max(initial=0) + 1):
        cell = np.flatnonzero((rank == place) & is_value)
        before = labels[cell - 1]
        joins = ~is_large_enough(np.minimum(weight[before], rest[cell]), min_leaf)
        labels[cell[joins]] = before[joins]
        weight[before[joins]] += weight[cell[joins]]
    return labels


def _with_heaviest(cells: Histogram, labels: Ints, min_leaf: float) -> Ints:
    """A branch that is still too small joins the heaviest."""
    weight = np.bincount(labels, cells.sums.sum(axis=0), len(labels)).astype(float)
    return np.where(is_large_enough(weight[labels], min_leaf), labels, cells.spread(cells.first_best(weight)))
