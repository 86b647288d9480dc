"""Where QUEST cuts: two superclasses by 2-means, then quadratic discriminant analysis between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Group:
    """A class, or several pooled, along one feature."""

    weight: float
    mean: float
    squares: float
    prior: float  # in proportion only

    @property
    def variance(self) -> float:
        return self.squares / (self.weight - 1) if self.weight > 1 + 1e-9 else 0.0


@dataclass(frozen=True)
class Boundary:
    cut: float
    midpoint: float  # the cut to use if `cut` leaves a side empty
    is_value: bool = False  # the cut is a constant superclass's own value, and must not be rounded
    just_below: bool = False  # that value belongs on the right


def pooled(groups: Sequence[Group]) -> Group:
    weight = sum(group.weight for group in groups)
    mean = groups[0].mean + sum(group.weight * (group.mean - groups[0].mean) for group in groups) / weight
    squares = sum(group.squares + group.weight * (group.mean - mean) ** 2 for group in groups)
    return Group(weight, mean, squares, sum(group.prior for group in groups))


def superclasses(classes: Sequence[Group]) -> tuple[Group, Group]:
    """Two pools of classes, the one with the lower mean first."""
    means = [group.mean for group in classes]
    low, high, everything = min(means), max(means), pooled(classes)
    if high - low <= 1e-9 * math.sqrt(everything.squares / everything.weight):
        largest = max(range(len(classes)), key=lambda index: classes[index].weight)
        return classes[largest], pooled([*classes[:largest], *classes[largest + 1 :]])
    is_low: list[bool] = []
    # A mean halfway between the centres joins the lower.
    while is_low != (assigned := [m - low <= (high - m) * (1 + 1e-9) for m in means]):
        is_low = assigned
        lows = [mean for mean, side in zip(means, is_low, strict=True) if side]
        highs = [mean for mean, side in zip(means, is_low, strict=True) if not side]
        low, high = sum(lows) / len(lows), sum(highs) / len(highs)
    first = [group for group, side in zip(classes, is_low, strict=True) if side]
    second = [group for group, side in zip(classes, is_low, strict=True) if not side]
    return pooled(first), pooled(second)


def boundary(a: Group, b: Group) -> Boundary:
    """Where the superclasses' normal densities, times their priors, meet: the root nearer the means."""
    midpoint = (a.mean + b.mean) / 2
    if not a.variance and not b.variance:
        return Boundary(midpoint, midpoint)
    if not a.variance or not b.variance:
        constant = b.mean if a.variance else a.mean
        return Boundary(constant, midpoint, is_value=True, just_below=bool(a.variance))
    # This form of the quadratic's root does not cancel, and covers equal variances.
    distance = b.mean - a.mean
    curvature = 1 - b.variance / a.variance
    log_odds = 2 * math.log(a.prior / b.prior) + math.log(b.variance / a.variance)
    constant = distance**2 + b.variance * log_odds
    discriminant = distance**2 - curvature * constant
    if discriminant < 0 or distance + math.sqrt(discriminant) <= 1e-7 * math.sqrt(b.variance):
        return Boundary(midpoint, midpoint)
    return Boundary(a.mean + constant / (distance + math.sqrt(discriminant)), midpoint)
