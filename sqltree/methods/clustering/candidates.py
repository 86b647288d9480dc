"""The splits that a clustering tries in one node."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import TIE, Floats, Ints
from sqltree.model.nodes import Split
from sqltree.model.splits import Cut
from sqltree.splitting.best_split import grouping
from sqltree.splitting.constraints import is_admissible
from sqltree.splitting.subsets import subset_masks
from sqltree.statistics.protocol import Statistics
from sqltree.statistics.requests import Order

FEWEST_MEASURED = 3
_MOST_CATEGORIES_TO_ENUMERATE = 10


@dataclass(frozen=True)
class Candidates:
    """Those of one node, in the order that breaks ties. Each sends the first n_left of an order left."""

    orders: list[Order]
    order: Ints
    n_left: Ints
    left: Floats  # (n_sums, n_candidates)
    right: Floats

    def only(self, kept: Ints) -> Candidates:
        left, right = self.left[:, kept], self.right[:, kept]
        return Candidates(self.orders, self.order[kept], self.n_left[kept], left, right)


def all_candidates(
    stats: Statistics,
    node: int,
    cells: Sequence[tuple[Ints, Floats]],
    min_leaf: float,
    score_categories: Callable[[Floats], Floats],
) -> Candidates:
    """From each feature's codes and their sums. Many categories are tried in their scores' order only."""
    everything = cells[0][1].sum(axis=1, keepdims=True)
    orders: list[Order] = []
    parts = [(np.empty(0, np.int64), np.empty(0, np.int64), everything[:, :0])]
    for feature, (codes, sums) in enumerate(cells):
        if stats.features[feature].is_nominal:
            places, which, n_left, left = _subsets(sums, score_categories)
        else:
            places, which, n_left, left = _cuts(sums, codes[-1] == stats.features[feature].missing_code)
        parts.append((len(orders) + which, n_left, left))
        orders += [Order(node, feature, ranked) for ranked in codes[places]]
    order, n_left, left = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
    found = Candidates(orders, order, n_left, left, everything - left)
    return found.only(np.flatnonzero(is_admissible(left[0], found.right[0], min_leaf)))


def _subsets(sums: Floats, score: Callable[[Floats], Floats]) -> tuple[Ints, Ints, Ints, Floats]:
    """Orders of the cells; then for each candidate its order, how many go left, and their sums."""
    n = sums.shape[1]
    if n <= _MOST_CATEGORIES_TO_ENUMERATE:
        right = subset_masks(n)
        n_left = n - right.sum(axis=0).astype(np.int64)
        return np.argsort(right.T, kind="stable"), np.arange(len(n_left)), n_left, sums @ (1 - right)
    places = np.argsort(score(sums), kind="stable")
    return places[None], np.zeros(n - 1, np.int64), np.arange(1, n), sums[:, places].cumsum(axis=1)[:, :-1]


def _cuts(sums: Floats, last_is_null: bool) -> tuple[Ints, Ints, Ints, Floats]:
    n = sums.shape[1]
    places, n_left, left = np.arange(n), np.arange(1, n), sums.cumsum(axis=1)[:, :-1]
    if not last_is_null or n < 3:
        return places[None], np.zeros(n - 1, np.int64), n_left, left
    # Each cut again with NULL on the left; of the two, that with NULL on the heavier side comes first.
    cut = np.concatenate([np.arange(n - 1), np.arange(n - 2)])
    null_left = (np.arange(len(cut)) >= n - 1).astype(np.int64)
    left_is_heavier = left[0, cut] >= (left[0, -1] - left[0, cut]) * (1 - TIE)
    ranked = np.lexsort((null_left != left_is_heavier, cut))
    cut, null_left = cut[ranked], null_left[ranked]
    orders = np.array([places, np.roll(places, 1)])
    return orders, null_left, cut + 1 + null_left, left[:, cut] + null_left * sums[:, -1:]


def shortlist(candidates: Candidates, gains: Floats, size: int) -> Candidates:
    """Each feature's best first, then the best of the rest."""
    by_gain = np.argsort(-gains.astype(np.float32), kind="stable")
    features = np.array([order.feature for order in candidates.orders], np.int64)[candidates.order[by_gain]]
    is_runner_up = np.ones(len(by_gain), dtype=bool)
    is_runner_up[np.unique(features, return_index=True)[1]] = False
    is_runner_up |= (~is_runner_up).cumsum() > max(size // 2, FEWEST_MEASURED)
    return candidates.only(np.sort(by_gain[np.argsort(is_runner_up, kind="stable")[:size]]))


def as_split(stats: Statistics, candidates: Candidates, chosen: int, heavier: int) -> Split:
    order, n_left = candidates.orders[candidates.order[chosen]], int(candidates.n_left[chosen])
    goes_right, null = np.arange(len(order.codes)) >= n_left, stats.features[order.feature].missing_code
    if stats.features[order.feature].is_nominal:
        return grouping(order.feature, order.codes, goes_right, null, heavier)
    is_null, bins = order.codes == null, stats.bins_of(order.feature)
    below, above = order.codes[~goes_right & ~is_null], order.codes[goes_right & ~is_null]
    breaks = (bins.edge_between(bins.highs[below[-1]], bins.lows[above[0]]),) if len(above) else ()
    saw_missing = bool(is_null.any())
    return Cut(order.feature, breaks, int(goes_right[is_null][0]) if saw_missing else heavier, saw_missing)
