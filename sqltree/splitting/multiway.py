"""Splits with a branch for each group of a histogram's cells."""

import numpy as np

from sqltree.arrays import Floats, Ints, gathered
from sqltree.methods.method import Choice, Search
from sqltree.model.nodes import Cut, Split, Test
from sqltree.queries.nodes import Level
from sqltree.splitting.candidates import Scorer, grouping, heaviest
from sqltree.statistics.histogram import Histogram

QUANTILE_BINS = 10


def branching_gains(groups: Histogram, scorer: Scorer) -> Floats:
    """By segment: the fall in weight × impurity from giving each cell a branch."""
    return scorer.impurity(groups.known) - groups.reduce(scorer.impurity(groups.sums))


def multiway_choice(
    level: Level,
    search: Search,
    feature: int,
    cells: Histogram,
    segment: int,
    labels: Ints,
    gain: float,
    *,
    strangers_stop: bool,
    test: Test | None = None,
) -> Choice:
    """The split that sends a segment's cells with the same label to one child.

    With `strangers_stop`, categories that the node never saw get an empty child; else the heaviest.
    """
    part = cells.cells(segment)
    _, first, child = np.unique(labels[part], return_index=True, return_inverse=True)
    child = np.argsort(np.argsort(first))[child]  # in the order of each child's first cell
    children = gathered(child, cells.sums[:, part]).T
    usual, least, greatest = heaviest(children, search), cells.least[part], cells.greatest[part]
    split: Split
    if level.fields[feature].role == "nominal":
        unseen = len(children) if strangers_stop else usual
        split = grouping(feature, least, child, level.table.n_codes(feature), unseen)
        children = np.vstack([children, np.zeros((int(strangers_stop), children.shape[1]))])
    else:
        saw_missing = bool(np.isnan(least[-1]))
        ends = np.flatnonzero(np.diff(child[: len(child) - saw_missing])).tolist()
        breaks = tuple(level.bins_of(feature).edge_between(greatest[i], least[i + 1]) for i in ends)
        split = Cut(feature, breaks, int(child[-1]) if saw_missing else usual, saw_missing)
    return Choice(split, children, gain, test)
