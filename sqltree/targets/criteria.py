"""How much a binary split is worth.

Each gain is written once, and runs both on NumPy arrays and, through `Term`, in SQL. It must be
convex in the left side's sums and weight: the exact search relies on that.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sqltree.arrays import Floats, ratio, total
from sqltree.statistics.requests import Side


@dataclass(frozen=True)
class Criterion:
    """The gain, a fall in weight × impurity, is a function of a sum of terms. Neither side is empty."""

    # From one sum on the left and on the right, and the two sides' weights.
    term: Callable[[Any, Any, Any, Any], Any]
    outer: Callable[[Any, Any, Any], Any]  # from the terms' total and the weights; it rises with the total
    impurity: Callable[[Side], Floats]  # times the weight: what no splitting could gain more than
    summed: slice = field(default_factory=lambda: slice(None))

    def gain(self, left: Side, right: Side) -> Any:
        pairs = zip(left.sums[self.summed], right.sums[self.summed], strict=True)
        return self.outer(total([self.term(a, b, left.n, right.n) for a, b in pairs]), left.n, right.n)


# These gains equal differences of impurities, but are written without their cancellation.


def _gap(a: Any, b: Any, n_left: Any, n_right: Any) -> Any:
    """The difference of the two sides' means, times both their weights."""
    return a * n_right - b * n_left


def _squared_gap(a: Any, b: Any, n_left: Any, n_right: Any) -> Any:
    gap = _gap(a, b, n_left, n_right)
    return gap * gap


def _between(squared_gaps: Any, n_left: Any, n_right: Any) -> Any:
    return squared_gaps / (n_left * n_right * (n_left + n_right))


def _information(count: Any, n: Any) -> Any:
    """In nats. The floor makes 0 log 0 zero."""
    return count * np.log(np.maximum(count, 1e-100) / n)


def _information_gain(a: Any, b: Any, n_left: Any, n_right: Any) -> Any:
    return _information(a, n_left) + _information(b, n_right) - _information(a + b, n_left + n_right)


def _gini(side: Side) -> Floats:
    return np.asarray(side.n - ratio(total([count * count for count in side.sums]), side.n))


GINI = Criterion(_squared_gap, _between, _gini)
ENTROPY = Criterion(
    _information_gain,
    lambda nats, *_: nats / np.log(2),
    lambda side: total([_information(count, side.n) for count in side.sums]) / -np.log(2),
)
TWOING = Criterion(
    lambda *sums: abs(_gap(*sums)),
    lambda gaps, *weights: _between(gaps * gaps, *weights) / 4,
    lambda side: np.minimum(_gini(side) / 2, side.n / 4),
)
SQUARED_ERROR = Criterion(
    _squared_gap,
    _between,
    lambda side: np.maximum(side.sums[2] - ratio(side.sums[1] ** 2, side.n), 0),
    slice(1, 2),
)
# Of two classes: the weight that a cut puts on its own side, whichever way round is better.
AGREEMENT = Criterion(
    lambda a, b, n_left, n_right: abs(2 * (a - b) + n_right - n_left),
    lambda lead, n_left, n_right: (n_left + n_right + lead) / 2,
    lambda side: side.n,
    slice(0, 1),
)
