"""How large a tree may grow."""

import math
from dataclasses import dataclass

from sqltree.errors import check_number
from sqltree.methods.method import Traits
from sqltree.model.checks import MAX_DEPTH

_SMALL_TABLE = 50_000


@dataclass(frozen=True)
class Limits:
    max_depth: int
    max_leaves: int | None
    min_split: float
    min_leaf: float
    min_gain: float  # per row of the table


@dataclass(frozen=True)
class RequestedLimits:
    """The user's limits, with None for a default that depends on the table."""

    max_depth: int | None
    max_leaves: int | None
    min_samples_split: float | None
    min_samples_leaf: float | None
    min_gain: float | None

    def __post_init__(self) -> None:
        check_number("max_depth", self.max_depth, 0, MAX_DEPTH, whole=True)
        check_number("max_leaves", self.max_leaves, 1, whole=True)
        check_number("min_samples_split", self.min_samples_split, 1)
        check_number("min_samples_leaf", self.min_samples_leaf, 1)
        check_number("min_gain", self.min_gain, 0)

    def for_table(self, traits: Traits, rows: float, rarest_class: float) -> Limits:
        """The method's own defaults on a small table. On a large one, a tree quick to grow and to read."""
        depth, leaf = 30, traits.min_leaf
        if rows > _SMALL_TABLE:
            depth, leaf = 12, max(leaf, math.floor(min(rows / 2000, rarest_class / 10)))
        min_leaf = self.min_samples_leaf or leaf
        min_split = max(self.min_samples_split or traits.min_split, 2 * min_leaf)
        max_depth = depth if self.max_depth is None else self.max_depth
        return Limits(max_depth, self.max_leaves, min_split, min_leaf, self.min_gain or 0.0)
