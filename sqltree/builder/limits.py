"""How large a tree may grow."""

import math
from dataclasses import dataclass, replace

from sqltree.errors import check_number
from sqltree.methods.method import Traits
from sqltree.model.checks import MAX_DEPTH
from sqltree.pruning.pruner import Pruner
from sqltree.schema.sample import Sampling
from sqltree.schema.schema import Schema

_SMALL_TABLE = 50_000
_FEWEST_SAMPLED, _SAMPLED_A_LEAF, _MOST_SAMPLED = 100_000, 5_000, 500_000  # rows to grow on, by default
_WORTH_SAMPLING = 1.5  # times the sample


@dataclass(frozen=True)
class Limits:
    max_depth: int
    max_leaves: int | None
    min_split: float
    min_leaf: float
    min_gain: float  # per row of the table

    def in_sample(self, schema: Schema, traits: Traits) -> Limits:
        """Sizes are rows of the table. Fewer drawn rows than the method's default would be noise."""
        if not schema.is_sample:
            return self
        fewest = min(self.min_leaf, traits.min_leaf) if schema.whole_weights else 0
        min_leaf = max(self.min_leaf * schema.share, fewest)
        return replace(self, min_leaf=min_leaf, min_split=max(self.min_split * schema.share, 2 * min_leaf))


@dataclass(frozen=True)
class RequestedLimits:
    """The user's limits, with None for a default that depends on the table."""

    max_depth: int | None
    max_leaves: int | None
    min_samples_split: float | None
    min_samples_leaf: float | None
    min_gain: float | None
    sample: int | str | None

    def __post_init__(self) -> None:
        check_number("max_depth", self.max_depth, 0, MAX_DEPTH, whole=True)
        check_number("max_leaves", self.max_leaves, 1, whole=True)
        check_number("min_samples_split", self.min_samples_split, 1)
        check_number("min_samples_leaf", self.min_samples_leaf, 1)
        check_number("min_gain", self.min_gain, 0)
        if self.sample != "auto":
            check_number("sample, unless it is 'auto' or None,", self.sample, 100, whole=True)

    def sampling(self, pruner: Pruner | None, by_default: bool, seed: int) -> Sampling | None:
        """With the rows that the pruner will hold out."""
        if self.sample is None or (self.sample == "auto" and not by_default):
            return None
        is_auto = isinstance(self.sample, str)
        by_leaves = max(_SAMPLED_A_LEAF * (self.max_leaves or math.inf), _FEWEST_SAMPLED)
        size = min(by_leaves, _MOST_SAMPLED) if is_auto else int(self.sample)
        if validation := pruner and pruner.validation(size):
            size /= validation.growing_share
        return Sampling(round(size), round(size * _WORTH_SAMPLING if is_auto else size), seed)

    def for_table(self, traits: Traits, rows: float, rarest_class: float) -> Limits:
        """The method's own defaults on a small table. On a large one, a tree quick to grow and to read."""
        depth, leaf = 30, traits.min_leaf
        if rows > _SMALL_TABLE:
            depth, leaf = 12, max(leaf, math.floor(min(rows / 2000, rarest_class / 10)))
        min_leaf = self.min_samples_leaf or leaf
        min_split = max(self.min_samples_split or traits.min_split, 2 * min_leaf)
        max_depth = depth if self.max_depth is None else self.max_depth
        return Limits(max_depth, self.max_leaves, min_split, min_leaf, self.min_gain or 0.0)
