"""CHAID's merging of categories, for all the features and nodes of a level in step."""

import math
from dataclasses import replace

import numpy as np

from sqltree.arrays import TIE, Bools, Floats, Ints, batched, first_best
from sqltree.splitting.constraints import SplitConstraints, is_large_enough
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.significance import Tests
from sqltree.targets.target import SupervisedTarget

_MOST_CATEGORIES = 64  # merging takes time cubic in this
_PAIRS_AT_ONCE = 1_000_000


def significance(groups: Histogram, target: SupervisedTarget, constraints: SplitConstraints) -> Tests:
    """With Rao and Scott's first-order correction for unequal weights."""
    return target.association(replace(groups, sums=groups.sums / constraints.design_effect))


def merge_categories(
    cells: Histogram,
    wanted: Bools,
    is_ordered: bool,
    target: SupervisedTarget,
    constraints: SplitConstraints,
    alpha: float,
) -> Ints:
    """Labels for `Histogram.grouped`. A block that is not wanted becomes one group."""
    labels = np.arange(len(cells.block)) if is_ordered else _fewer(cells, wanted, target)
    labels = np.where(cells.spread(wanted), labels, cells.spread(cells.starts[:-1]))
    groups = cells.grouped(labels)
    heads, group_of = np.unique(labels, return_inverse=True)
    merged = np.arange(len(heads))
    widths = np.where(wanted, 2 ** np.ceil(np.log2(np.maximum(groups.sizes, 1))), 0)
    for width in np.unique(widths[wanted]).tolist():
        alike = np.flatnonzero(widths == width).tolist()
        for batch in batched(alike, max(int(_PAIRS_AT_ONCE / width**2), 1)):
            starts, sizes = groups.starts[batch], groups.sizes[batch]
            is_cell = np.arange(sizes.max()) < sizes[:, None]
            places = np.where(is_cell, starts[:, None] + np.arange(sizes.max()), 0)
            is_null = is_cell & np.isnan(groups.least[places])
            sums = np.where(is_cell, groups.sums[:, places], 0)
            merger = _Merger(sums, is_cell, is_null, is_ordered, target, constraints)
            merger.merge_alike(math.log(alpha))
            merger.place_null()
            merger.fold_undersized()
            merged[places[is_cell]] = (starts[:, None] + merger.labels)[is_cell]
    return np.asarray(heads[merged][group_of])


def _fewer(tables: Histogram, wanted: Bools, target: SupervisedTarget) -> Ints:
    """Labels that first join very many categories with those of like target, into groups of like weight."""
    labels = np.arange(len(tables.block))
    for cells in map(tables.cells, np.flatnonzero(wanted & (tables.sizes > _MOST_CATEGORIES)).tolist()):
        order = np.argsort(target.category_scores(tables.sums[:, cells]), kind="stable")
        weight = target.weight(tables.sums[:, cells])[order]
        group = np.floor((weight.cumsum() - weight) / weight.sum() * _MOST_CATEGORIES + TIE)
        labels[cells.start + order] = cells.start + order[np.searchsorted(group, group)]
    return labels


class _Merger:
    """Several blocks padded to one width. A group stands in the place of its first category."""

    def __init__(
        self,
        sums: Floats,
        is_group: Bools,
        is_null: Bools,
        is_ordered: bool,
        target: SupervisedTarget,
        constraints: SplitConstraints,
    ) -> None:
        self._sums = sums  # (n_sums, n_blocks, width)
        self._is_group, self._floats = is_group.copy(), is_null.copy()
        self._is_ordered, self._target, self._constraints = is_ordered, target, constraints
        self._places = np.arange(is_group.shape[1])
        self.labels = np.tile(self._places, (len(is_group), 1))

    def merge_alike(self, log_alpha: float) -> None:
        n_blocks, width = self._is_group.shape
        live = np.arange(n_blocks)
        # By block and pair of places, the first before the second.
        log_p = np.full((n_blocks, width, width), -np.inf)
        for place in range(width - 1):
            log_p[:, place] = self._likeness(live, np.full(n_blocks, place), among=self._places > place)
        while True:
            first, second = np.divmod(first_best(log_p[live].reshape(len(live), -1)), width)
            goes_on = (log_p[live, first, second] > log_alpha) & (self._is_group[live].sum(axis=1) > 2)
            live, first, second = live[goes_on], first[goes_on], second[goes_on]
            if not len(live):
                return
            self._merge(live, first, second)
            log_p[live, second] = log_p[live, :, second] = -np.inf
            likeness, is_later = self._likeness(live, first), self._places > first[:, None]
            log_p[live, first] = np.where(is_later, likeness, -np.inf)
            log_p[live, :, first] = np.where(is_later, -np.inf, likeness)

    def place_null(self) -> None:
        """Among ordered categories NULL joins the most like it, if that makes the split more significant."""
        live, null = np.nonzero(self._floats & (self._is_group.sum(axis=1) > 2)[:, None])
        if len(live):
            nearest = first_best(self._likeness(live, null, floating=True))
            joined, each = self._sums[:, live], np.arange(len(live))
            joined[:, each, nearest] += joined[:, each, null]
            joined[:, each, null] = 0
            joins = self._overall(joined) < self._overall(self._sums[:, live])
            self._merge(live[joins], nearest[joins], null[joins])

    def fold_undersized(self) -> None:
        while True:
            weight = np.where(self._is_group, self._target.weight(self._sums), np.inf)
            is_small = ~is_large_enough(weight.min(axis=1), self._constraints.min_leaf)
            if not len(live := np.flatnonzero(is_small & (self._is_group.sum(axis=1) > 1))):
                return
            smallest = first_best(-weight[live])
            nearest = first_best(self._likeness(live, smallest, floating=True))
            self._merge(live, np.minimum(smallest, nearest), np.maximum(smallest, nearest))

    def _merge(self, live: Ints, kept: Ints, gone: Ints) -> None:
        self._sums[:, live, kept] += self._sums[:, live, gone]
        self._sums[:, live, gone] = 0
        self._is_group[live, gone] = self._floats[live, gone] = False
        self.labels[live] = np.where(self.labels[live] == gone[:, None], kept[:, None], self.labels[live])

    def _likeness(
        self, live: Ints, place: Ints, among: Bools | bool = True, floating: bool = False
    ) -> Floats:
        """(n_live, width): ln p of one group against each that it may join, and -inf against the rest."""
        each, is_group = np.arange(len(live)), self._is_group[live]
        may_join = is_group & is_group[each, place][:, None] & (self._places != place[:, None]) & among
        if self._is_ordered:
            rank, floats = is_group.cumsum(axis=1), self._floats[live]
            with_null = floats | floats[each, place][:, None]
            may_join &= np.where(with_null, floating, np.abs(rank - rank[each, place][:, None]) == 1)
        row, other = np.nonzero(may_join)
        found = np.full(may_join.shape, -np.inf)
        log_p = self._pair_log_p(self._sums[:, live[row], place[row]], self._sums[:, live[row], other])
        found[row, other] = np.clip(log_p, -1e300, 0)
        return found

    def _pair_log_p(self, a: Floats, b: Floats) -> Floats:
        design_effect = self._constraints.design_effect
        return self._target.difference_log_p(a / design_effect, b / design_effect)

    def _overall(self, sums: Floats) -> Floats:
        block, place = np.nonzero(self._target.weight(sums))
        groups = Histogram(block, place, place, sums[:, block, place], np.zeros(sums.shape[:2]))
        return significance(groups, self._target, self._constraints).log_p
