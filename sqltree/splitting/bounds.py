"""The most that a cut inside a histogram's cell could gain, found without looking into it.

A gain is convex in the left side's sums, so over a polytope of possible sums it peaks at a corner.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from sqltree.arrays import TIE, Bools, Floats, Ints, blockwise, ratio
from sqltree.splitting.candidates import Scorer
from sqltree.statistics.histogram import Histogram

_MOST_CLASSES_FOR_CORNERS = 5
_SLACK = 1e-7  # rounding must never make a bound too low


def inner_bounds(cells: Histogram, scorer: Scorer, floor: Floats) -> Floats:
    """By cell; -inf where it holds no admissible cut. Below each segment's `floor`, a bound may be loose."""
    rows = scorer.search.rows

    def bounds(running: Floats, inside: Floats, after: Floats, segment: Ints, has_values: Bools) -> Floats:
        before, missing = running - inside, cells.missing.take(segment, axis=1)
        ways = [(before + missing, after), (before, after + missing)] if missing.any() else [(before, after)]
        most = np.full(len(segment), -np.inf)
        for left, right in ways:
            room = np.minimum(rows(left), rows(right)) + rows(inside)
            may_cut = has_values & (room >= scorer.min_side(segment) * (1 - TIE))
            bound = _bound(scorer, left, inside, right, np.where(may_cut, floor[segment], np.inf))
            most = np.maximum(most, np.where(may_cut, bound * (1 + _SLACK), -np.inf))
        return most

    return blockwise(
        bounds, cells.running, cells.sums, cells.remaining, cells.segment, cells.least < cells.greatest
    )


def _bound(scorer: Scorer, left: Floats, inside: Floats, right: Floats, floors: Floats) -> Floats:
    n_classes = len(scorer.search.class_weights)
    if n_classes == 2:
        return _at_corners(scorer, left, inside, right)
    bound = _by_class(scorer, left, inside, right) if n_classes else np.full(len(floors), np.inf)
    for tighter in [_when_sorted, *[_at_corners] * (n_classes <= _MOST_CLASSES_FOR_CORNERS)]:
        close = np.flatnonzero((bound * (1 + _SLACK) >= floors) & (floors < np.inf))
        sums = (part.take(close, axis=1) for part in (left, inside, right))
        bound[close] = np.minimum(bound[close], tighter(scorer, *sums))
    return bound


def _by_class(scorer: Scorer, left: Floats, inside: Floats, right: Floats) -> Floats:
    """If a side's weight need not match its classes, each class can take its own worst end."""
    criterion, bound = scorer.criterion, np.zeros(inside.shape[1])
    ends = [
        (scorer.side(left), scorer.side(right + inside)),
        (scorer.side(left + inside), scorer.side(right)),
    ]
    with np.errstate(divide="ignore", invalid="ignore"):
        for weights in [(one.n, other.n) for one, other in ends]:
            terms = (
                np.maximum(*(criterion.term(one.sums[j], other.sums[j], *weights) for one, other in ends))
                for j in range(len(inside))
            )
            bound = np.maximum(
                bound, np.where(np.minimum(*weights) > 0, criterion.outer(sum(terms), *weights), np.inf)
            )
    return bound


def _when_sorted(scorer: Scorer, left: Floats, inside: Floats, right: Floats) -> Floats:
    """No cut beats parting the cell from both its neighbours, and then sorting it perfectly."""
    return _gain(scorer, left, inside + right) + _gain(scorer, inside, right) + scorer.impurity(inside)


def _at_corners(scorer: Scorer, left: Floats, inside: Floats, right: Floats) -> Floats:
    corners = _class_corners(inside) if len(scorer.search.class_weights) else _quantity_corners(inside)
    bound = np.zeros(inside.shape[1])
    for part in corners:
        bound = np.fmax(bound, scorer.any_gain(left + part, right + (inside - part)))
    return bound


def _class_corners(inside: Floats) -> Iterator[Floats]:
    """Each class goes left whole, or not at all."""
    for goes_left in product([0.0, 1.0], repeat=len(inside)):
        yield inside * np.array(goes_left)[:, None]


def _quantity_corners(inside: Floats) -> Iterator[Floats]:
    """By Cauchy and Schwarz, a part's sum strays from its share by at most half of √(weight × SS)."""
    weight, total, squares = inside
    spread = np.maximum(squares - ratio(total**2, weight), 0) + 1e-12 * np.abs(squares)
    stray = np.sqrt(weight * spread) / 2
    for share, sign in product([0.0, 1.0], [-1.0, 1.0]):
        yield np.array([share * weight, share * total + sign * stray, squares])


def _gain(scorer: Scorer, left: Floats, right: Floats) -> Floats:
    is_split = np.minimum(scorer.search.rows(left), scorer.search.rows(right)) > 0
    return np.where(is_split, scorer.any_gain(left, right), 0.0)
