"""The most that a cut inside a histogram's cell could gain, found without looking into it."""

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, blockwise
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.constraints import is_admissible
from sqltree.statistics.histogram import Histogram

_SLACK = 1e-7  # rounding must never make a bound too low


def inner_bounds(cells: Histogram, scorer: Scorer, floor: Floats) -> Floats:
    """By cell; -inf where it holds no admissible cut. Below each block's `floor`, a bound may be loose."""
    weight = scorer.target.weight

    def bounds(running: Floats, inside: Floats, after: Floats, block: Ints, has_values: Bools) -> Floats:
        before, missing = running - inside, cells.missing.take(block, axis=1)
        ways = [(before + missing, after), (before, after + missing)] if missing.any() else [(before, after)]
        most = np.full(len(block), -np.inf)
        for left, right in ways:
            least = scorer.min_side(block)
            may_cut = has_values & is_admissible(
                weight(left) + weight(inside), weight(right) + weight(inside), least
            )
            bound = _bound(scorer, left, inside, right, np.where(may_cut, floor[block], np.inf))
            most = np.maximum(most, np.where(may_cut, bound * (1 + _SLACK), -np.inf))
        return most

    return blockwise(
        bounds, cells.running, cells.sums, cells.remaining, cells.block, cells.least < cells.greatest
    )


def _bound(scorer: Scorer, left: Floats, inside: Floats, right: Floats, floors: Floats) -> Floats:
    """Each tighter bound is found only where the last one still reaches the floor."""
    quickest, *tighter_ones = scorer.target.bounds()
    bound = quickest(scorer.criterion, left, inside, right)
    for tighter in tighter_ones:
        close = np.flatnonzero((bound * (1 + _SLACK) >= floors) & (floors < np.inf))
        sums = (part.take(close, axis=1) for part in (left, inside, right))
        bound[close] = np.minimum(bound[close], tighter(scorer.criterion, *sums))
    return bound
