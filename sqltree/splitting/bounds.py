"""The most that a cut inside a histogram's cell could gain, found without looking into it."""

import numpy as np

from sqltree.arrays import Floats
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.constraints import is_admissible
from sqltree.statistics.histogram import Histogram

_SLACK = 1e-7  # rounding must never make a bound too low


def inner_bounds(cells: Histogram, scorer: Scorer, floor: Floats) -> Floats:
    """By cell; -inf where it holds no admissible cut. Below each block's `floor`, a bound may be loose."""
    weight, inside, after = scorer.target.weight, cells.sums, cells.remaining
    before, missing = cells.running - inside, cells.spread(cells.missing)
    ways = [(before + missing, after), (before, after + missing)] if missing.any() else [(before, after)]
    most, least = np.full(len(cells.block), -np.inf), scorer.min_side(cells.block)
    for left, right in ways:
        may_cut = is_admissible(weight(left) + weight(inside), weight(right) + weight(inside), least)
        may_cut &= cells.least < cells.greatest
        bound = _bound(scorer, left, inside, right, np.where(may_cut, cells.spread(floor), np.inf))
        most = np.maximum(most, np.where(may_cut, bound * (1 + _SLACK), -np.inf))
    return most


def _bound(scorer: Scorer, left: Floats, inside: Floats, right: Floats, floors: Floats) -> Floats:
    """Each tighter bound is found only where the last one still reaches the floor."""
    quickest, *tighter_ones = scorer.target.bounds()
    bound = quickest(scorer.criterion, left, inside, right)
    for tighter in tighter_ones:
        close = np.flatnonzero((bound * (1 + _SLACK) >= floors) & (floors < np.inf))
        sums = (part.take(close, axis=1) for part in (left, inside, right))
        bound[close] = np.minimum(bound[close], tighter(scorer.criterion, *sums))
    return bound
