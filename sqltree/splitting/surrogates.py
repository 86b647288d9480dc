"""Surrogate splits, as rpart finds them: the other features' splits that best imitate the chosen one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from sqltree.arrays import TIE, Floats, Ints, first_best, midway, ratio
from sqltree.model.columns import Column, Kind
from sqltree.model.nodes import Surrogate
from sqltree.model.splits import Cut
from sqltree.model.tasks import Classification
from sqltree.splitting.binary import BinarySplits
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.splitting.constraints import SplitConstraints
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Statistics
from sqltree.statistics.requests import Grid
from sqltree.targets.classes import Classes
from sqltree.targets.criteria import AGREEMENT

MOST_SURROGATES = 5
SIDES = Classes(Classification(Column("goes right", Kind.BOOLEAN, levels=(False, True))), [1.0, 1.0])
_SCORER = Scorer(SIDES, AGREEMENT, SplitConstraints(min_leaf=2, missing="surrogate"))


def find_surrogates(sides: Statistics, primaries: Ints, waiting: Statistics) -> list[tuple[Surrogate, ...]]:
    """For each node, best first. In `sides` a row's class is the child that its node's split gave it.

    `waiting` has the same nodes' other rows.
    """
    placed, majority = sides.sums.sum(axis=0), sides.sums.max(axis=0)
    least = (majority + TIE * placed)[:, None]
    is_primary = np.arange(len(sides.features)) == primaries[:, None]

    def floors(matches: Floats) -> Floats:
        others = np.sort(np.where(is_primary, -np.inf, matches), axis=1)
        last_place = others[:, -MOST_SURROGATES, None] if others.shape[1] >= MOST_SURROGATES else -np.inf
        return np.where(is_primary, np.inf, np.maximum(np.maximum(matches, last_place), least))

    subsets = _by_heavier_side(sides)
    splits = BinarySplits(sides, _SCORER, subsets, subsets.best_gain, floors)
    matches = np.where(is_primary | (splits.gains <= least), -np.inf, splits.gains)
    found: list[list[Surrogate]] = [[] for _ in primaries]
    for _ in range(MOST_SURROGATES):
        for node, feature in enumerate(first_best(matches).tolist()):
            if (matched := float(matches[node, feature])) > -np.inf:
                choice = splits.choice(node, feature)
                flipped = bool(np.trace(choice.children) < matched * (1 - TIE))
                adjusted = float((matched - majority[node]) / (placed[node] - majority[node]))
                found[node].append(Surrogate(choice.split, flipped, matched / float(placed[node]), adjusted))
                matches[node, feature] = -np.inf
    if waiting.is_exact:
        _lower_thresholds(found, splits, waiting)
    return [tuple(surrogates) for surrogates in found]


def _by_heavier_side(sides: Statistics) -> SplitCandidates:
    """Each category follows most of its rows; if they tie, most of the node's."""
    tables = sides.categories(missing_is_category=False).known_only()
    lean = ratio(tables.sums[1] - tables.sums[0], tables.sums.sum(axis=0))
    overall = np.repeat(sides.sums[1] > sides.sums[0] * (1 + TIE), len(sides.nominal))
    goes_right = np.where(np.abs(lean) > TIE, lean > 0, tables.spread(overall))
    order = np.lexsort((goes_right, tables.block))
    ordered: Histogram = tables.reordered(order)
    edges = SplitCandidates.scan(ordered, replace(_SCORER, constraints=SplitConstraints(TIE, "surrogate")))
    is_turn = ~goes_right[order] & np.roll(goes_right[order], -1)
    return replace(edges, gain=np.where(is_turn, edges.gain, -np.inf))


def _lower_thresholds(found: Sequence[list[Surrogate]], splits: BinarySplits, waiting: Statistics) -> None:
    """The waiting rows may have values in a cut's gap. Of the equally good cuts, take the lowest."""
    cuts = [
        (node, rank, surrogate.split.feature, *splits.gap(node, surrogate.split.feature))
        for node in np.flatnonzero(waiting.sums.any(axis=0)).tolist()
        for rank, surrogate in enumerate(found[node])
        if isinstance(surrogate.split, Cut)
    ]
    if not cuts:
        return
    nodes, _, features, below, above = map(np.array, zip(*cuts, strict=True))
    low = np.nextafter(below, np.inf)
    inside = waiting.histogram_between(Grid(nodes, features, low, np.zeros(len(low))), low, above)
    for block, value in zip(inside.block.tolist(), inside.least.tolist(), strict=True):
        node, rank, *_ = cuts[block]
        lowered = structs.replace(found[node][rank].split, breaks=(midway(below[block], value),))
        found[node][rank] = structs.replace(found[node][rank], split=lowered)
