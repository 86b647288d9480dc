"""Upper bounds on the gain of a cut inside a cell, from the sums before it, inside it and after it.

A gain is convex in the left side's sums, so over a polytope of possible sums it peaks at a corner.
"""

from collections.abc import Callable, Iterable

import numpy as np

from sqltree.arrays import Floats
from sqltree.targets.criteria import Criterion
from sqltree.targets.target import SupervisedTarget


def at_corners(
    target: SupervisedTarget,
    corners: Callable[[Floats], Iterable[Floats]],
    criterion: Criterion,
    left: Floats,
    inside: Floats,
    right: Floats,
) -> Floats:
    """`corners` gives the extremes of what a cut can send left of a cell."""
    bound = np.zeros(inside.shape[1])
    for part in corners(inside):
        bound = np.fmax(bound, target.gain(criterion, left + part, right + (inside - part)))
    return bound


def when_sorted(
    target: SupervisedTarget, criterion: Criterion, left: Floats, inside: Floats, right: Floats
) -> Floats:
    """No cut beats parting the cell from both its neighbours, and then sorting it perfectly."""

    def gain(one: Floats, other: Floats) -> Floats:
        is_split = np.minimum(target.weight(one), target.weight(other)) > 0
        return np.where(is_split, target.gain(criterion, one, other), 0.0)

    return gain(left, inside + right) + gain(inside, right) + target.impurity(criterion, inside)


def by_class(
    target: SupervisedTarget, criterion: Criterion, left: Floats, inside: Floats, right: Floats
) -> Floats:
    """Each class's term is taken at its greatest, with all or none of the cell's rows of it on the left.

    That ignores that the classes must add up to the side's weight, and so spares trying every corner.
    """
    bound = np.zeros(inside.shape[1])
    ends = [
        (target.side(left), target.side(right + inside)),
        (target.side(left + inside), target.side(right)),
    ]
    with np.errstate(divide="ignore", invalid="ignore"):
        for weights in [(one.n, other.n) for one, other in ends]:
            terms = (
                np.maximum(*(criterion.term(one.sums[j], other.sums[j], *weights) for one, other in ends))
                for j in range(len(inside))
            )
            outer = criterion.outer(sum(terms), *weights)
            bound = np.maximum(bound, np.where(np.minimum(*weights) > 0, outer, np.inf))
    return bound
