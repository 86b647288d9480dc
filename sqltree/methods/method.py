"""What a growing method is given, and what it answers."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from sqltree.arrays import Floats
from sqltree.model.model import Policy
from sqltree.model.nodes import Split, Test
from sqltree.queries.nodes import Level
from sqltree.training.table import Layout


@dataclass(frozen=True)
class Search:
    """The terms on which splits compete."""

    min_leaf: float
    class_weights: Floats  # what a row of each class counts for, given priors and costs; empty for a quantity
    missing: Policy = "learn"
    design_effect: float = 1.0  # unequal weights make a sum worth so many times fewer cases
    leeway: float = 0.0  # the share of a gap by which its midpoint may be rounded

    @property
    def places_missing(self) -> bool:
        """Whether a split decides where rows without a value go. If not, it is judged without them."""
        return self.missing not in ("surrogate", "fractional")

    def rows(self, sums: Floats) -> Floats:
        """The weight in (n_sums, ...)."""
        return np.asarray(sums.sum(axis=0) if len(self.class_weights) else sums[0])


@dataclass(frozen=True)
class Choice:
    split: Split  # on working values
    children: Floats  # (n_children, n_sums), of the rows that the split places
    gain: float  # the fall in weight × impurity
    test: Test | None = None


@dataclass(frozen=True)
class Traits:
    """What a method can take, and its defaults."""

    name: str
    tasks: tuple[str, ...]
    policies: tuple[Policy, ...]  # the default first
    pruner: str | None
    takes_stakes: bool = False  # priors and costs
    min_leaf: int = 7  # on a small table
    min_split: int = 20
    collapses: bool = False  # the subtrees that do not lower the errors on the training rows
    cuts_at_values: bool = False  # of the table, and not midway between two
    needs_categories: bool = False  # so that binning numbers deserves a notice


class Method(Protocol):
    traits: ClassVar[Traits]

    def layout(self, max_bins: int | None) -> Layout:
        """Raises SqlTreeError if it has no use for `max_bins`."""

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        """Each node's split, or None for a leaf."""
