"""ID3 (Quinlan 1986): a branch for each value of the feature with the greatest information gain."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, first_best, reaches
from sqltree.methods.method import Choice, Search, Traits
from sqltree.queries.nodes import Level
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.many_categories import unconvincing
from sqltree.splitting.multiway import QUANTILE_BINS, branching_gains, multiway_choice
from sqltree.statistics.histogram import Histogram
from sqltree.targets.criteria import ENTROPY
from sqltree.training.table import Layout

_LEAST_GAIN = 1e-10  # in bits a row


@dataclass(frozen=True, kw_only=True)
class Id3:
    """ID3's options.

    guards: pass over a feature of more than 32 categories unless it is clearly significant.
    """

    guards: bool = True

    traits: ClassVar[Traits] = Traits(
        "ID3",
        ("classification",),
        ("learn", "impute", "drop"),
        None,
        min_leaf=1,
        min_split=2,
        needs_categories=True,
    )

    def layout(self, max_bins: int | None) -> Layout:
        return Layout(max_bins or QUANTILE_BINS, values=False, exact=False)

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        gains = np.full((level.n_nodes, len(level.fields)), -np.inf)
        tables, bins = level.categories(missing_is_category=True), level.bins(missing_is_bin=True)
        found: dict[int, tuple[Histogram, Ints, int, int]] = {}
        for features, cells, labelled in [
            (level.nominal, tables, _pool_small),
            (level.ordered, bins, _join_small),
        ]:
            labels = _with_heaviest(cells, labelled(cells, search.min_leaf), search.min_leaf)
            gain = branching_gains(cells.grouped(labels), Scorer(ENTROPY, search))
            if self.guards and cells is tables:
                gain[unconvincing(level, tables)] = -np.inf
            gains[:, features] = gain.reshape(level.n_nodes, -1)
            found |= {feature: (cells, labels, len(features), i) for i, feature in enumerate(features)}
        choices: list[Choice | None] = [None] * level.n_nodes
        for node, feature in enumerate(first_best(gains).tolist()):
            if (best := float(gains[node, feature])) > _LEAST_GAIN * level.sums[:, node].sum():
                cells, labels, n_alike, position = found[feature]
                segment = node * n_alike + position
                choices[node] = multiway_choice(
                    level, search, feature, cells, segment, labels, best, strangers_stop=True
                )
        return choices


# A cell's label is a cell of the same segment, and those with one label share a branch.


def _pool_small(tables: Histogram, min_leaf: float) -> Ints:
    return tables.pooling(~reaches(tables.sums.sum(axis=0), min_leaf))


def _join_small(bins: Histogram, min_leaf: float) -> Ints:
    """A bin joins the one before while that is too small, or if the rest would be. NULL stays alone."""
    labels, weight = np.arange(len(bins.segment)), bins.sums.sum(axis=0)
    is_value: Bools = ~np.isnan(bins.least)
    rank = labels - bins.spread(bins.starts[:-1])
    rest: Floats = bins.spread(bins.reduce(weight * is_value)) - bins.running.sum(axis=0) + weight
    for place in range(1, rank.max(initial=0) + 1):
        cell = np.flatnonzero((rank == place) & is_value)
        before = labels[cell - 1]
        joins = ~reaches(np.minimum(weight[before], rest[cell]), min_leaf)
        labels[cell[joins]] = before[joins]
        weight[before[joins]] += weight[cell[joins]]
    return labels


def _with_heaviest(cells: Histogram, labels: Ints, min_leaf: float) -> Ints:
    """A branch that is still too small joins the heaviest."""
    weight = np.bincount(labels, cells.sums.sum(axis=0), len(labels)).astype(float)
    return np.where(reaches(weight[labels], min_leaf), labels, cells.spread(cells.first_best(weight)))
