"""The longer questions of the statistics protocol, and their answers. Arrays run in parallel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqltree.arrays import Floats, Ints


@dataclass(frozen=True)
class Grid:
    """For pairs of a node and an ordered feature: cells 1/scale wide, one of which ends at the origin."""

    nodes: Ints
    features: Ints
    origin: Floats
    scale: Floats


@dataclass(frozen=True)
class Side:
    """One child of many candidate splits, as arrays or as SQL."""

    n: Any  # its weight, after priors and costs
    sums: Sequence[Any]


@dataclass(frozen=True)
class CutFormula:
    """Both functions must work on arrays and, through `Term`, in SQL."""

    gain: Callable[[Side, Side], Any]
    is_admissible: Callable[[Any, Any, Any], Any]  # from the two sides' weights, and the least allowed
    factors: Floats  # by sum
    min_gap: float  # between the values on the two sides of a cut


@dataclass(frozen=True)
class CandidateIntervals:
    """Ranges of values in which to try every cut."""

    nodes: Ints
    features: Ints
    low: Floats
    high: Floats
    min_side: Floats
    before: Floats  # (n_sums, n): the node's rows below the range
    known: Floats
    missing: Floats  # the rows to try on each side


@dataclass(frozen=True)
class BestCuts:
    """The best cut of each interval that has an admissible one; the lowest, among equals."""

    interval: Ints
    below: Floats
    above: Floats
    n_cuts: Floats
    sums: Floats  # (n_sums, n): of the interval's own rows up to the cut


@dataclass(frozen=True)
class Order:
    """A ranking of one feature's codes in one node."""

    node: int
    feature: int
    codes: Ints  # from the first place to the last


@dataclass(frozen=True)
class Child:
    order: int  # a position among the orders
    first_place: int
    last_place: int


@dataclass(frozen=True)
class CandidateChildren:
    orders: Sequence[Order]
    children: Sequence[Child]
