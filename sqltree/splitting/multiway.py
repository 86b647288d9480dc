"""Splits with a branch for each group of a histogram's cells."""

import numpy as np

from sqltree.arrays import Floats, Ints, gathered
from sqltree.model.nodes import Split, Test
from sqltree.model.splits import Cut
from sqltree.splitting.best_split import BestSplit, grouping, heaviest
from sqltree.splitting.candidates import Scorer
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Statistics
from sqltree.targets.target import Target

QUANTILE_BINS = 10


def branching_gains(groups: Histogram, scorer: Scorer) -> Floats:
    """By block: the fall in weight × impurity from giving each cell a branch."""
    return scorer.impurity(groups.known) - groups.reduce(scorer.impurity(groups.sums))


def multiway_split(
    stats: Statistics,
    target: Target,
    node: int,
    feature: int,
    cells: Histogram,
    labels: Ints,
    gain: float,
    *,
    unseen_apart: bool,
    test: Test | None = None,
) -> BestSplit:
    """The split that sends the node's cells with the same label to one child.

    With `unseen_apart`, categories that the node never saw get an empty child; else the heaviest.
    """
    part = cells.cells(stats.block(node, feature))
    _, first, child = np.unique(labels[part], return_index=True, return_inverse=True)
    child = np.argsort(np.argsort(first))[child]  # in the order of each child's first cell
    children = gathered(child, cells.sums[:, part]).T
    usual, least, greatest = heaviest(children, target), cells.least[part], cells.greatest[part]
    split: Split
    if stats.features[feature].is_nominal:
        unseen = len(children) if unseen_apart else usual
        split = grouping(feature, least, child, stats.features[feature].missing_code, unseen)
        if unseen_apart:
            children = np.vstack([children, np.zeros(children.shape[1])])
    else:
        saw_missing = bool(np.isnan(least[-1]))
        ends = np.flatnonzero(np.diff(child[:-1] if saw_missing else child)).tolist()
        breaks = tuple(stats.bins_of(feature).edge_between(greatest[i], least[i + 1]) for i in ends)
        split = Cut(feature, breaks, int(child[-1]) if saw_missing else usual, saw_missing)
    return BestSplit(split, children, gain, test)
