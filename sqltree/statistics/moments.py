"""Weights, means and sums of squares of ordered features, and the units that they are in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.arrays import Bools, Floats

# A difference of sums keeps about 16 digits of the sums. This share of them leaves it 9.
RELIABLE_SHARE = 1e-7


@dataclass(frozen=True)
class Scaler:
    """z = x * factor - centre, clipped at the bounds. Squares of z neither overflow nor cancel."""

    feature: int
    factor: float  # a power of two, which scales exactly
    centre: float
    clip_bounds: tuple[float, float] | None = None  # in z
    usual: float = 0.0  # the mean of z between the bounds

    @classmethod
    def spanning(cls, feature: int, least: float, greatest: float) -> Scaler:
        exponent = math.frexp(max(-least, greatest))[1]
        factor = 1.0 if abs(exponent) < 200 else math.ldexp(1, max(min(-exponent, 1000), -1000))
        low, high = least * factor, greatest * factor
        return cls(feature, factor, 0.0 if abs(low + high) <= 4 * (high - low) else low)

    def value(self, z: float) -> float:
        return (z + self.centre) / self.factor

    def reading(self, value: float) -> float:
        return value * self.factor - self.centre


@dataclass(frozen=True)
class Moments:
    """Each array is (n_nodes, n_features, n_classes), over the rows where the feature is known."""

    weight: Floats
    mean: Floats  # in each scaler's units
    squares: Floats  # about that mean
    scalers: Sequence[Scaler]
    unclipped: Bools  # (n_nodes, n_features): where the outliers are the node, and are not clipped
